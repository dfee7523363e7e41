"""What no pick may leave out, whoever made it."""

from collections.abc import Collection, Sequence

from newsd.core.item import SOCIAL_KINDS
from newsd.core.lanes import LANE_NAMES, MACROMIND, POLICYRADAR, SECTORSCAN, SENTIMENTPULSE

MIN_LANES = 2

PINS = {
    "econ_calendar": (MACROMIND, SECTORSCAN),
    "official": (MACROMIND, SECTORSCAN),
    "rss": (MACROMIND,),
    "sec": (SECTORSCAN,),
    "yahoo": (SECTORSCAN,),
    "press_release": (SECTORSCAN,),
    **dict.fromkeys(SOCIAL_KINDS, (SENTIMENTPULSE,)),
}


def required_lanes(
    source_kind: str, enabled: Sequence[str], extra_pins: Collection[str] = ()
) -> tuple[str, ...]:
    """The enabled lanes that run whatever is picked."""
    pinned = {POLICYRADAR, *PINS.get(source_kind, ()), *extra_pins}
    # The orchestrator knows nothing of a lane that the user added, so it cannot skip one.
    return tuple(lane for lane in enabled if lane in pinned or lane not in LANE_NAMES)


def within_guard_rails(
    chosen: Collection[str] | None,
    source_kind: str,
    enabled: Sequence[str],
    extra_pins: Collection[str] = (),
) -> tuple[str, ...]:
    """The lanes to run. `chosen` is None when the orchestrator failed."""
    if chosen is None:
        return tuple(enabled)
    wanted = {*chosen, *required_lanes(source_kind, enabled, extra_pins)}
    picked = tuple(lane for lane in enabled if lane in wanted)
    return picked if len(picked) >= MIN_LANES else tuple(enabled)
