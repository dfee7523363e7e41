"""Which lanes the orchestrator may skip for one item."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from newsd.config.orchestrator import OrchestratorSettings
from newsd.core.item import Item
from newsd.core.signal import Pick
from newsd.orchestrator.guard_rails import required_lanes, within_guard_rails
from newsd.store.skip_approvals import SkipApproval

SHADOW = "shadow"
ACTIVE = "active"
AUDIT_ONE_IN = 10


@dataclass(frozen=True)
class LanePlan:
    mode: str
    source_kind: str
    enabled: tuple[str, ...]
    extra_pins: tuple[str, ...]
    skippable: tuple[str, ...]
    """The lanes that run only if picked. None do in shadow mode, or on an audited item."""

    @property
    def at_once(self) -> tuple[str, ...]:
        return tuple(lane for lane in self.enabled if lane not in self.skippable)

    @property
    def required(self) -> tuple[str, ...]:
        return required_lanes(self.source_kind, self.enabled, self.extra_pins)

    def pick(self, chosen: Collection[str] | None, error: str | None = None) -> Pick:
        picked = within_guard_rails(chosen, self.source_kind, self.enabled, self.extra_pins)
        return Pick(mode=self.mode, picked=picked, error=error)

    def skipped_by(self, pick: Pick | None) -> tuple[str, ...]:
        return tuple(lane for lane in self.skippable if pick and lane not in pick.picked)


def plan_for(
    item: Item,
    enabled: Sequence[str],
    settings: OrchestratorSettings,
    approval: SkipApproval | None,
) -> LanePlan:
    """The item's plan. `approval` is None unless one stands and fits the settings."""
    kind = item.source_kind
    pins, mode, skippable = settings.pins_for(kind), SHADOW, []
    if approval and settings.mode == ACTIVE and settings.covers(kind):
        mode = ACTIVE
        if not is_audited(item.id):
            required = required_lanes(kind, enabled, pins)
            skippable = [
                lane for lane in enabled if lane in approval.lanes and lane not in required
            ]
    return LanePlan(mode, kind, tuple(enabled), pins, tuple(skippable))


def is_audited(item_id: str) -> bool:
    """Whether the item runs every lane as an audit. A hash decides, so that all workers agree."""
    return int.from_bytes(hashlib.sha256(item_id.encode()).digest()[:8]) % AUDIT_ONE_IN == 0
