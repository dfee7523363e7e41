"""What no pick may leave out, whoever made it."""

from collections.abc import Collection, Sequence

from newsd.core.lanes import LANE_NAMES, POLICYRADAR
from newsd.core.source_kinds import traits_of

MIN_LANES = 2


def required_lanes(
    source_kind: str, enabled: Sequence[str], extra_pins: Collection[str] = ()
) -> tuple[str, ...]:
    """The enabled lanes that run whatever is picked."""
    pinned = {POLICYRADAR, *traits_of(source_kind).pins, *extra_pins}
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
