"""The orchestrator's settings."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from newsd.config.explain import suggest
from newsd.config.values import Line, Section
from newsd.core.lanes import LANE_NAMES


def known_lane(name: str) -> str:
    lane = name.strip().lower()
    if lane not in LANE_NAMES:
        raise ValueError(
            f"there is no lane {name[:30]!r}{suggest(name, LANE_NAMES)}; "
            f"the lanes are {', '.join(LANE_NAMES)}"
        )
    return lane


class OrchestratorSettings(Section):
    mode: Literal["shadow", "active", "off"] = "shadow"
    model: Line | None = None
    pins: dict[Line, list[Annotated[str, AfterValidator(known_lane)]]] = Field(default_factory=dict)
    """By source kind, the lanes that always run besides the built-in pins."""
    source_kinds: list[Line] | None = None
    """Where skipping is wanted. None means everywhere."""

    def pins_for(self, source_kind: str) -> tuple[str, ...]:
        return tuple(self.pins.get(source_kind, ()))

    def covers(self, source_kind: str) -> bool:
        return self.source_kinds is None or source_kind in self.source_kinds
