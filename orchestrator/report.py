"""What a replay found, for one recording and for all. The terminal, page and `--json` show it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from newsd.aggregation.hard_rules import official_rule_for
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.lanes import LaneAnswer, lane_name
from newsd.core.money import format_money
from newsd.core.record import Record
from newsd.core.recording import Recording
from newsd.core.signal import UrgencyReason
from newsd.core.text import count_of
from newsd.core.urgency import Urgency
from newsd.orchestrator.plan import allows_local_only, within_guard_rails

Pins = dict[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Comparison:
    """One recording, scored from every lane that ran and from what its pick would have run."""

    signal_id: str
    title: str
    source_kind: str
    full: Urgency
    picked: Urgency
    lanes: tuple[str, ...]
    unpicked: tuple[str, ...]
    local_only: bool
    interrupts: bool
    """With every lane. An alert on a story that was already told does not."""
    is_real_test: bool

    @property
    def skipped(self) -> tuple[str, ...]:
        """The lanes that the model would not have been asked."""
        return self.lanes if self.local_only else self.unpicked

    @property
    def downgraded(self) -> bool:
        return self.falls_to(self.picked)

    def falls_to(self, urgency: Urgency) -> bool:
        return self.interrupts and urgency.rank < self.full.rank

    @property
    def upgraded(self) -> bool:
        return self.picked.rank > self.full.rank

    @property
    def change(self) -> str:
        without = "the model" if self.local_only else ", ".join(map(lane_name, self.skipped))
        return f"{self.full} → {self.picked} without {without}"


def compare(recording: Recording, settings: Settings) -> Comparison:
    """Score it with and without the skipped lanes, both afresh under the present settings."""
    kind, pick = recording.source_kind, recording.orchestrator
    lanes = tuple(lane for lane in recording.lanes if settings.lane(lane).enabled)
    chosen, pins = None if pick.error else pick.picked, settings.orchestrator.pins_for(kind)
    picked = within_guard_rails(chosen, kind, lanes, pins)
    unpicked = tuple(lane for lane in lanes if lane not in picked)
    local_only = pick.local_only and allows_local_only(lanes, pins)
    full = thinned = urgency_from(lanes, recording, settings)
    if local_only:
        thinned = _urgency(lanes, recording.local_answers, recording, settings)
    elif unpicked:
        thinned = urgency_from(picked, recording, settings)
    silent_at = recording.silent_at or Urgency.FYI
    return Comparison(
        signal_id=recording.id,
        title=recording.title,
        source_kind=kind,
        full=full,
        picked=thinned,
        lanes=lanes,
        unpicked=unpicked,
        local_only=local_only,
        interrupts=full.is_alert and full.rank > silent_at.rank,
        is_real_test=not (pick.error or recording.degraded or _bounds(recording).hard_rule),
    )


def urgency_from(lanes: Collection[str], recording: Recording, settings: Settings) -> Urgency:
    return _urgency(lanes, recording.answers, recording, settings)


def _urgency(
    lanes: Collection[str], answers: Iterable[LaneAnswer], recording: Recording, settings: Settings
) -> Urgency:
    kept = [answer for answer in answers if answer.agent_id in lanes]
    merged = merge_answers(kept, settings, _bounds(recording)).urgency if kept else Urgency.FYI
    floor = recording.topic_floor
    return floor.urgency if floor and floor.urgency.rank > merged.rank else merged


def _bounds(recording: Recording) -> UrgencyBounds:
    # A recording exported by an earlier release names no hard rule.
    hard_rule = recording.hard_rule or official_rule_for(recording.facts)
    is_commentary = recording.urgency_reason is UrgencyReason.COMMENTARY
    return UrgencyBounds(hard_rule, recording.facts.reminder, is_commentary)


class ReplayOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_FEW = "too little evidence"


class Counts(Record):
    signals: int
    local_only: int
    """Those that no model would have been asked about."""
    alerts: int
    """Those that interrupt when every lane runs."""
    tested_alerts: int
    """Those where the pick succeeded, no fallback answered and no hard rule applied."""
    downgraded: int
    upgraded: int
    downgrade_rate_upper_95: float
    calls: int
    calls_saved: int
    tokens_saved: int
    usd_saved: float
    unpriced_calls_saved: int
    """Those that `usd_saved` leaves out, as their model's price is not known."""


