"""Everything that the lanes, the pick and the summary are given about one item."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from newsd.agents.case import Case
from newsd.agents.evidence import Background
from newsd.core.signal import PastSignal, Timing
from newsd.llm.question import Ledger


@dataclass(frozen=True, kw_only=True)
class ItemContext:
    case: Case
    timing: Timing
    ledger: Ledger
    important: bool
    """Whether it may spend the share of the budget kept for big news."""
    rank: float = 0
    """Its place in the inbox, and in the line for the model. Lower goes first."""
    recent: Sequence[PastSignal] = ()
    background: Background = field(default_factory=Background)
