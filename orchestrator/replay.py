"""Would skipping the lanes that were not picked have lowered an alert?"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from newsd.aggregation.merge import merge_answers
from newsd.config.settings import Settings
from newsd.core.lanes import LaneAnswer
from newsd.core.signal import Signal
from newsd.core.text import count_of
from newsd.core.urgency import Urgency

MAX_EXAMPLES = 5


@dataclass(frozen=True)
class Comparison:
    """One signal, from every lane that ran and from the picked lanes alone."""

    signal_id: str
    title: str
    source_kind: str
    full: Urgency
    picked: Urgency
    skipped: tuple[str, ...]
    lanes_run: int
    is_real_test: bool

    @property
    def downgraded(self) -> bool:
        return self.full.is_alert and self.picked.rank < self.full.rank

    @property
    def upgraded(self) -> bool:
        return self.picked.rank > self.full.rank


@dataclass
class Tally:
    signals: int = 0
    alerts: int = 0
    tested_alerts: int = 0
    downgraded: int = 0
    upgraded: int = 0
    calls: int = 0
    calls_saved: int = 0

    def add(self, comparison: Comparison, calls_saved: int) -> None:
        self.signals += 1
        self.alerts += comparison.full.is_alert
        self.tested_alerts += comparison.full.is_alert and comparison.is_real_test
        self.downgraded += comparison.downgraded
        self.upgraded += comparison.upgraded
        self.calls += comparison.lanes_run
        self.calls_saved += calls_saved


@dataclass
class Report:
    min_alerts: int
    total: Tally = field(default_factory=Tally)
    by_source_kind: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_skipped_lane: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    downgrades: list[Comparison] = field(default_factory=list)
    upgrades: list[Comparison] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.total.downgraded and self.total.tested_alerts >= self.min_alerts

    @property
    def verdict(self) -> str:
        total = self.total
        if total.downgraded:
            alerts = count_of(total.alerts, "alert")
            return f"skipping would have lowered {total.downgraded} of {alerts}"
        tested = f"{count_of(total.tested_alerts, 'alert')} really tested the picks"
        if self.passed:
            return f"{tested}, and none fell"
        return f"too little evidence: {tested}, and {self.min_alerts} must"


def replay(signals: Iterable[Signal], settings: Settings, min_alerts: int) -> Report:
    """Makes no model call, and keeps only counts and a few examples."""
    report = Report(min_alerts)
    for signal in signals:
        comparison = compare(signal, settings)
        report.total.add(comparison, len(comparison.skipped))
        report.by_source_kind[comparison.source_kind].add(comparison, len(comparison.skipped))
        for lane in comparison.skipped:
            report.by_skipped_lane[lane].add(comparison, 1)
        if comparison.downgraded and len(report.downgrades) < MAX_EXAMPLES:
            report.downgrades.append(comparison)
        if comparison.upgraded and len(report.upgrades) < MAX_EXAMPLES:
            report.upgrades.append(comparison)
    return report


def compare(signal: Signal, settings: Settings) -> Comparison:
    """Both sides are computed afresh, so a change of weights is not blamed on the pick."""

    def urgency_from(answers: list[LaneAnswer]) -> Urgency:
        if not answers:
            return Urgency.FYI
        return merge_answers(answers, settings, signal.item.facts).urgency

    pick = signal.orchestrator
    ran = [result.agent_id for result in signal.agents_breakdown]
    skipped = tuple(lane for lane in ran if pick and lane not in pick.picked)
    answers = [answer for result in signal.agents_breakdown if (answer := result.answer)]
    return Comparison(
        signal_id=signal.id,
        title=signal.item.title,
        source_kind=signal.item.source_kind,
        full=urgency_from(answers),
        picked=urgency_from([answer for answer in answers if answer.agent_id not in skipped]),
        skipped=skipped,
        lanes_run=len(ran),
        is_real_test=bool(pick and not pick.error and not signal.degraded and not signal.hard_rule),
    )
