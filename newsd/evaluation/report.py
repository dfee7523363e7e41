"""A whole evaluation, from labelled news to its report.

Errors by kind, cause and lane come from the recorded answers, with no new model calls.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum

from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import AggregationSettings, Settings
from newsd.core.errors import InputError
from newsd.core.record import Record
from newsd.core.signal import answers_in
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM, Urgency
from newsd.evaluation.evaluator import (
    GradedExample,
    Progress,
    ScoringResult,
    check_model_answered,
    open_evaluator,
)
from newsd.evaluation.feeds.feed import Feed
from newsd.evaluation.feeds.report import FeedReport, evaluate_feed
from newsd.evaluation.labelled import LabelledExample
from newsd.evaluation.metrics import AlertMetrics, Calibration, Prediction, StageUsage
from newsd.evaluation.probes import ProbeReport, run_probes
from newsd.evaluation.prompts import (
    JudgeReport,
    SinglePromptReport,
    compare_with_single_prompt,
    measure_judge,
)
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store.engine.database import Database, database_exists
from newsd.watchlist.watchlist import Watched

_IMPACT_CUTS = (0.2, DIGEST_FROM, ALERT_FROM, FLASH_FROM)
_CONFIDENCE_CUTS = (0.2, 0.4, 0.6, 0.8)


class MistakeCause(StrEnum):
    FILTERED = "dropped by the filter"
    UNANSWERED = "no lane answered"
    UNSEEN = "every lane thought it routine"
    UNDERRATED = "seen, but no lane reached ALERT"
    OUTVOTED = "a lane reached ALERT, but lacked support"


class Mistake(Record):
    title: str
    kind: str
    should_alert: bool
    urgency: Urgency | None
    impact_score: float | None
    cause: str
    reasoning: str | None


class LaneMetrics(Record):
    without: AlertMetrics
    alone: AlertMetrics


class EvalReport(Record):
    analyst: str
    """A model's name, or `local`."""
    items: int
    filtered: int
    unanswered: int
    degraded: int
    model_errors: dict[str, int]
    """Failed lane calls, by cause."""
    overall: AlertMetrics
    tiers: dict[Urgency, dict[Urgency, int]]
    impact_calibration: Calibration
    """Against the share of items that should alert."""
    confidence_calibration: Calibration
    """Against the share of decisions that were right."""
    by_kind: dict[str, AlertMetrics]
    by_cause: dict[str, int]
    by_lane: dict[str, LaneMetrics]
    by_rule: dict[str, AlertMetrics]
    single_prompt: SinglePromptReport | None
    probes: ProbeReport | None
    judge: JudgeReport | None
    usage: dict[str, StageUsage]
    mistakes: list[Mistake]
    feed: FeedReport | None


def watchlist_of_examples(examples: Sequence[LabelledExample]) -> list[Watched]:
    """Watch the tickers that the examples name, so that every user gets the same figures."""
    tickers = {ticker for example in examples for ticker in example.record.entry.tickers}
    return [Watched(ticker) for ticker in sorted(tickers)]


def users_watchlist(context: AppContext) -> list[Watched]:
    if not database_exists(context.database):
        return [Watched(ticker) for ticker in context.tickers]
    with Database(context.database) as database:
        return database.read(watched_companies, context.tickers)


async def evaluate(
    context: AppContext,
    examples: Sequence[LabelledExample],
    watched: Sequence[Watched],
    *,
    local: bool = False,
    probe: bool = True,
    compare: bool = True,
    judge_model: str | None = None,
    feed: Feed | None = None,
    progress: Progress = lambda *_: None,
) -> EvalReport:
    """Score the examples. `probe` adds the injection probes, and `compare` the single prompt."""
    if judge_model and context.settings.llm is None:
        raise InputError("--judge needs a model server: add an [llm] section to the config")
    async with open_evaluator(context, watched, progress, local=local) as evaluator:
        settings = evaluator.settings
        results = await evaluator.score_all("lanes", [example.record for example in examples])
        _check_something_was_measured(results, by_model=settings.llm is not None)
        graded = [GradedExample(*pair) for pair in zip(examples, results, strict=True)]
        compare = compare and settings.llm is not None
        single_prompt = await compare_with_single_prompt(evaluator, graded) if compare else None
        probes = await run_probes(evaluator) if probe else None
        judge = await measure_judge(evaluator, graded, judge_model) if judge_model else None
        feed_report = await evaluate_feed(evaluator, feed) if feed else None
    scored = [(each, each.result.signal) for each in graded if each.result.signal]
    lanes = [lane for _, signal in scored for lane in signal.agents_breakdown]
    mistakes = _mistakes_in(graded)
    return EvalReport(
        analyst=evaluator.analyst,
        items=len(results),
        filtered=sum(result.case is None for result in results),
        unanswered=sum(result.error is not None for result in results),
        degraded=sum(signal.degraded for _, signal in scored),
        model_errors=Counter(lane.error.partition(":")[0] for lane in lanes if lane.error),
        overall=AlertMetrics.of(each.prediction for each in graded),
        tiers=_tier_table(graded),
        impact_calibration=Calibration.of(
            [(signal.impact_score, each.example.should_alert) for each, signal in scored],
            _IMPACT_CUTS,
        ),
        confidence_calibration=Calibration.of(
            [(signal.confidence_score, each.is_right) for each, signal in scored], _CONFIDENCE_CUTS
        ),
        by_kind=_by_kind(graded),
        by_cause=dict(Counter(mistake.cause for mistake in mistakes).most_common()),
        by_lane=_by_lane(graded, settings),
        by_rule=_by_rule(graded, settings),
        single_prompt=single_prompt,
        probes=probes,
        judge=judge,
        usage={stage: usage for stage, usage in evaluator.usage().items() if usage.calls},
        mistakes=mistakes,
        feed=feed_report,
    )


