"""Putting an item to the lanes, all at once."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from newsd.agents.answer import ANSWER_SCHEMA, read_answer
from newsd.agents.case import Case
from newsd.agents.corroboration import Corroborator, SearchResult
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
class LaneRequest:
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


class LaneRunner:
    """The lanes as answered by a model."""

    def __init__(
        self, settings: Settings, models: ModelClient, corroborator: Corroborator | None
    ) -> None:
        self._settings, self._models, self._corroborator = settings, models, corroborator

    def consult(
        self, request: LaneRequest, lanes: Sequence[str]
    ) -> asyncio.Future[list[LaneResult]]:
        """Start every lane now. A lane's failure is in its own result and touches no other."""
        return asyncio.gather(*(self._run(lane, request) for lane in lanes))

    async def reconsider(
        self, request: LaneRequest, drafts: Sequence[LaneResult]
    ) -> list[LaneResult]:
        """Each lane criticises its draft against the others'. If that fails, the draft stands."""
        return await asyncio.gather(*(self._review(draft, drafts, request) for draft in drafts))

    async def _run(self, lane: str, request: LaneRequest) -> LaneResult:
        started, case = time.monotonic(), request.case
        search = await self._search(lane, request)
        question = self._question(lane, request, _as_evidence(search))
        try:
            answer, reply, first_failure = await self._ask(lane, question, request)
        except ModelError as error:
            return self._fall_back(lane, case, error, _ms_since(started))
        return LaneResult.of(
            answer,
            backend="llm",
            latency_ms=max(_ms_since(started), reply.latency_ms),
            error=str(first_failure) if first_failure else None,
            model=reply.model,
            prompt_version=version_of(question.instructions),
            cost_usd=_total([each.cost_usd for each in request.ledger.saved(lane) or [reply]]),
            sources=[result.citation for result in search],
        )

    async def _review(
        self, draft: LaneResult, drafts: Sequence[LaneResult], request: LaneRequest
    ) -> LaneResult:
        lane = draft.agent_id
        views = {each.agent_id: Draft(**vars(each)) for each in drafts if each.answer}
        own = views.pop(lane, None)
        if own is None or draft.backend == "local" or not views:
            return draft
        others = {other: view.model_dump() for other, view in views.items()}
        question = self._question(lane, request, {"your_draft": vars(own), "other_drafts": others})
        question = replace(
            question, caller=f"{lane}:second", instructions=question.instructions + SECOND_PASS
        )
        try:
            answer, reply, _ = await self._ask(lane, question, request)
        except ModelError:
            return draft
        cost = _total([draft.cost_usd, reply.cost_usd])
        spent = {"latency_ms": draft.latency_ms + reply.latency_ms, "cost_usd": cost}
        return draft.model_copy(update={**vars(answer), **spent, "draft": own})

    def _question(self, lane: str, request: LaneRequest, more: Evidence) -> Question:
        case, settings = request.case, self._settings.lane(lane)
        return Question(
            caller=lane,
            model=settings.model,
            instructions=instructions_for(lane, settings.prompt),
            material=present(case.item, evidence_for(lane, case, request.background) | more),
            schema=ANSWER_SCHEMA,
            priority=Priority(can_wait=False, rank=request.rank),
            important=request.important,
        )

    async def _ask(
        self, lane: str, question: Question, request: LaneRequest
    ) -> tuple[LaneAnswer, Reply, ModelError | None]:
        read = partial(read_answer, lane_id=lane, is_known=request.case.knows_ticker)
        answer, reply, first_failure = await self._models.ask(question, request.ledger, read)
        if lane == SECTORSCAN:
            answer = with_neighbours(answer, request.case.item)
        return answer, reply, first_failure

    async def _search(self, lane: str, request: LaneRequest) -> Sequence[SearchResult]:
        if lane != SIGNALSCOPE or self._corroborator is None or request.ledger.saved(lane):
            return []
        could_alert = request.important or any(
            answer.impact_score >= DIGEST_FROM and answer.signal_type not in _NO_EVENT
            for answer in request.case.local_answers.values()
        )
        if not could_alert or request.case.item.facts.reminder:
            return []
        return await self._corroborator.corroborate(request.case.item)

    def _fall_back(self, lane: str, case: Case, error: ModelError, latency_ms: int) -> LaneResult:
        # A spent budget lasts until midnight, which is too long for news to wait in the inbox.
        may = self._models.settings.fallback == "local" or error.cause is Cause.OVER_BUDGET
        if may and (answer := case.local_answers.get(lane)):
            return LaneResult.of(answer, backend="local", latency_ms=latency_ms, error=str(error))
        return LaneResult(agent_id=lane, backend="llm", latency_ms=latency_ms, error=str(error))


def _as_evidence(search: Sequence[SearchResult]) -> Evidence:
    results = [{**each.citation.model_dump(), "excerpt": each.excerpt} for each in search]
    return {"search_results": results} if results else {}


def _total(costs: Sequence[float | None]) -> float | None:
    known = [cost for cost in costs if cost is not None]
    return sum(known) if known else None


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
