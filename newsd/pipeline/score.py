"""From an item to its signal, pick and summary. What is durable about it is the journal's job."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Protocol

from newsd.agents.case import Case
from newsd.agents.corroboration import Corroborator
from newsd.agents.evidence import Background
from newsd.agents.lane_runner import LaneRequest, LaneRunner, local_results
from newsd.aggregation.hard_rules import hard_rule_for
from newsd.aggregation.merge import merge_answers
from newsd.aggregation.summary import Summariser
from newsd.aggregation.templates import plain_summary
from newsd.alerts.routing import timing_of
from newsd.core.errors import NewsdError
from newsd.core.quota import Quota
from newsd.core.reply import Reply
from newsd.core.signal import LaneResult, PastSignal, Pick, Signal, Summary, Timing, signal_id_for
from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient
from newsd.llm.question import Ledger
from newsd.llm.semaphore import Limiter
from newsd.orchestrator.fingerprint import fingerprint_of
from newsd.orchestrator.picker import Picker, pick_locally
from newsd.orchestrator.plan import Plan, plan_for
from newsd.orchestrator.skipping import consult_picked
from newsd.pipeline.context import AppContext
from newsd.pipeline.skip_approval import ApprovalCheck
from newsd.store.skip_approvals import SkipApproval

# From this local score an item may spend the share of the budget kept for big news.
IMPORTANT_FROM = 0.6


class NoAnswerError(NewsdError):
    """Every lane failed, and `fallback = "none"` forbids the local analyst to stand in."""


class Journal(Ledger, Protocol):
    """Where one item's progress is kept."""

    async def signal_ready(self, signal: Signal, *, finished: bool) -> None: ...

    async def pick_ready(self, signal: Signal, pick: Pick) -> None: ...

    async def summary_ready(self, signal: Signal, summary: Summary) -> None: ...

    async def finished(self) -> None: ...


