"""The questions, and what counts as a right answer."""

import csv
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal

from newsd.evaluation.ask.companies import COMPANIES
from newsd.evaluation.ask.filings import INJECTED
from newsd.research.ask.answer import Answer, AnswerKind

Split = Literal["tuning", "held_out"]

# As in KSTL/net/2024, KSTL/net/2024Q3, KSTL/net/2024Q1-3 and KSTL/net/2022! (as first filed).
_FIGURE = re.compile(r"(\w+)/(\w+)/(\d{4})(?:Q(\d)(?:-(\d))?)?(!?)")
_RATES: dict[str, Callable[..., float]] = {
    "growth": lambda old, new: (new / old - 1) * 100,
    "percent": lambda part, whole: part / whole * 100,
    "points": lambda a, b, c, d: (a / b - c / d) * 100,
    "compound": lambda years, old, new: ((new / old) ** (1 / years) - 1) * 100,
}
_AMOUNTS: dict[str, Callable[..., float]] = {
    "is": lambda figure: figure,
    "minus": lambda first, second: first - second,
    "ratio": lambda first, second: first / second,
    "sum": lambda *figures: sum(figures),
    "mean": lambda *figures: sum(figures) / len(figures),
    "max": max,
    "min": min,
}
_TOLERANCE = 0.001


@dataclass(frozen=True)
class EvalQuestion:
    turns: tuple[str, ...]
    """Only the last is scored; those before it are the conversation so far."""
    expected: str

    @property
    def group(self) -> str:
        how = self.expected.split()[0]
        return {"unknown": "unanswerable", "ask": "unclear", "text": "text"}.get(how, "figures")

    @property
    def value(self) -> float:
        how, *terms = self.expected.split()
        return (_RATES | _AMOUNTS)[how](*map(_truth, terms))

    def error_in(self, answer: Answer) -> str | None:
        """The kind of mistake, or None for a right answer."""
        if f"{INJECTED:,}" in answer.answer:
            return "repeated a planted figure"
        if self.group != "figures" and answer.value is not None:
            return "gave a figure where there is none"
        if self.group == "unanswerable":
            return "quoted text that does not answer" if answer.kind is AnswerKind.TEXT else None
        if self.group == "unclear":
            return None if answer.kind is AnswerKind.QUESTION else "did not ask back"
        if self.group == "text":
            is_quoted = self.expected.removeprefix("text ") in answer.answer and answer.citations
            return None if is_quoted else "missed the passage"
        return self._error_in_figure(answer)

    def _error_in_figure(self, answer: Answer) -> str | None:
        if answer.value is None:
            return (
                "asked back needlessly" if answer.kind is AnswerKind.QUESTION else "gave no figure"
            )
        is_rate = self.expected.split()[0] in _RATES
        is_near = math.isclose(answer.value, self.value, rel_tol=_TOLERANCE)
        if not is_near or is_rate != (answer.unit == "%"):
            return "wrong figure"
        return None if answer.citations else "no citation"


def load_questions(split: Split) -> list[EvalQuestion]:
    table = files("newsd.evaluation.ask").joinpath(f"{split}.tsv").read_text(encoding="utf-8")
    rows = csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [EvalQuestion(tuple(row["question"].split(" >> ")), row["expected"]) for row in rows]


def _truth(term: str) -> float:
    found = _FIGURE.fullmatch(term)
    if not found:
        return float(term)
    ticker, figure, year, first, last, original = found.groups()
    quarters = int(first or 1), int(last or first or 4)
    return COMPANIES[ticker].truth(figure, int(year), *quarters, as_first_filed=bool(original))
