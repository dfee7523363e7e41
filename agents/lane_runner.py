"""Putting an item to the lanes, all at once."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from newsd.agents.case import Case, with_neighbours
from newsd.agents.corroboration import Corroborator, SearchResult
from newsd.agents.evidence import Evidence, ItemContext, evidence_for
from newsd.agents.prompts import (
    ANSWER_SCHEMA,
    SECOND_PASS,
    instructions_for,
    read_answer,
    version_of,
)
from newsd.config.llm import LlmSettings
from newsd.config.settings import Settings
from newsd.core.failures import Failures
from newsd.core.lanes import LaneAnswer, SignalType, lane_of
from newsd.core.reply import Reply
from newsd.core.signal import Draft, LaneResult
from newsd.core.urgency import DIGEST_FROM
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Ledger, Question, present
from newsd.llm.semaphore import Priority

_NO_EVENT = (SignalType.ROUTINE_NEWS, SignalType.SENTIMENT)


class Asker(Protocol):
    """What the lanes need of a model client."""

    settings: LlmSettings

    async def ask(
        self, question: Question, ledger: Ledger, read: Callable[[Reply], LaneAnswer]
    ) -> tuple[LaneAnswer, Reply, ModelError | None]: ...


def local_results(case: Case, lanes: Sequence[str]) -> list[LaneResult]:
    """The local analyst's answer for each lane. It has none for a lane that the user added."""
    started = time.monotonic()
    answers = [case.local_answers[lane] for lane in lanes if lane in case.local_answers]
    latency_ms = _ms_since(started)
    return [LaneResult.of(answer, backend="local", latency_ms=latency_ms) for answer in answers]


class LaneRunner:
    """Asks a model each lane's question."""

    def __init__(
        self,
        settings: Settings,
        models: Asker,
        corroborator: Corroborator | None,
        failures: Failures,
    ) -> None:
        self._settings, self._models, self._corroborator = settings, models, corroborator
        self._failures = failures

    def run(self, work: ItemContext, lanes: Sequence[str]) -> asyncio.Future[list[LaneResult]]:
        """Start every lane now. A lane's failure is in its own result and touches no other."""
        return asyncio.gather(*(self._run(lane, work) for lane in lanes))

    async def reconsider(self, work: ItemContext, drafts: Sequence[LaneResult]) -> list[LaneResult]:
        """Each lane criticises its draft against the others'. If that fails, the draft stands."""
        return await asyncio.gather(*(self._review(draft, drafts, work) for draft in drafts))

    async def _run(self, lane: str, work: ItemContext) -> LaneResult:
        started, failure = time.monotonic(), ModelError(Cause.INTERNAL, "a bug in this lane")
        with self._failures.contain(f"lane {lane}"):
            try:
                return await self._answer(lane, work, started)
            except ModelError as error:
                failure = error
        return self._fall_back(lane, work.case, failure, _ms_since(started))

    async def _answer(self, lane: str, work: ItemContext, started: float) -> LaneResult:
        search = await self._search(lane, work)
        results = [{**each.citation.model_dump(), "excerpt": each.excerpt} for each in search]
        question = self._question(lane, work, {"search_results": results} if results else {})
        answer, reply, first_failure = await self._ask(lane, question, work)
        return LaneResult.of(
            answer,
            backend="llm",
            latency_ms=max(_ms_since(started), reply.latency_ms),
            error=str(first_failure) if first_failure else None,
            model=reply.model,
            prompt_version=version_of(question.instructions),
            cost_usd=_total([each.cost_usd for each in work.ledger.saved(lane) or [reply]]),
            sources=[result.citation for result in search],
        )

    async def _review(
        self, draft: LaneResult, drafts: Sequence[LaneResult], work: ItemContext
    ) -> LaneResult:
        with self._failures.contain("second pass"), suppress(ModelError):
            return await self._second_answer(draft, drafts, work)
        return draft

    async def _second_answer(
        self, draft: LaneResult, drafts: Sequence[LaneResult], work: ItemContext
    ) -> LaneResult:
        lane = draft.agent_id
        views = {each.agent_id: Draft(**vars(each)) for each in drafts if each.answer}
        own = views.pop(lane, None)
        if own is None or draft.backend == "local" or not views:
            return draft
        others = {other: view.model_dump() for other, view in views.items()}
        question = self._question(lane, work, {"your_draft": vars(own), "other_drafts": others})
        question = replace(
            question, caller=f"{lane}:second", instructions=question.instructions + SECOND_PASS
        )
        answer, reply, _ = await self._ask(lane, question, work)
        cost = _total([draft.cost_usd, reply.cost_usd])
        spent = {"latency_ms": draft.latency_ms + reply.latency_ms, "cost_usd": cost}
        return draft.model_copy(update={**vars(answer), **spent, "draft": own})

    def _question(self, lane: str, work: ItemContext, more: Evidence) -> Question:
        case, settings = work.case, self._settings.lane(lane)
        told = {"already_told": work.already_told} if work.already_told else {}
        return Question(
            caller=lane,
            model=settings.model,
            instructions=instructions_for(lane, settings.prompt),
            material=present(case.item, evidence_for(lane, case, work.background) | told | more),
            schema=ANSWER_SCHEMA,
            priority=Priority(can_wait=False, rank=work.rank),
            important=work.important,
        )

    async def _ask(
        self, lane: str, question: Question, work: ItemContext
    ) -> tuple[LaneAnswer, Reply, ModelError | None]:
        read = partial(read_answer, lane_id=lane, is_known=work.case.knows_ticker)
        answer, reply, first_failure = await self._models.ask(question, work.ledger, read)
        if lane_of(lane).links_neighbours:
            answer = with_neighbours(answer, work.case.item)
        return answer, reply, first_failure

    async def _search(self, lane: str, work: ItemContext) -> Sequence[SearchResult]:
        if not (self._corroborator and lane_of(lane).uses_web_search) or work.ledger.saved(lane):
            return []
        could_alert = work.important or any(
            answer.impact_score >= DIGEST_FROM and answer.signal_type not in _NO_EVENT
            for answer in work.case.local_answers.values()
        )
        if not could_alert or work.case.item.facts.reminder:
            return []
        return await self._corroborator.corroborate(work.case.item)

    def _fall_back(self, lane: str, case: Case, error: ModelError, latency_ms: int) -> LaneResult:
        # A spent budget lasts until midnight, which is too long for news to wait in the inbox.
        may = self._models.settings.fallback == "local" or error.cause is Cause.OVER_BUDGET
        if may and (answer := case.local_answers.get(lane)):
            return LaneResult.of(answer, backend="local", latency_ms=latency_ms, error=str(error))
        return LaneResult(agent_id=lane, backend="llm", latency_ms=latency_ms, error=str(error))


def _total(costs: Sequence[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if known else None


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