class KindCounts(Counts):
    outcome: ReplayOutcome
    covered: bool
    """Whether skipping is wanted on this kind, so that it counts in the verdict."""


class PinAdvice(Record):
    pins: Pins
    """The fewest to add that remove every downgrade among the earlier alerts."""
    earlier_alerts: int
    later_alerts: int
    later_downgraded: int
    """How many of the later alerts still fall with those pins."""
    pins_for_all: Pins
    """The fewest that remove every downgrade on record. No held-out alert has checked them."""
    calls_saved: int
    """With the pins in `config`."""
    config: str
    """TOML: the present pins with `pins` if those held, and else with `pins_for_all`."""


class TradeOff(Record):
    """What skipping would save and lose with these pins added."""

    calls_saved: int
    alerts_lost: int
    pins: Pins


class NetSaving(Record):
    """What was paid for the skipped lanes, less what was paid for the picks."""

    calls: int
    tokens: int
    usd: float | None
    """None if any of those calls has no known price."""

    @property
    def is_a_gain(self) -> bool:
        """In dollars, or in tokens where a model has no price."""
        return (self.usd or self.tokens) > 0

    @property
    def in_words(self) -> str:
        amounts = [count_of(self.calls, "call"), count_of(self.tokens, "token")]
        amounts += [format_money(self.usd)] if self.usd else []
        return f"{', '.join(amounts[:-1])} and {amounts[-1]}"


class ReplayReport(Counts):
    """The counts cover one set of prompts and models, and the kinds where skipping is wanted."""

    passed: bool
    verdict: str
    min_alerts: int
    first_at: datetime | None
    last_at: datetime | None
    ignored: int
    """Signals whose pick was acted on, and so have nothing to be compared with."""
    is_current: bool
    """False if nothing is recorded under today's prompts and models, so the last ones stand in."""
    outdated: int
    """Signals left out, as they were recorded under other prompts or models."""
    outdated_downgraded: int
    current_alerts: int
    """The tested alerts that were recorded under today's prompts, models and pins."""
    current_lanes: tuple[str, ...]
    pick_tokens: int
    pick_usd: float
    """What the picks themselves cost, to be set against the saving."""
    net_saving: NetSaving
    by_source_kind: dict[str, KindCounts]
    by_skipped_lane: dict[str, Counts]
    downgrade_examples: list[Comparison]
    upgrade_examples: list[Comparison]
    advice: PinAdvice | None
    trade_offs: list[TradeOff]
    """The choices of pins that no other beats on both counts, safest first; 200 at most."""


def outcome_of(counts: Counts, min_alerts: int) -> ReplayOutcome:
    if counts.downgraded:
        return ReplayOutcome.FAIL
    return ReplayOutcome.PASS if counts.tested_alerts >= min_alerts else ReplayOutcome.TOO_FEW


def verdict_on(counts: Counts, min_alerts: int, net: NetSaving) -> str:
    safety = _on_safety(counts, min_alerts)
    if not counts.signals:
        return safety
    if not counts.calls_saved:
        return f"{safety}; there is nothing to gain, as no lane would be skipped"
    saving = f"the net saving, picks included, is {net.in_words}"
    return (
        f"{safety}; {saving}" if net.is_a_gain else f"{safety}; there is nothing to gain: {saving}"
    )


def _on_safety(counts: Counts, min_alerts: int) -> str:
    tested = f"{count_of(counts.tested_alerts, 'alert')} really tested the picks"
    return {
        ReplayOutcome.FAIL: (
            f"skipping would have lowered {counts.downgraded:,} "
            f"of {count_of(counts.alerts, 'alert')}"
        ),
        ReplayOutcome.PASS: f"{tested}, and none fell",
        ReplayOutcome.TOO_FEW: f"too little evidence: {tested}, of the {min_alerts:,} needed",
    }[outcome_of(counts, min_alerts)]
