"""A whole evaluation, from labelled news to its report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from newsd.core.errors import InputError, NewsdError
from newsd.core.item import Record
from newsd.core.signal import Signal
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM, Urgency
from newsd.evaluation import breakdown
from newsd.evaluation.bench import Progress, Trial, open_bench
from newsd.evaluation.breakdown import GradedExample, LaneMetrics, Mistake
from newsd.evaluation.labelled import LabelledExample
from newsd.evaluation.metrics import AlertMetrics, Calibration, StageUsage
from newsd.evaluation.model_judge import JudgeReport, measure_judge
from newsd.evaluation.probes import ProbeReport, run_probes
from newsd.evaluation.single_prompt import SinglePromptReport, compare_with_single_prompt
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store.engine.database import Database, database_exists
from newsd.watchlist.watchlist import Watched

_IMPACT_CUTS = (0.2, DIGEST_FROM, ALERT_FROM, FLASH_FROM)
_CONFIDENCE_CUTS = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, kw_only=True)
class EvalOptions:
    examples: Sequence[LabelledExample]
    watched: Sequence[Watched]
    local: bool = False
    probes: bool = True
    single_prompt: bool = True
    judge_model: str | None = None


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
    context: AppContext, options: EvalOptions, progress: Progress = lambda *_: None
) -> EvalReport:
    if options.judge_model and context.settings.llm is None:
        raise InputError("--judge needs a model server: add an [llm] section to the config")
    async with open_bench(context, options.watched, progress, local=options.local) as bench:
        settings = bench.settings
        trials = await bench.try_all("lanes", [example.record for example in options.examples])
        _check_something_was_measured(trials, by_model=settings.llm is not None)
        graded = [GradedExample(*pair) for pair in zip(options.examples, trials, strict=True)]
        compare = options.single_prompt and settings.llm
        single_prompt = await compare_with_single_prompt(bench, graded) if compare else None
        probes = await run_probes(bench) if options.probes else None
        judge = (
            await measure_judge(bench, graded, options.judge_model) if options.judge_model else None
        )
    scored = [(each, each.trial.signal) for each in graded if each.trial.signal]
    mistakes = breakdown.mistakes_in(graded)
    return EvalReport(
        analyst=settings.llm.model if settings.llm else "local",
        items=len(trials),
        filtered=sum(trial.case is None for trial in trials),
        unanswered=sum(trial.error is not None for trial in trials),
        degraded=sum(signal.degraded for _, signal in scored),
        model_errors=Counter(error.partition(":")[0] for _, s in scored for error in _errors(s)),
        overall=AlertMetrics.of(each.prediction for each in graded),
        tiers=breakdown.tier_table(graded),
        impact_calibration=Calibration.of(
            [(signal.impact_score, each.example.should_alert) for each, signal in scored],
            _IMPACT_CUTS,
        ),
        confidence_calibration=Calibration.of(
            [(signal.confidence_score, each.is_right) for each, signal in scored], _CONFIDENCE_CUTS
        ),
        by_kind=breakdown.by_kind(graded),
        by_cause=dict(Counter(mistake.cause for mistake in mistakes).most_common()),
        by_lane=breakdown.by_lane(graded, settings),
        by_rule=breakdown.by_rule(graded, settings),
        single_prompt=single_prompt,
        probes=probes,
        judge=judge,
        usage={stage: usage for stage, usage in bench.usage().items() if usage.calls},
        mistakes=mistakes,
    )


def _check_something_was_measured(trials: Sequence[Trial], *, by_model: bool) -> None:
    """Raise if the filter dropped every item, or the configured model answered none."""
    if not any(trial.case for trial in trials):
        raise InputError(
            "no record names a watched company; add a tickers column, or use `newsd watch add`"
        )
    signals = [trial.signal for trial in trials if trial.signal]
    lanes = [lane for signal in signals for lane in signal.agents_breakdown]
    if by_model and not any(lane.backend == "llm" and lane.answer for lane in lanes):
        errors = [trial.error for trial in trials] + [lane.error for lane in lanes]
        raise NewsdError(f"the model gave no usable answer: {next(filter(None, errors), '')}")


def _errors(signal: Signal) -> list[str]:
    return [lane.error for lane in signal.agents_breakdown if lane.error]