def _check_something_was_measured(results: Sequence[ScoringResult], *, by_model: bool) -> None:
    """Raise if the filter dropped every item, or the configured model answered none."""
    if not any(result.case for result in results):
        raise InputError(
            "no record names a watched company; add a tickers column, or use `newsd watch add`"
        )
    if by_model:
        signals = [result.signal for result in results if result.signal]
        check_model_answered(signals, [result.error for result in results if result.error])


def _mistakes_in(graded: Sequence[GradedExample]) -> list[Mistake]:
    return [
        Mistake(
            title=example.record.entry.title,
            kind=example.kind,
            should_alert=example.should_alert,
            urgency=result.signal.urgency if result.signal else None,
            impact_score=result.signal.impact_score if result.signal else None,
            cause=_cause_of(result),
            reasoning=result.signal.reasoning if result.signal else result.error,
        )
        for example, result in graded
        if example.should_alert != result.alerted
    ]


def _cause_of(result: ScoringResult) -> str:
    if result.signal is None:
        return MistakeCause.UNANSWERED if result.case else MistakeCause.FILTERED
    if result.alerted:
        return f"alerted by {result.signal.urgency_reason}"
    highest = max(lane.impact_score or 0 for lane in result.signal.agents_breakdown)
    if highest >= ALERT_FROM:
        return MistakeCause.OUTVOTED
    return MistakeCause.UNDERRATED if highest >= DIGEST_FROM else MistakeCause.UNSEEN


def _by_kind(graded: Sequence[GradedExample]) -> dict[str, AlertMetrics]:
    predictions: defaultdict[str, list[Prediction]] = defaultdict(list)
    for each in graded:
        predictions[each.example.kind].append(each.prediction)
    return {kind: AlertMetrics.of(predictions[kind]) for kind in sorted(predictions)}


def _tier_table(graded: Sequence[GradedExample]) -> dict[Urgency, dict[Urgency, int]]:
    """For each labelled tier, how many items were given each tier."""
    tiers = list(reversed(Urgency))
    table = {labelled: dict.fromkeys(tiers, 0) for labelled in tiers}
    for example, result in graded:
        if example.tier and result.signal:
            table[example.tier][result.signal.urgency] += 1
    return {labelled: row for labelled, row in table.items() if any(row.values())}


def _by_lane(graded: Sequence[GradedExample], settings: Settings) -> dict[str, LaneMetrics]:
    lanes = settings.lane_ids
    return {
        lane: LaneMetrics(
            without=_metrics_with_lanes(graded, settings, set(lanes) - {lane}),
            alone=_metrics_with_lanes(graded, settings, {lane}),
        )
        for lane in lanes
    }


def _by_rule(graded: Sequence[GradedExample], settings: Settings) -> dict[str, AlertMetrics]:
    found = {}
    for rule in ("corroborated", "mean"):
        ruled = settings.model_copy(update={"aggregation": AggregationSettings(urgency_rule=rule)})
        found[rule] = _metrics_with_lanes(graded, ruled, settings.lane_ids)
    return found


def _metrics_with_lanes(
    graded: Sequence[GradedExample], settings: Settings, lanes: Collection[str]
) -> AlertMetrics:
    def prediction(example: LabelledExample, result: ScoringResult) -> Prediction:
        results = result.signal.agents_breakdown if result.signal else ()
        answers = answers_in(each for each in results if each.agent_id in lanes)
        if not (answers and result.signal):
            return Prediction(example.should_alert, alerted=False, impact=0)
        merged = merge_answers(answers, settings, UrgencyBounds.of(result.signal.item, settings))
        return Prediction(example.should_alert, merged.urgency.is_alert, merged.impact_score)

    return AlertMetrics.of(prediction(*each) for each in graded)
