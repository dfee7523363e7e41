"""Putting an item to the lanes, all at once."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from newsd.agents.answer import ANSWER_SCHEMA, read_answer
from newsd.agents.case import Case
from newsd.agents.corroboration import Corroborator, Witness
from newsd.agents.evidence import Background, Evidence, evidence_for
from newsd.agents.neighbours import with_neighbours
from newsd.agents.prompts import SECOND_PASS, instructions_for, version_of
from newsd.config.settings import Settings
from newsd.core.lanes import SECTORSCAN, SIGNALSCOPE, LaneAnswer, SignalType
from newsd.core.reply import Reply
from newsd.core.signal import Draft, LaneResult
from newsd.core.urgency import DIGEST_FROM
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Ledger, Question, present
from newsd.llm.semaphore import Priority

_NO_EVENT = (SignalType.ROUTINE_NEWS, SignalType.SENTIMENT)


@dataclass(frozen=True, kw_only=True)
class Hearing:
    """One item before the panel."""

    case: Case
    ledger: Ledger
    background: Background = field(default_factory=Background)
    rank: float = 0
    important: bool = True
    """Whether it may spend the share of the budget kept for big news."""


def local_results(case: Case, lanes: Sequence[str]) -> list[LaneResult]:
    """The local analyst has no opinion for a lane that the user added."""
    started = time.monotonic()
    answers = [case.local_answers[lane] for lane in lanes if lane in case.local_answers]
    latency_ms = _ms_since(started)
    return [LaneResult.of(answer, backend="local", latency_ms=latency_ms) for answer in answers]


class Panel:
    """The lanes as answered by a model."""

    def __init__(
        self, settings: Settings, models: ModelClient, corroborator: Corroborator | None
    ) -> None:
        self._settings, self._models, self._corroborator = settings, models, corroborator

    def consult(self, hearing: Hearing, lanes: Sequence[str]) -> asyncio.Future[list[LaneResult]]:
        """Start every lane now. A lane's failure is in its own result and touches no other."""
        return asyncio.gather(*(self._run(lane, hearing) for lane in lanes))

    async def reconsider(self, hearing: Hearing, drafts: Sequence[LaneResult]) -> list[LaneResult]:
        """Each lane criticises its draft against the others'. If that fails, the draft stands."""
        return await asyncio.gather(*(self._review(draft, drafts, hearing) for draft in drafts))

    async def _run(self, lane: str, hearing: Hearing) -> LaneResult:
        started, case = time.monotonic(), hearing.case
        witnesses = await self._witnesses(lane, hearing)
        question = self._question(lane, hearing, _as_evidence(witnesses))
        try:
            answer, reply, first_failure = await self._ask(lane, question, hearing)
        except ModelError as error:
            return self._fall_back(lane, case, error, _ms_since(started))
        return LaneResult.of(
            answer,
            backend="llm",
            latency_ms=max(_ms_since(started), reply.latency_ms),
            error=str(first_failure) if first_failure else None,
            model=reply.model,
            prompt_version=version_of(question.instructions),
            cost_usd=_total([each.cost_usd for each in hearing.ledger.saved(lane) or [reply]]),
            sources=[witness.citation for witness in witnesses],
        )

    async def _review(
        self, draft: LaneResult, drafts: Sequence[LaneResult], hearing: Hearing
    ) -> LaneResult:
        lane = draft.agent_id
        views = {each.agent_id: Draft(**vars(each)) for each in drafts if each.answer}
        own = views.pop(lane, None)
        if own is None or draft.backend == "local" or not views:
            return draft
        others = {other: view.model_dump() for other, view in views.items()}
        question = self._question(lane, hearing, {"your_draft": vars(own), "other_drafts": others})
        question = replace(
            question, caller=f"{lane}:second", instructions=question.instructions + SECOND_PASS
        )
        try:
            answer, reply, _ = await self._ask(lane, question, hearing)
        except ModelError:
            return draft
        cost = _total([draft.cost_usd, reply.cost_usd])
        spent = {"latency_ms": draft.latency_ms + reply.latency_ms, "cost_usd": cost}
        return draft.model_copy(update={**vars(answer), **spent, "draft": own})

    def _question(self, lane: str, hearing: Hearing, more: Evidence) -> Question:
        case, settings = hearing.case, self._settings.lane(lane)
        return Question(
            caller=lane,
            model=settings.model,
            instructions=instructions_for(lane, settings.prompt),
            material=present(case.item, evidence_for(lane, case, hearing.background) | more),
            schema=ANSWER_SCHEMA,
            priority=Priority(can_wait=False, rank=hearing.rank),
            important=hearing.important,
        )

    async def _ask(
        self, lane: str, question: Question, hearing: Hearing
    ) -> tuple[LaneAnswer, Reply, ModelError | None]:
        read = partial(read_answer, lane_id=lane, is_known=hearing.case.knows_ticker)
        answer, reply, first_failure = await self._models.ask(question, hearing.ledger, read)
        if lane == SECTORSCAN:
            answer = with_neighbours(answer, hearing.case.item)
        return answer, reply, first_failure

    async def _witnesses(self, lane: str, hearing: Hearing) -> Sequence[Witness]:
        if lane != SIGNALSCOPE or self._corroborator is None or hearing.ledger.saved(lane):
            return []
        could_alert = hearing.important or any(
            answer.impact_score >= DIGEST_FROM and answer.signal_type not in _NO_EVENT
            for answer in hearing.case.local_answers.values()
        )
        if not could_alert or hearing.case.item.facts.reminder:
            return []
        return await self._corroborator.witnesses(hearing.case.item)

    def _fall_back(self, lane: str, case: Case, error: ModelError, latency_ms: int) -> LaneResult:
        # A spent budget lasts until midnight, which is too long for news to wait in the inbox.
        may = self._models.settings.fallback == "local" or error.cause is Cause.OVER_BUDGET
        if may and (answer := case.local_answers.get(lane)):
            return LaneResult.of(answer, backend="local", latency_ms=latency_ms, error=str(error))
        return LaneResult(agent_id=lane, backend="llm", latency_ms=latency_ms, error=str(error))


def _as_evidence(witnesses: Sequence[Witness]) -> Evidence:
    results = [{**each.citation.model_dump(), "excerpt": each.excerpt} for each in witnesses]
    return {"search_results": results} if results else {}


def _total(costs: Sequence[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if known else None


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
