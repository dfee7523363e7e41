"""Counting a day's use of something against a cap."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, Protocol


class QuotaKey(NamedTuple):
    name: str
    day: date
    """In UTC."""


class Quota(Protocol):
    async def take(self, key: QuotaKey, amount: float, cap: float) -> bool:
        """Count `amount`, unless that would pass the cap."""

    async def correct(self, key: QuotaKey, amount: float) -> None:
        """Add to the count or, with a negative amount, give some back."""


class MemoryQuota:
    """A quota kept in memory, for a run that may write nothing."""

    def __init__(self, used: Mapping[QuotaKey, float] | None = None) -> None:
        self._used: defaultdict[QuotaKey, float] = defaultdict(float, used or {})

    async def take(self, key: QuotaKey, amount: float, cap: float) -> bool:
        if fits := self._used[key] + amount <= cap:
            self._used[key] += amount
        return fits

    async def correct(self, key: QuotaKey, amount: float) -> None:
        self._used[key] += amount
