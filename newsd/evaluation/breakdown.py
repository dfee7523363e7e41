"""Errors by kind, cause and lane, computed from the recorded answers with no new model calls."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from newsd.aggregation.merge import merge_answers
from newsd.config.settings import AggregationSettings, Settings
from newsd.core.item import Record
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, Urgency
from newsd.evaluation.bench import Trial
from newsd.evaluation.labelled import LabelledExample
from newsd.evaluation.metrics import AlertMetrics, Prediction


class GradedExample(NamedTuple):
    """A labelled example with the result of scoring it."""

    example: LabelledExample
    trial: Trial

    @property
    def prediction(self) -> Prediction:
        """An item with no signal counts as not alerted, with an impact of 0."""
        impact = self.trial.signal.impact_score if self.trial.signal else 0
        return Prediction(self.example.should_alert, self.trial.alerted, impact)

    @property
    def is_right(self) -> bool:
        return self.example.should_alert == self.trial.alerted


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


def mistakes_in(graded: Sequence[GradedExample]) -> list[Mistake]:
    return [
        Mistake(
            title=example.record.entry.title,
            kind=example.kind,
            should_alert=example.should_alert,
            urgency=trial.signal.urgency if trial.signal else None,
            impact_score=trial.signal.impact_score if trial.signal else None,
            cause=_cause_of(trial),
            reasoning=trial.signal.reasoning if trial.signal else trial.error,
        )
        for example, trial in graded
        if example.should_alert != trial.alerted
    ]


def _cause_of(trial: Trial) -> str:
    if trial.signal is None:
        return MistakeCause.UNANSWERED if trial.case else MistakeCause.FILTERED
    if trial.alerted:
        return f"alerted by {trial.signal.urgency_reason}"
    highest = max(lane.impact_score or 0 for lane in trial.signal.agents_breakdown)
    if highest >= ALERT_FROM:
        return MistakeCause.OUTVOTED
    return MistakeCause.UNDERRATED if highest >= DIGEST_FROM else MistakeCause.UNSEEN


def by_kind(graded: Sequence[GradedExample]) -> dict[str, AlertMetrics]:
    predictions: defaultdict[str, list[Prediction]] = defaultdict(list)
    for each in graded:
        predictions[each.example.kind].append(each.prediction)
    return {kind: AlertMetrics.of(predictions[kind]) for kind in sorted(predictions)}


def tier_table(graded: Sequence[GradedExample]) -> dict[Urgency, dict[Urgency, int]]:
    """For each labelled tier, how many items were given each tier."""
    tiers = list(reversed(Urgency))
    table = {labelled: dict.fromkeys(tiers, 0) for labelled in tiers}
    for example, trial in graded:
        if example.tier and trial.signal:
            table[example.tier][trial.signal.urgency] += 1
    return {labelled: row for labelled, row in table.items() if any(row.values())}


def by_lane(graded: Sequence[GradedExample], settings: Settings) -> dict[str, LaneMetrics]:
    lanes = settings.lane_ids
    return {
        lane: LaneMetrics(
            without=_metrics_with_lanes(graded, settings, set(lanes) - {lane}),
            alone=_metrics_with_lanes(graded, settings, {lane}),
        )
        for lane in lanes
    }


def by_rule(graded: Sequence[GradedExample], settings: Settings) -> dict[str, AlertMetrics]:
    rules = (
        AggregationSettings(urgency_rule="corroborated"),
        AggregationSettings(urgency_rule="mean"),
    )
    return {
        rule.urgency_rule: _metrics_with_lanes(
            graded, settings.model_copy(update={"aggregation": rule}), settings.lane_ids
        )
        for rule in rules
    }


def _metrics_with_lanes(
    graded: Sequence[GradedExample], settings: Settings, lanes: Collection[str]
) -> AlertMetrics:
    def prediction(example: LabelledExample, trial: Trial) -> Prediction:
        results = trial.signal.agents_breakdown if trial.signal else ()
        answers = [answer for each in results if each.agent_id in lanes and (answer := each.answer)]
        if not (answers and trial.signal):
            return Prediction(example.should_alert, alerted=False, impact=0)
        merged = merge_answers(answers, settings, trial.signal.item.facts)
        return Prediction(example.should_alert, merged.urgency.is_alert, merged.impact_score)

    return AlertMetrics.of(prediction(*each) for each in graded)
