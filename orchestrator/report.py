"""What a replay found. The terminal, the HTML page and `--json` all show this one model."""

from datetime import datetime
from enum import StrEnum

from newsd.core.item import Record
from newsd.core.text import count_of
from newsd.orchestrator.comparison import Comparison

Pins = dict[str, tuple[str, ...]]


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
