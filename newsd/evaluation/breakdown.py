"""Where the errors are, and what each lane contributes. No model is asked again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from newsd.aggregation.merge import merge_answers
from newsd.config.settings import AggregationSettings, Settings
from newsd.core.item import Record
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, Urgency
from newsd.evaluation.bench import Trial
from newsd.evaluation.labelled import Example
from newsd.evaluation.metrics import Call, Figures


class Graded(NamedTuple):
    example: Example
    trial: Trial

    @property
    def call(self) -> Call:
        """An item with no signal woke nobody, whatever the reason."""
        impact = self.trial.signal.impact_score if self.trial.signal else 0
        return Call(self.example.should_alert, self.trial.alerted, impact)

    @property
    def is_right(self) -> bool:
        return self.example.should_alert == self.trial.alerted


class Cause(StrEnum):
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


class LaneFigures(Record):
    without: Figures
    alone: Figures


def mistakes_in(graded: Sequence[Graded]) -> list[Mistake]:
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
        return Cause.UNANSWERED if trial.case else Cause.FILTERED
    if trial.alerted:
        return f"alerted by {trial.signal.urgency_reason}"
    highest = max(lane.impact_score or 0 for lane in trial.signal.agents_breakdown)
    if highest >= ALERT_FROM:
        return Cause.OUTVOTED
    return Cause.UNDERRATED if highest >= DIGEST_FROM else Cause.UNSEEN


def by_kind(graded: Sequence[Graded]) -> dict[str, Figures]:
    calls: defaultdict[str, list[Call]] = defaultdict(list)
    for each in graded:
        calls[each.example.kind].append(each.call)
    return {kind: Figures.of(calls[kind]) for kind in sorted(calls)}


def tier_table(graded: Sequence[Graded]) -> dict[Urgency, dict[Urgency, int]]:
    """For each labelled tier, how many items were given each tier."""
    tiers = list(reversed(Urgency))
    table = {labelled: dict.fromkeys(tiers, 0) for labelled in tiers}
    for example, trial in graded:
        if example.tier and trial.signal:
            table[example.tier][trial.signal.urgency] += 1
    return {labelled: row for labelled, row in table.items() if any(row.values())}


def by_lane(graded: Sequence[Graded], settings: Settings) -> dict[str, LaneFigures]:
    lanes = settings.lane_ids
    return {
        lane: LaneFigures(
            without=_merged_again(graded, settings, set(lanes) - {lane}),
            alone=_merged_again(graded, settings, {lane}),
        )
        for lane in lanes
    }


def by_rule(graded: Sequence[Graded], settings: Settings) -> dict[str, Figures]:
    rules = (
        AggregationSettings(urgency_rule="corroborated"),
        AggregationSettings(urgency_rule="mean"),
    )
    return {
        rule.urgency_rule: _merged_again(
            graded, settings.model_copy(update={"aggregation": rule}), settings.lane_ids
        )
        for rule in rules
    }


def _merged_again(graded: Sequence[Graded], settings: Settings, lanes: Collection[str]) -> Figures:
    def call(example: Example, trial: Trial) -> Call:
        results = trial.signal.agents_breakdown if trial.signal else ()
        answers = [answer for each in results if each.agent_id in lanes and (answer := each.answer)]
        if not (answers and trial.signal):
            return Call(example.should_alert, alerted=False, impact=0)
        merged = merge_answers(answers, settings, trial.signal.item.facts)
        return Call(example.should_alert, merged.urgency.is_alert, merged.impact_score)

    return Figures.of(call(*each) for each in graded)
