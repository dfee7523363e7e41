"""From an item to its signal, pick and summary. Nothing here writes, except to the ledger."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from newsd.agents.case import Case
from newsd.agents.corroboration import Corroborator
from newsd.agents.evidence import ItemContext
from newsd.agents.lane_runner import LaneRunner, local_results
from newsd.agents.trial import trial_question
from newsd.aggregation.hard_rules import official_rule_for
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.aggregation.summary import Summariser, plain_summary
from newsd.aggregation.user_rules import with_rules
from newsd.alerts.routing import timing_of
from newsd.config.settings import Settings
from newsd.core.errors import NewsdError
from newsd.core.lanes import LaneAnswer
from newsd.core.quota import Quota
from newsd.core.signal import (
    LaneResult,
    PastSignal,
    Pick,
    Signal,
    Summary,
    Timing,
    answers_in,
    signal_id_for,
)
from newsd.core.urgency import Urgency
from newsd.llm.budget import Budget
from newsd.llm.client import ModelClient, open_model_client
from newsd.llm.errors import Cause
from newsd.llm.semaphore import Limiter
from newsd.market.sessions import market_session
from newsd.orchestrator.fingerprint import prompts_and_models_digest
from newsd.orchestrator.local_picker import pick_locally, reads_recent
from newsd.orchestrator.picker import Picker, run_all_but, run_picked
from newsd.orchestrator.plan import LanePlan
from newsd.pipeline.context import AppContext
from newsd.pipeline.move_signal import move_signal

# From this local score an item may spend the share of the budget kept for big news.
IMPORTANT_FROM = 0.6

Picking = asyncio.Future[Pick] | None


class NoAnswerError(NewsdError):
    """Every lane failed, and `fallback = "none"` forbids the local analyst to stand in."""


@dataclass(frozen=True)
class ModelClients:
    lanes: LaneRunner
    picker: Picker
    summariser: Summariser
    client: ModelClient


def is_important(case: Case, local_impact: float) -> bool:
    return local_impact >= IMPORTANT_FROM or bool(official_rule_for(case.item.facts))


def wants_second_pass(settings: Settings, draft: Urgency) -> bool:
    when = settings.llm.second_pass if settings.llm else "off"
    return when == "always" or (when == "alerts" and draft.is_alert)


class Scorer:
    """Scores with a model if there is one, and else with the local analyst.

    The pick and the summary are optional, so a bug in either is contained.
    """

    def __init__(self, context: AppContext, models: ModelClients | None) -> None:
        self._context, self._settings, self._models = context, context.settings, models
        orchestrator = context.settings.orchestrator
        is_local = models is None or orchestrator.picker == "local"
        self._picks_locally = orchestrator.mode != "off" and is_local
        self._picks_by_model = orchestrator.mode != "off" and not is_local
        self._fingerprint = prompts_and_models_digest(context.settings)

    async def model_answers(self) -> bool:
        """Whether a lane's model, or the backup, answers a trial question."""
        models = dict.fromkeys(map(self._settings.model_for, self._settings.lane_ids))
        # Trials repeat throughout an outage, so they must not spend the share kept for big news.
        trials = [trial_question(each, self._context.now(), important=False) for each in models]
        return self._models is not None and any(
            await asyncio.gather(*map(self._models.client.answers, trials))
        )

    @asynccontextmanager
    async def picking(
        self, work: ItemContext, plan: LanePlan, signal: Signal | None
    ) -> AsyncIterator[Picking]:
        """Run the model's pick beside the block. None if none is wanted, or `signal` has one."""
        models = self._models_for(work)
        if not (models and self._picks_by_model) or (signal and signal.orchestrator):
            yield None
            return
        picking = asyncio.create_task(self._pick(models.picker, work, plan))
        try:
            yield picking
        except NoAnswerError:
            await picking  # it may be paid for already, so let it reach the ledger
            raise
        finally:
            picking.cancel()

    async def score(self, work: ItemContext, plan: LanePlan, picking: Picking = None) -> Signal:
        """Run the lanes and merge their answers. A pick or a summary that is free comes too."""
        case = work.case
        if (models := self._models_for(work)) is None:
            return self.score_locally(case, work.timing, work.recent, plan)
        pick = self._local_pick(case, work.recent, plan)
        if plan.skips_model(pick):
            return self._local_signal(case, work.timing, plan, pick)
        if picking and plan.skippable:
            results = await run_picked(models.lanes, work, plan, picking)
        else:
            results = await run_all_but(models.lanes, work, plan, plan.skipped_by(pick))
        signal = self._merge(work, results, plan, pick)
        if wants_second_pass(self._settings, signal.urgency):
            results = await models.lanes.reconsider(work, results)
            signal = self._merge(work, results, plan, pick)
        if picking and plan.skippable and picking.done():
            signal = signal.with_pick(picking.result())
        return self._with_plain_summary(signal) if signal.urgency is Urgency.FYI else signal

    def reads_recent(self, plan: LanePlan) -> bool:
        """Whether the pick goes by the last signals on the item's tickers."""
        return self._picks_by_model or (self._picks_locally and reads_recent(plan))

    def asks_model(self, work: ItemContext, plan: LanePlan) -> bool:
        """Whether `score` will, and so needs the lanes' evidence."""
        if self._models_for(work) is None:
            return False
        return not plan.skips_model(self._local_pick(work.case, work.recent, plan))

    def score_locally(
        self, case: Case, timing: Timing, recent: Sequence[PastSignal], plan: LanePlan
    ) -> Signal:
        """The local analyst's signal, complete with its pick and summary."""
        if report := case.item.facts.move:
            signal = move_signal(case.item, report, timing, self._context.now())
            return with_rules(signal, case.relevance.rules)
        # With a model configured, record no pick, or a replay would count this as the model's.
        pick = None if self._models else self._local_pick(case, recent, plan)
        return self._local_signal(case, timing, plan, pick)

    def _local_pick(self, case: Case, recent: Sequence[PastSignal], plan: LanePlan) -> Pick | None:
        if self._picks_locally:
            with self._context.failures.contain("pick"):
                return pick_locally(case, recent, plan, self._settings)
        return None

    def _local_signal(
        self, case: Case, timing: Timing, plan: LanePlan, pick: Pick | None
    ) -> Signal:
        skipped = plan.skipped_by(pick)
        results = local_results(case, [lane for lane in plan.enabled if lane not in skipped])
        answers = [case.local_answers[result.agent_id] for result in results]
        signal = self._signal(case, timing, results, answers, plan if pick else None, pick)
        return self._with_plain_summary(signal)

    def _with_plain_summary(self, signal: Signal) -> Signal:
        if self._settings.summary.enabled:
            return signal.with_summary(self._plain_summary(signal))
        return signal

    async def summarise(self, work: ItemContext, signal: Signal) -> Summary:
        if (models := self._models_for(work)) is None:
            return self._plain_summary(signal)
        with self._context.failures.contain("summary"):
            return await models.summariser.summarise(signal, work.ledger, work.rank)
        return Summary(en=signal.item.title, zh=signal.item.title)

    def _plain_summary(self, signal: Signal) -> Summary:
        with self._context.failures.contain("summary"):
            return plain_summary(signal)
        return Summary(en=signal.item.title, zh=signal.item.title)

    def _models_for(self, work: ItemContext) -> ModelClients | None:
        """News that is too old to send is not worth paying for, and a move needs no opinion."""
        return None if work.timing is Timing.OLD or work.case.item.facts.move else self._models

    async def _pick(self, picker: Picker, work: ItemContext, plan: LanePlan) -> Pick:
        if not plan.skippable:
            await asyncio.sleep(0)  # the alert does not wait for it, so the lanes go first
        with self._context.failures.contain("pick"):
            return await picker.pick(work, plan)
        return plan.pick(None, f"{Cause.INTERNAL}: a bug in the orchestrator")

    def _merge(
        self, work: ItemContext, results: Sequence[LaneResult], plan: LanePlan, pick: Pick | None
    ) -> Signal:
        answers = answers_in(results)
        if not answers:
            raise NoAnswerError(f"no lane answered ({results[0].error})")
        signal = self._signal(work.case, work.timing, results, answers, plan, pick)
        if not (pick and pick.local_only):
            return signal
        local = tuple(work.case.local_answers[lane] for lane in plan.enabled)
        return signal.model_copy(update={"local_answers": local})

    def _signal(
        self,
        case: Case,
        timing: Timing,
        results: Sequence[LaneResult],
        answers: Sequence[LaneAnswer],
        plan: LanePlan | None,
        pick: Pick | None,
    ) -> Signal:
        item = case.item
        now = item.first_seen_at if timing is Timing.OFFLINE else self._context.now()
        if timing is Timing.LIVE:
            # It may have grown late in the inbox, while the daemon or its model was down.
            fresh = timing_of(item.published_at, now, None, self._settings.alerts.max_age_h)
            timing = Timing.LIVE if fresh is Timing.LIVE else Timing.LATE
        bounds = UrgencyBounds.of(item, self._settings)
        ran = {result.agent_id for result in results}
        signal = Signal(
            id=signal_id_for(item.id),
            item=item,
            created_at=now,
            market_session=market_session(item.published_at),
            listing_session=case.session,
            degraded=any(result.error for result in results),
            timing=timing,
            late=timing is Timing.LATE,
            hard_rule=bounds.hard_rule,
            agents_breakdown=tuple(results),
            skipped_lanes=tuple(lane for lane in plan.skippable if lane not in ran) if plan else (),
            orchestrator=pick,
            fingerprint=self._fingerprint if plan else None,
            extra_pins=plan.extra_pins if plan else (),
            **vars(merge_answers(answers, self._settings, bounds)),
        )
        return with_rules(signal, case.relevance.rules)


@asynccontextmanager
async def open_scorer(
    context: AppContext, quota: Quota, semaphore: Limiter | None = None
) -> AsyncIterator[Scorer]:
    settings, hosts = context.settings, context.hosts
    if settings.llm is None:
        yield Scorer(context, None)
        return
    budget = Budget(settings.llm, quota, context.now)
    async with (
        open_model_client(settings.llm, hosts, context.redact, budget, semaphore) as client,
        AsyncExitStack() as stack,
    ):
        corroborator = None
        if settings.tavily:
            corroborator = Corroborator(settings.tavily, hosts, quota, context.now)
            stack.push_async_callback(corroborator.close)
        models = ModelClients(
            LaneRunner(settings, client, corroborator, context.failures),
            Picker(client, settings.orchestrator.model),
            Summariser(client, settings.summary.model),
            client,
        )
        yield Scorer(context, models)
