"""A proportion with its sample size and confidence interval."""

import math
from collections.abc import Iterable
from typing import Self

from newsd.core.record import Record

_Z_95 = 1.96


class Rate(Record):
    count: int
    of: int
    rate: float | None = None
    """Null, as are the bounds, when there is no sample."""
    low: float | None = None
    high: float | None = None
    """Wilson's 95% interval, which holds up at small samples and at 0 or 100%."""

    @classmethod
    def among(cls, trials: Iterable[bool]) -> Self:
        results = list(trials)
        count, total = sum(results), len(results)
        if not total:
            return cls(count=0, of=0)
        rate, pull = count / total, _Z_95**2 / total
        centre = (rate + pull / 2) / (1 + pull)
        margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        low, high = round(abs(centre - margin), 4), round(centre + margin, 4)
        return cls(count=count, of=total, rate=round(rate, 4), low=low, high=high)

    @property
    def complement(self) -> Self:
        return self.among(trial >= self.count for trial in range(self.of))

    @property
    def in_words(self) -> str:
        return "–" if self.rate is None else f"{self.rate:.0%} ({self.count:,}/{self.of:,})"

    @property
    def interval(self) -> str:
        return "–" if self.rate is None else f"{self.low:.0%} to {self.high:.0%}"
