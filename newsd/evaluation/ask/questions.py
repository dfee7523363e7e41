"""The questions, what counts as a right answer, and how newsd and the baseline score on them."""

import csv
import math
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

from newsd.core.record import Record
from newsd.evaluation.ask.baseline import Baseline
from newsd.evaluation.ask.companies import COMPANIES, INJECTED, annual_report, companyfacts
from newsd.ops.research import asker_for, open_models
from newsd.pipeline.context import AppContext
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.asker import Asker
from newsd.research.facts.loading import load, read_report
from newsd.store import watchlist
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store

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
            asked_back = answer.kind is AnswerKind.QUESTION
            return "asked back needlessly" if asked_back else "gave no figure"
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


class Accuracy(Record):
    right: int
    of: int


class WrongAnswer(Record):
    question: str
    expected: str
    kind: str
    answer: str


class AskScore(Record):
    overall: Accuracy
    groups: dict[str, Accuracy]
    errors: dict[str, int]
    tokens: int
    median_ms: float
    mistakes: tuple[WrongAnswer, ...]


class AskReport(Record):
    split: Split
    model: str | None
    structured: AskScore
    retrieval_only: AskScore


async def load_companies(store: Store) -> None:
    for ticker, company in COMPANIES.items():
        for data in (companyfacts(company), annual_report(company)):
            await load(store, ticker, read_report(data))
    named = [watchlist.Watch(ticker=t, aliases=(c.chinese_name,)) for t, c in COMPANIES.items()]
    await store.write(watchlist.add, named)


async def evaluate_ask(context: AppContext, split: Split, *, local: bool) -> AskReport:
    """Ask newsd and the baseline every question, in a temporary database."""
    questions = load_questions(split)
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder) / "ask.db") as database:
        async with Store(database) as store, open_models(context, store, local=local) as models:
            await load_companies(store)
            asker = asker_for(context, store, models)
            structured = await _score(questions, lambda each: converse(asker, each))
            baseline = Baseline(store, models)
            await baseline.index()
            retrieval = await _score(questions, lambda each: baseline.ask(" ".join(each.turns)))
    model = (context.settings.ask.model or models.settings.model) if models else None
    return AskReport(split=split, model=model, structured=structured, retrieval_only=retrieval)


async def converse(asker: Asker, question: EvalQuestion) -> Answer:
    answers: list[Answer] = []
    for turn in question.turns:
        answers.append(await asker.ask(turn, answers[-1].conversation if answers else None))
    return answers[-1].model_copy(update={"tokens": sum(answer.tokens for answer in answers)})


async def _score(
    questions: Sequence[EvalQuestion], ask: Callable[[EvalQuestion], Awaitable[Answer]]
) -> AskScore:
    mistakes, seconds, tokens = [], [], 0
    right: Counter[str] = Counter()
    for question in questions:
        started = time.perf_counter()
        answer = await ask(question)
        seconds.append(time.perf_counter() - started)
        tokens += answer.tokens
        if kind := question.error_in(answer):
            asked, expected = " >> ".join(question.turns), question.expected
            wrong = WrongAnswer(question=asked, expected=expected, kind=kind, answer=answer.answer)
            mistakes.append(wrong)
        else:
            right[question.group] += 1
    sizes = Counter(question.group for question in questions)
    return AskScore(
        overall=Accuracy(right=right.total(), of=len(questions)),
        groups={group: Accuracy(right=right[group], of=size) for group, size in sizes.items()},
        errors=dict(Counter(mistake.kind for mistake in mistakes).most_common()),
        tokens=tokens,
        median_ms=round(statistics.median(seconds) * 1000, 1),
        mistakes=tuple(mistakes),
    )
