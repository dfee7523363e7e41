"""Retrieval alone: the same statements as lines of text, searched, with no calendar or calculator.

With no model, the answer is the number on the best line. With one, the model reads the best lines.
"""

import re
from collections.abc import Iterator
from datetime import date

from sqlalchemy import Connection

from newsd.core.reply import Reply
from newsd.evaluation.ask.companies import (
    COMPANIES,
    LINES,
    InventedCompany,
    annual_report,
    filed_values,
)
from newsd.llm.client import ModelClient
from newsd.llm.errors import ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import Question, as_data, closed_object
from newsd.llm.semaphore import Priority
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.reasoning import TokenLedger
from newsd.research.ask.words import Words, translate_terms
from newsd.research.facts.citations import Citation
from newsd.research.facts.loading import read_report
from newsd.store import full_text, passages
from newsd.store.engine.writer import Store
from newsd.store.passages import Passage

_INDEX_KEY = "retrieval"
_LINES_SHOWN = 12
_NUMBER = re.compile(r": (-?[\d.]+)$")
_INSTRUCTIONS = """\
You are the baseline. Answer the question from the lines given. Reply with one JSON object:
{"value": <an unscaled number, or null>, "unit": "<% for a rate>", "text": "<answer>"}"""
_SCHEMA = closed_object(
    value={"type": ["number", "null"]}, unit={"type": "string"}, text={"type": "string"}
)


class Baseline:
    """Answers by full-text search alone, for comparison with `newsd ask`."""

    def __init__(self, store: Store, models: ModelClient | None) -> None:
        self._store, self._models = store, models
        self._texts: dict[int | None, str] = {}

    async def index(self) -> None:
        day = date.min
        indexed = [
            Passage(form="", period_end=day, filed=day, section="", text=text)
            for company in COMPANIES.values()
            for text in dict.fromkeys(_texts(company))
        ]
        await self._store.write(passages.replace, _INDEX_KEY, indexed)
        stored = await self._store.read(passages.of_filings, _INDEX_KEY, [day])
        self._texts = {passage.id: passage.text for passage in stored}

    async def ask(self, question: str) -> Answer:
        best = await self._store.read(self._search, question)
        if not best:
            return Answer(answer="", kind=AnswerKind.NOT_KNOWN)
        citations = (Citation(title=best[0]),)
        if self._models:
            answer = await _ask_model(self._models, question, best)
            return answer.model_copy(update={"citations": citations})
        number = _NUMBER.search(best[0])
        value, kind = (float(number[1]), AnswerKind.FIGURE) if number else (None, AnswerKind.TEXT)
        return Answer(answer=best[0], value=value, citations=citations, kind=kind)

    def _search(self, connection: Connection, question: str) -> list[str]:
        words = Words(question)
        words.took("stop_words")
        english, rest = translate_terms(" ".join(word[0] for word in words.remaining()))
        terms = [*english, *re.findall(r"\d+|q\d|[^\W\d]+", rest)]
        ranked = full_text.ranked_passages(connection, _INDEX_KEY, terms)
        return [self._texts[found] for found in ranked[:_LINES_SHOWN]]


def _texts(company: InventedCompany) -> Iterator[str]:
    who = f"{company.name} {company.ticker} {company.chinese_name}"
    for _, figure, year, first, last, value in filed_values(company):
        span = (
            "year" if last - first == 3 else f"quarter Q{last}" if first == last else "year to date"
        )
        ended = f"{company.end_of(year, last):%B %d}"
        yield f"{who}. {LINES[figure][0]}, fiscal {year} {span} ended {ended}: {value:.2f}"
    for passage in read_report(annual_report(company)).passages:
        yield f"{who}. {passage.section}. {passage.text}"


async def _ask_model(models: ModelClient, question: str, lines: list[str]) -> Answer:
    def read(reply: Reply) -> Answer:
        fields = answer_in(reply, "value")
        value = fields["value"] if isinstance(fields["value"], int | float) else None
        kind = AnswerKind.NOT_KNOWN if value is None else AnswerKind.FIGURE
        return Answer(
            answer=str(fields.get("text")), value=value, unit=str(fields.get("unit")), kind=kind
        )

    tab, asked = TokenLedger(), as_data({"question": question})
    prompt = Question(
        caller="baseline",
        model=None,
        instructions=_INSTRUCTIONS,
        material=f"<evidence>\n{as_data(lines)}\n</evidence>\n<item>\n{asked}\n</item>",
        schema=_SCHEMA,
        priority=Priority(can_wait=True, rank=0),
    )
    try:
        answer, _, _ = await models.ask(prompt, tab, read)
    except ModelError:
        answer = Answer(answer="", kind=AnswerKind.NOT_KNOWN)
    return answer.model_copy(update={"tokens": tab.tokens})