class UnkeptJournal:
    """The journal of a trial run, which writes nothing anywhere."""

    def saved(self, caller: str) -> list[Reply]:
        return []

    async def save(self, caller: str, reply: Reply) -> None: ...

    async def signal_ready(self, signal: Signal, *, finished: bool) -> None: ...

    async def pick_ready(self, signal: Signal, pick: Pick) -> None: ...

    async def summary_ready(self, signal: Signal, summary: Summary) -> None: ...

    async def finished(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Job:
    case: Case
    timing: Timing
    rank: float
    lanes: Sequence[str]
    recent: Sequence[PastSignal]
    background: Background = field(default_factory=Background)
    local_impact: float | None = None
    """As found on arrival, which saves judging the item twice."""
    approval: SkipApproval | None = None
    signal: Signal | None = None
    """What an earlier try got as far as writing."""


@dataclass(frozen=True)
class ModelClients:
    runner: LaneRunner
    picker: Picker
    summariser: Summariser


class Scorer:
    def __init__(self, context: AppContext, clients: ModelClients | None) -> None:
        self._context, self._settings, self._clients = context, context.settings, clients
        self._picks = context.settings.orchestrator.mode != "off"
        self._approval_check, self._fingerprint = (
            ApprovalCheck(context.settings),
            fingerprint_of(context.settings),
        )

    async def decide(self, job: Job, journal: Journal) -> Signal:
        """Carry the item from wherever it stands to its end."""
        if self._clients and job.timing is not Timing.OLD:
            return await self._decide_with_models(self._clients, job, journal)
        signal = job.signal or self._score_locally(job)
        if self._settings.summary.enabled and signal.summary_en is None:
            signal = signal.with_summary(summary := plain_summary(signal))
            if job.signal:
                await journal.summary_ready(signal, summary)
        await (journal.finished() if job.signal else journal.signal_ready(signal, finished=True))
        return signal

    def _score_locally(self, job: Job) -> Signal:
        # With a model configured, the local router's picks would only muddy the model's replay.
        if self._clients or not self._picks:
            return self._signal(job, local_results(job.case, job.lanes))
        plan = self._plan(job)
        pick = pick_locally(job.case, job.recent, plan)
        lanes = [lane for lane in plan.enabled if lane not in plan.skipped_by(pick)]
        return self._signal(job, local_results(job.case, lanes), plan).with_pick(pick)

    async def _decide_with_models(
        self, clients: ModelClients, job: Job, journal: Journal
    ) -> Signal:
        request, plan, picking = _hearing(job, journal), self._plan(job), None
        # Whatever the alert waits for starts first, so that it is first in line for the model.
        in_full = () if job.signal or plan.skippable else job.lanes
        consulting: Awaitable[list[LaneResult]] = clients.runner.consult(request, in_full)
        if self._picks and not (job.signal and job.signal.orchestrator):
            picking = asyncio.ensure_future(clients.picker.pick(request, job.recent, plan))
        try:
            if (signal := job.signal) is None:
                if picking and plan.skippable:
                    consulting = consult_picked(clients.runner, request, plan, picking)
                signal = await self._settle(clients, job, request, plan, await consulting)
                if picking and plan.skippable and picking.done():
                    signal = signal.with_pick(picking.result())
                await journal.signal_ready(signal, finished=False)
            summary, picked = await asyncio.gather(
                self._summarise(clients, signal, job, journal),
                _record_pick(picking, signal, journal),
            )
        except NoAnswerError:
            if picking:
                await picking  # it may be paid for already, so let it reach the ledger
            raise
        finally:
            if picking:
                picking.cancel()
        await journal.finished()
        signal = signal.with_summary(summary) if summary else signal
        return signal.with_pick(picked) if picked else signal

    def _plan(self, job: Job) -> Plan:
        lanes = [lane.agent_id for lane in job.signal.agents_breakdown] if job.signal else job.lanes
        approval = self._approval_check.admit(job.approval)
        return plan_for(job.case.item, lanes, self._settings.orchestrator, approval)

    async def _settle(
        self,
        clients: ModelClients,
        job: Job,
        request: LaneRequest,
        plan: Plan,
        drafts: list[LaneResult],
    ) -> Signal:
        signal = self._signal(job, drafts, plan)
        if self._wants_second_pass(signal):
            return self._signal(job, await clients.runner.reconsider(request, drafts), plan)
        return signal

    def _wants_second_pass(self, draft: Signal) -> bool:
        when = self._settings.llm.second_pass if self._settings.llm else "off"
        return when == "always" or (when == "alerts" and draft.urgency.is_alert)

    async def _summarise(
        self, clients: ModelClients, signal: Signal, job: Job, journal: Journal
    ) -> Summary | None:
        if not self._settings.summary.enabled or signal.summary_en is not None:
            return None
        summary = await clients.summariser.summarise(signal, journal, job.rank)
        await journal.summary_ready(signal, summary)
        return summary

    def _signal(self, job: Job, results: Sequence[LaneResult], plan: Plan | None = None) -> Signal:
        item, timing = job.case.item, job.timing
        answers = [answer for result in results if (answer := result.answer)]
        if not answers:
            raise NoAnswerError(f"no lane answered ({results[0].error})")
        now = item.first_seen_at if timing is Timing.OFFLINE else self._context.now()
        if timing is Timing.LIVE:
            # It may have grown late in the inbox, while the daemon or its model was down.
            fresh = timing_of(item.published_at, now, None, self._settings.alerts.max_age_h)
            timing = Timing.LIVE if fresh is Timing.LIVE else Timing.LATE
        ran = {result.agent_id for result in results}
        return Signal(
            id=signal_id_for(item.id),
            item=item,
            created_at=now,
            market_session=job.case.session,
            degraded=any(result.error for result in results),
            timing=timing,
            late=timing is Timing.LATE,
            hard_rule=hard_rule_for(item.facts),
            agents_breakdown=tuple(results),
            skipped_lanes=tuple(lane for lane in plan.skippable if lane not in ran) if plan else (),
            fingerprint=self._fingerprint if plan else None,
            extra_pins=plan.extra_pins if plan else (),
            **vars(merge_answers(answers, self._settings, item.facts)),
        )


def _hearing(job: Job, ledger: Ledger) -> LaneRequest:
    case = job.case
    impact = case.local_impact if job.local_impact is None else job.local_impact
    important = impact >= IMPORTANT_FROM or bool(hard_rule_for(case.item.facts))
    return LaneRequest(
        case=case, ledger=ledger, background=job.background, rank=job.rank, important=important
    )


async def _record_pick(
    picking: Awaitable[Pick] | None, signal: Signal, journal: Journal
) -> Pick | None:
    if picking is None or signal.orchestrator:
        return None
    pick = await picking
    await journal.pick_ready(signal, pick)
    return pick


@asynccontextmanager
async def open_scorer(
    context: AppContext, quota: Quota, semaphore: Limiter | None = None
) -> AsyncIterator[Scorer]:
    settings = context.settings
    if settings.llm is None:
        yield Scorer(context, None)
        return
    from newsd.llm.transport import OpenAiTransport

    async with AsyncExitStack() as stack:
        transport = OpenAiTransport(settings.llm, context.hosts, context.redact)
        stack.push_async_callback(transport.close)
        corroborator = None
        if settings.tavily:
            corroborator = Corroborator(settings.tavily, context.hosts, quota, context.now)
            stack.push_async_callback(corroborator.close)
        models = ModelClient(
            settings.llm, transport, Budget(settings.llm, quota, context.now), semaphore
        )
        clients = ModelClients(
            LaneRunner(settings, models, corroborator),
            Picker(models, settings.orchestrator.model),
            Summariser(models, settings.summary.model),
        )
        yield Scorer(context, clients)
