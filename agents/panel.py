"""Putting an item to the lanes, all at once."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial

from newsd.agents.answer import ANSWER_SCHEMA, read_answer
from newsd.agents.case import Case
from newsd.agents.corroboration import Corroborator, Witness
from newsd.agents.prompts import instructions_for, version_of
from newsd.config.settings import Settings
from newsd.core.lanes import SIGNALSCOPE
from newsd.core.signal import LaneResult
from newsd.llm.client import ModelClient
from newsd.llm.errors import ModelError
from newsd.llm.question import Ledger, Question, present
from newsd.llm.slots import Priority

# Enough for a model to see what else the user holds, without a prompt that grows with the list.
MAX_WATCHED_IN_PROMPT = 60


def local_results(case: Case, lanes: Sequence[str]) -> list[LaneResult]:
    started = time.monotonic()
    answers = case.local_answers
    latency_ms = _ms_since(started)
    return [LaneResult.of(answers[lane], backend="local", latency_ms=latency_ms) for lane in lanes]


class Panel:
    """The lanes as answered by a model."""

    def __init__(
        self, settings: Settings, models: ModelClient, corroborator: Corroborator | None
    ) -> None:
        self._settings, self._models, self._corroborator = settings, models, corroborator

    def consult(
        self, case: Case, lanes: Sequence[str], ledger: Ledger, rank: float
    ) -> asyncio.Future[list[LaneResult]]:
        """Start every lane now. A lane's failure is in its own result and touches no other."""
        return asyncio.gather(*(self._run(lane, case, ledger, rank) for lane in lanes))

    async def _run(self, lane: str, case: Case, ledger: Ledger, rank: float) -> LaneResult:
        started = time.monotonic()
        witnesses = await self._witnesses(lane, case, ledger)
        question = Question(
            caller=lane,
            model=self._settings.lane(lane).model,
            instructions=instructions_for(lane),
            material=present(case.item, _evidence(case, witnesses)),
            schema=ANSWER_SCHEMA,
            priority=Priority(can_wait=False, rank=rank),
        )
        read = partial(read_answer, lane_id=lane, is_known=case.knows_ticker)
        try:
            answer, reply, first_failure = await self._models.ask(question, ledger, read)
        except ModelError as error:
            return self._fall_back(lane, case, error, _ms_since(started))
        return LaneResult.of(
            answer,
            backend="llm",
            latency_ms=max(_ms_since(started), reply.latency_ms),
            error=str(first_failure) if first_failure else None,
            model=reply.model,
            prompt_version=version_of(question.instructions),
            sources=[witness.citation for witness in witnesses],
        )

    async def _witnesses(self, lane: str, case: Case, ledger: Ledger) -> list[Witness]:
        if lane != SIGNALSCOPE or self._corroborator is None or ledger.saved(lane):
            return []
        return await self._corroborator.witnesses(case.item)

    def _fall_back(self, lane: str, case: Case, error: ModelError, latency_ms: int) -> LaneResult:
        if self._models.settings.fallback == "none":
            return LaneResult(agent_id=lane, backend="llm", latency_ms=latency_ms, error=str(error))
        answer = case.local_answers[lane]
        return LaneResult.of(answer, backend="local", latency_ms=latency_ms, error=str(error))


def _evidence(case: Case, witnesses: Sequence[Witness]) -> dict[str, object]:
    evidence: dict[str, object] = {
        "market_session": case.session,
        "companies_in_item": case.names,
        "watched": case.watchlist.tickers[:MAX_WATCHED_IN_PROMPT],
    }
    if witnesses:
        evidence["search_results"] = [
            {**witness.citation.model_dump(), "excerpt": witness.excerpt} for witness in witnesses
        ]
    return evidence


def _ms_since(started: float) -> int:
    return round((time.monotonic() - started) * 1000)
