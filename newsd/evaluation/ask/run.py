"""Asks newsd and the baseline every question, in a temporary database, and scores both."""

import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from newsd.core.item import Record
from newsd.evaluation.ask.baseline import Baseline
from newsd.evaluation.ask.companies import COMPANIES
from newsd.evaluation.ask.filings import annual_report, companyfacts
from newsd.evaluation.ask.questions import EvalQuestion, Split, load_questions
from newsd.ops.ask import asker_for, open_models
from newsd.pipeline.context import AppContext
from newsd.research.ask.answer import Answer
from newsd.research.ask.asker import Asker
from newsd.research.facts.loading import load, read_report
from newsd.store import watchlist
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store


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
    questions = load_questions(split)
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder) / "ask.db") as database:
        async with Store(database) as store, open_models(context, store, local=local) as models:
            await load_companies(store)
            asker = asker_for(context, store, models)
            structured = await _score(questions, lambda question: converse(asker, question))
            baseline = Baseline(store, models)
            await baseline.index()
            retrieval = await _score(
                questions, lambda question: baseline.ask(" ".join(question.turns))
            )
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
            asked = " >> ".join(question.turns)
            mistakes.append(
                WrongAnswer(
                    question=asked, expected=question.expected, kind=kind, answer=answer.answer
                )
            )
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
