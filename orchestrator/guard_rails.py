"""The lanes that run whatever the picker chose."""

from collections.abc import Collection, Sequence

from newsd.core.lanes import lane_of
from newsd.core.source_kinds import traits_of

MIN_LANES = 2


def required_lanes(
    source_kind: str, enabled: Sequence[str], extra_pins: Collection[str] = ()
) -> tuple[str, ...]:
    """The enabled lanes that always run: those pinned, and those never offered to the picker."""
    pinned = {*traits_of(source_kind).pins, *extra_pins}
    return tuple(lane for lane in enabled if lane in pinned or not lane_of(lane).offered_as)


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
