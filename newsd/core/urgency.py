"""The four tiers of urgency and the scores at which they begin."""

from collections.abc import Iterable
from enum import StrEnum


class Urgency(StrEnum):
    FYI = "FYI"
    DIGEST = "DIGEST"
    ALERT = "ALERT"
    FLASH = "FLASH"

    @property
    def rank(self) -> int:
        """Compare tiers by this; the strings themselves sort alphabetically."""
        return _RANKS[self]

    @property
    def is_alert(self) -> bool:
        return self in ALERT_TIERS

    def one_lower(self) -> "Urgency":
        return _TIERS[max(self.rank - 1, 0)]


_TIERS = tuple(Urgency)
ALERT_TIERS = (Urgency.FLASH, Urgency.ALERT)
_RANKS = {tier: rank for rank, tier in enumerate(_TIERS)}

FLASH_FROM = 0.85
ALERT_FROM = 0.60
DIGEST_FROM = 0.35
LEAST_ALERT, NEARLY_ALERT = ALERT_FROM + 0.02, ALERT_FROM - 0.02
"""Either side of the line, with room for the lanes' scores to be merged and rounded."""


def tier_of(impact: float) -> Urgency:
    if impact >= FLASH_FROM:
        return Urgency.FLASH
    if impact >= ALERT_FROM:
        return Urgency.ALERT
    return Urgency.DIGEST if impact >= DIGEST_FROM else Urgency.FYI


def highest_tier(tiers: Iterable[Urgency]) -> Urgency:
    return max(tiers, key=_RANKS.__getitem__)
