"""The orchestrator's settings."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from newsd.config.explain import suggest
from newsd.config.values import Line, Section
from newsd.core.lanes import LANES
from newsd.core.source_kinds import BUILT_IN_KINDS


def _known_lane(name: str) -> str:
    lane = name.strip().lower()
    if lane not in LANES:
        raise ValueError(
            f"there is no lane {name[:30]!r}{suggest(name, LANES)}; "
            f"the lanes are {', '.join(LANES)}"
        )
    return lane


class OrchestratorSettings(Section):
    mode: Literal["shadow", "active", "off"] = "shadow"
    model: Line | None = None
    pins: dict[Line, list[Annotated[str, AfterValidator(_known_lane)]]] = Field(
        default_factory=dict
    )
    """By source kind, the lanes that always run besides the built-in pins."""
    source_kinds: list[Line] | None = None
    """Where skipping is wanted. None means everywhere."""

    def pins_for(self, source_kind: str) -> tuple[str, ...]:
        return tuple(self.pins.get(source_kind, ()))

    def covers(self, source_kind: str) -> bool:
        return self.source_kinds is None or source_kind in self.source_kinds

    def refuse_misspelt_kinds(self, configured: Iterable[str]) -> None:
        """Refuse a near miss of a real kind. Other names pass, as `analyze` takes any kind."""
        known = {*BUILT_IN_KINDS, *configured}
        for key, kinds in (("pins", self.pins), ("source_kinds", self.source_kinds or ())):
            for kind in sorted(set(kinds) - known):
                if meant := get_close_matches(kind.lower(), known, n=1, cutoff=0.8):
                    raise ValueError(
                        f"orchestrator.{key}: there is no source kind {kind!r} "
                        f"(did you mean {meant[0]}?)"
                    )
