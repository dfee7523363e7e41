"""What a replay found, for one recording and for all. The terminal, page and `--json` show it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from newsd.aggregation.hard_rules import official_rule_for
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.lanes import lane_name
from newsd.core.record import Record
from newsd.core.recording import Recording
from newsd.core.signal import UrgencyReason
from newsd.core.text import count_of
from newsd.core.urgency import Urgency
from newsd.orchestrator.plan import within_guard_rails

Pins = dict[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Comparison:
    """One recording, scored from every lane that ran and from the picked lanes alone."""

    signal_id: str
    title: str
    source_kind: str
    full: Urgency
    picked: Urgency
    lanes: tuple[str, ...]
    skipped: tuple[str, ...]
    is_real_test: bool

    @property
    def downgraded(self) -> bool:
        return is_downgrade(self.full, self.picked)

    @property
    def upgraded(self) -> bool:
        return self.picked.rank > self.full.rank

    @property
    def change(self) -> str:
        without = ", ".join(map(lane_name, self.skipped))
        return f"{self.full} → {self.picked} without {without}"


def compare(recording: Recording, settings: Settings) -> Comparison:
    """Score it with and without the skipped lanes, both afresh under the present settings."""
    kind, pick = recording.source_kind, recording.orchestrator
    lanes = tuple(lane for lane in recording.lanes if settings.lane(lane).enabled)
    chosen = None if pick.error else pick.picked
    picked = within_guard_rails(chosen, kind, lanes, settings.orchestrator.pins_for(kind))
    skipped = tuple(lane for lane in lanes if lane not in picked)
    full = urgency_from(lanes, recording, settings)
    return Comparison(
        signal_id=recording.id,
        title=recording.title,
        source_kind=kind,
        full=full,
        picked=urgency_from(picked, recording, settings) if skipped else full,
        lanes=lanes,
        skipped=skipped,
        is_real_test=not (pick.error or recording.degraded or _bounds(recording).hard_rule),
    )


def urgency_from(lanes: Collection[str], recording: Recording, settings: Settings) -> Urgency:
    answers = [answer for answer in recording.answers if answer.agent_id in lanes]
    return merge_answers(answers, settings, _bounds(recording)).urgency if answers else Urgency.FYI


def _bounds(recording: Recording) -> UrgencyBounds:
    # A recording exported by an earlier release names no hard rule.
    hard_rule = recording.hard_rule or official_rule_for(recording.facts)
    is_commentary = recording.urgency_reason is UrgencyReason.COMMENTARY
    return UrgencyBounds(hard_rule, recording.facts.reminder, is_commentary)


def is_downgrade(full: Urgency, picked: Urgency) -> bool:
    return full.is_alert and picked.rank < full.rank


class ReplayOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_FEW = "too little evidence"


class Counts(Record):
    signals: int
    alerts: int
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


class ReplayReport(Counts):
    """The counts cover the source kinds on which skipping is wanted."""

    passed: bool
    verdict: str
    min_alerts: int
    first_at: datetime | None
    last_at: datetime | None
    ignored: int
    """Signals that really skipped lanes, and so have nothing to be compared with."""
    current_alerts: int
    """The tested alerts that were recorded under today's prompts, models and pins."""
    current_lanes: tuple[str, ...]
    pick_tokens: int
    pick_usd: float
    """What the picks themselves cost, to be set against the saving."""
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


def verdict_on(counts: Counts, min_alerts: int) -> str:
    tested = f"{count_of(counts.tested_alerts, 'alert')} really tested the picks"
    return {
        ReplayOutcome.FAIL: (
            f"skipping would have lowered {counts.downgraded:,} "
            f"of {count_of(counts.alerts, 'alert')}"
        ),
        ReplayOutcome.PASS: f"{tested}, and none fell",
        ReplayOutcome.TOO_FEW: f"too little evidence: {tested}, and {min_alerts:,} must",
    }[outcome_of(counts, min_alerts)]
