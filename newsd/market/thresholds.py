"""How far a price must move to be news. `python -m benchmarks.moves` measures these numbers."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import pstdev

from newsd.market.listings import Asset

USUAL_DAYS = 60
TIMES_USUAL, LEAST_PCT, MOST_PCT = 3.5, 3.0, 8.0

_FEWEST_DAYS = 10
_WITHOUT_HISTORY = {
    Asset.STOCK: 5.0,
    Asset.FUTURE: 5.0,
    Asset.INDEX: LEAST_PCT,
    Asset.CURRENCY: LEAST_PCT,
    Asset.COIN: MOST_PCT,
}


def usual_range(closes: Sequence[float]) -> float | None:
    """The standard deviation of the daily changes, in percent. None if there are too few."""
    changes = [(new / old - 1) * 100 for old, new in pairwise(closes)][-USUAL_DAYS:]
    return pstdev(changes) if len(changes) >= _FEWEST_DAYS else None


def scaled_threshold(usual: float | None, asset: Asset, times: float = TIMES_USUAL) -> float:
    """A multiple of the usual range, within bounds.

    Except for a stock, it is never under the usual range itself, or every day would be news.
    """
    if usual is None:
        return _WITHOUT_HISTORY[asset]
    most = MOST_PCT if asset is Asset.STOCK else max(MOST_PCT, usual)
    return round(max(LEAST_PCT, min(times * usual, most)), 2)


def is_large(percent: float, threshold: float, market_pct: float = 0) -> bool:
    """Whether it reaches the threshold, by itself or against a market that went the other way."""
    size = abs(percent)
    return size >= threshold or (size >= threshold / 2 and _apart(percent, market_pct) >= threshold)


def _apart(percent: float, market_pct: float) -> float:
    return abs(percent - market_pct) if percent * market_pct < 0 else 0
