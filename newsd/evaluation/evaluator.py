"""The real filter, lanes and model client, set up to be measured and to keep nothing."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

from newsd.agents.case import Case
from newsd.agents.evidence import ItemContext
from newsd.config.settings import OrchestratorSettings, SummarySettings
from newsd.core.errors import NewsdError
from newsd.core.quota import MemoryQuota, Quota
from newsd.core.reply import Reply
from newsd.core.signal import Signal, Timing
from newsd.evaluation.labelled import LabelledExample
from newsd.evaluation.metrics import Prediction, StageUsage
from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient, open_model_client
from newsd.llm.errors import ModelError
from newsd.llm.question import NullLedger, Question
from newsd.llm.semaphore import Priority
from newsd.orchestrator.plan import plan_for
from newsd.pipeline.batch import Analysed, analyse_in_isolation
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.ids import analyze_item_id
from newsd.pipeline.score import NoAnswerError, Scorer, is_important, open_scorer
from newsd.pipeline.triage import Arrival, Triage
from newsd.sources.records import BadRecord, NewsRecord
from newsd.watchlist.watchlist import Watched

T = TypeVar("T")
R = TypeVar("R")

FEED_STAGE = "feed"
# Given to undated items, so that a figure does not depend on the hour at which it was measured.
_AN_ORDINARY_TUESDAY = datetime(2026, 6, 9, 15, tzinfo=UTC)

Progress = Callable[[str, int, int], None]
"""Told the stage, how many of its items are done, and how many it has."""


@dataclass(frozen=True)
class ScoringResult:
    case: Case | None
    """None when the filter dropped the item."""
    signal: Signal | None = None
    error: str | None = None

    @property
    def alerted(self) -> bool:
        return self.signal is not None and self.signal.urgency.is_alert


class GradedExample(NamedTuple):
    """A labelled example with the result of scoring it."""

    example: LabelledExample
    result: ScoringResult

    @property
    def prediction(self) -> Prediction:
        """An item with no signal counts as not alerted, with an impact of 0."""
        impact = self.result.signal.impact_score if self.result.signal else 0
        return Prediction(self.example.should_alert, self.result.alerted, impact)

    @property
    def is_right(self) -> bool:
        return self.example.should_alert == self.result.alerted


@dataclass(frozen=True)
class EvalPrompt:
    """A question of the evaluation's own, as opposed to a lane's."""

    name: str
    instructions: str
    schema: Mapping[str, Any]
    model: str | None = None


class Evaluator:
    """Puts records or prompts through a few at a time, and counts what each stage paid."""

    def __init__(
        self,
        context: AppContext,
        watched: Iterable[Watched],
        scorer: Scorer,
        models: ModelClient | None,
        quota: Quota,
        progress: Progress,
    ) -> None:
        self.settings, self._context, self._quota = context.settings, context, quota
        self.analyst = self.settings.llm.model if self.settings.llm else "local"
        self._relevance = context.relevance_of(watched)
        self._scorer, self._models, self._progress = scorer, models, progress
        self._room = asyncio.Semaphore(items_at_once(context.settings))
        self._ledgers: defaultdict[str, NullLedger] = defaultdict(NullLedger)

    def usage(self) -> dict[str, StageUsage]:
        """By stage."""
        return {stage: StageUsage.of(kept.replies) for stage, kept in self._ledgers.items()}

    async def score_all(self, stage: str, records: Sequence[NewsRecord]) -> list[ScoringResult]:
        return await self._each(stage, records, lambda record: self._score(stage, record))

    async def analyse_feed(
        self, records: Sequence[NewsRecord], watched: Sequence[Watched]
    ) -> list[Analysed]:
        """The records as one feed, by the path of `newsd analyze`."""
        results: list[Analysed] = []

        def keep(result: Analysed | BadRecord) -> None:
            assert isinstance(result, Analysed)
            results.append(result)
            self._progress(FEED_STAGE, len(results), len(records))

        paid = await analyse_in_isolation(self._context, records, watched, keep, self._quota)
        self._ledgers[FEED_STAGE].replies.extend(paid)
        return results

    async def ask_all(
        self, prompt: EvalPrompt, materials: Sequence[str], read: Callable[[Reply], R]
    ) -> list[R | ModelError]:
        models = self._models
        assert models is not None

        async def ask(material: str) -> R | ModelError:
            question = Question(
                caller=prompt.name,
                model=prompt.model,
                instructions=prompt.instructions,
                material=material,
                schema=prompt.schema,
                priority=Priority(can_wait=False, rank=0),
            )
            try:
                return (await models.ask(question, self._ledgers[prompt.name], read))[0]
            except ModelError as error:
                return error

        return await self._each(prompt.name, materials, ask)

    async def _score(self, stage: str, record: NewsRecord) -> ScoringResult:
        arrival = Arrival(
            id=analyze_item_id("", record),
            entry=record.entry,
            source="news",
            source_kind=record.source_kind,
            seen_at=record.entry.published_at or _AN_ORDINARY_TUESDAY,
            timing=Timing.OFFLINE,
        )
        # A triage of its own, so that no item is a repeat of another or part of its burst.
        _, case = Triage((), self._relevance, stories=False).admit(arrival, self._relevance)
        if case is None:
            return ScoringResult(None)
        work = ItemContext(
            case=case,
            timing=Timing.OFFLINE,
            ledger=self._ledgers[stage],
            important=is_important(case, case.local_impact),
        )
        plan = plan_for(case.item, self.settings.lane_ids, self.settings.orchestrator, None)
        try:
            return ScoringResult(case, await self._scorer.score(work, plan))
        except NoAnswerError as error:
            return ScoringResult(case, error=str(error))

    async def _each(
        self, stage: str, inputs: Sequence[T], work: Callable[[T], Awaitable[R]]
    ) -> list[R]:
        done = 0

        async def in_turn(one: T) -> R:
            nonlocal done
            async with self._room:
                result = await work(one)
            done += 1
            self._progress(stage, done, len(inputs))
            return result

        return await asyncio.gather(*map(in_turn, inputs))


def check_model_answered(signals: Sequence[Signal], errors: Sequence[str]) -> None:
    """Raise if the model answered nothing, as the figures would be the fallback's."""
    lanes = [lane for signal in signals for lane in signal.agents_breakdown]
    if not any(lane.backend == "llm" and lane.answer for lane in lanes):
        first = next(filter(None, [*errors, *(lane.error for lane in lanes)]), "")
        raise NewsdError(f"the model gave no usable answer: {first}")


@asynccontextmanager
async def open_evaluator(
    context: AppContext, watched: Iterable[Watched], progress: Progress, *, local: bool
) -> AsyncIterator[Evaluator]:
    """With `local`, the local analyst answers the lanes, though a model can still be asked."""
    llm = context.settings.llm
    # Picks and summaries change no score, and a web search would know how old news turned out.
    lanes_only = {
        "orchestrator": OrchestratorSettings(mode="off"),
        "summary": SummarySettings(enabled=False),
        "tavily": None,
        "llm": None if local else llm,
    }
    context = replace(context, settings=context.settings.model_copy(update=lanes_only))
    quota = MemoryQuota()  # the run gets a day's budget of its own, and leaves the daemon's alone
    async with AsyncExitStack() as stack:
        scorer, models = await stack.enter_async_context(open_scorer(context, quota)), None
        if llm:
            budget = Budget(llm, quota, context.now)
            client = open_model_client(llm, context.hosts, context.redact, budget)
            models = await stack.enter_async_context(client)
        yield Evaluator(context, watched, scorer, models, quota, progress)
