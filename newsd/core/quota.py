"""Counting a day's use of something against a cap."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple, Protocol


class Dial(NamedTuple):
    name: str
    day: date
    """In UTC."""


class Meter(Protocol):
    async def take(self, dial: Dial, amount: float, cap: float) -> bool:
        """Count `amount`, unless that would pass the cap."""

    async def correct(self, dial: Dial, amount: float) -> None:
        """Add to the count or, with a negative amount, give some back."""


class MemoryMeter:
    """For a run that may write nothing."""

    def __init__(self, used: Mapping[Dial, float] | None = None) -> None:
        self._used: defaultdict[Dial, float] = defaultdict(float, used or {})

    async def take(self, dial: Dial, amount: float, cap: float) -> bool:
        if fits := self._used[dial] + amount <= cap:
            self._used[dial] += amount
        return fits

    async def correct(self, dial: Dial, amount: float) -> None:
        self._used[dial] += amount
