"""When one item's signal may stand for another's, and when a story may alert again."""

from collections.abc import Sequence

from newsd.core.signal import Signal, Timing
from newsd.core.urgency import ALERT_FROM, Urgency, highest_tier
from newsd.stories.changes import Change


def can_reuse(signal: Signal, timing: Timing, local_impact: float) -> bool:
    """Whether a repeat with this timing and local score can do without an analysis of its own."""
    if timing is not Timing.OLD and (signal.degraded or not signal.timing.tells(timing)):
        return False
    # The local analyst can miss one wording of an event and catch the next, and it costs nothing.
    top_impact = max((lane.impact_score or 0 for lane in signal.agents_breakdown), default=1)
    return not (signal.is_scored_locally and top_impact < ALERT_FROM <= local_impact)


def mark_repeat_or_update(signal: Signal, told: Sequence[Urgency], change: Change | None) -> Signal:
    """The signal, marked as news or as none, given the tiers at which its story was told."""
    if not told:
        return signal
    highest = highest_tier(told)
    is_turn = change is not None and change.is_turn
    if signal.told_as.rank <= highest.rank and not (is_turn and highest.is_alert):
        return signal.model_copy(update={"repeat_of_told": True})
    if not highest.is_alert:
        return signal  # the user has not been interrupted by this story yet
    update = change.reason if change and is_turn else "Graver than first reported"
    return signal.model_copy(update={"story_update": update})
