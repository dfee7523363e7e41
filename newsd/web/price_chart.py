"""Where a price chart's line, marks and labels go, in percentages so that it fits any width."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from newsd.core.signal import Signal
from newsd.store.prices import Bar

_DATE_LABELS = 4


class Label(NamedTuple):
    at: float
    text: str


class Mark(NamedTuple):
    x: float
    y: float
    signal: Signal
    """The gravest of its day."""
    others: int


@dataclass(frozen=True)
class PriceChart:
    points: str
    marks: list[Mark]
    prices: list[Label]
    dates: list[Label]
    change_pct: float


def price_chart(bars: Sequence[Bar], signals: Sequence[Signal]) -> PriceChart | None:
    """Each signal sits on the first close after its news, or on the last close there is."""
    if len(bars) < 2:
        return None
    closes, last = [bar.close for bar in bars], len(bars) - 1
    ticks, decimals = _round_numbers(min(closes), max(closes))

    def x(index: int) -> float:
        return round(100 * index / last, 2)

    def y(price: float) -> float:
        return round(100 * (ticks[-1] - price) / (ticks[-1] - ticks[0]), 2)

    by_bar: dict[int, list[Signal]] = {}
    for signal in signals:
        index = min(bisect_left(bars, signal.item.published_at, key=lambda bar: bar.at), last)
        by_bar.setdefault(index, []).append(signal)
    marks = [
        Mark(x(index), y(closes[index]), max(of_day, key=_severity), len(of_day) - 1)
        for index, of_day in by_bar.items()
    ]
    dated = {round(last * (n + 0.5) / _DATE_LABELS) for n in range(_DATE_LABELS)}
    return PriceChart(
        points=" ".join(f"{x(index)},{y(close)}" for index, close in enumerate(closes)),
        marks=sorted(marks, key=lambda mark: mark.x),
        prices=[Label(y(tick), f"{tick:,.{decimals}f}") for tick in ticks],
        dates=[Label(x(n), f"{bars[n].day:%b} {bars[n].day.day}") for n in sorted(dated)],
        change_pct=(closes[-1] / closes[0] - 1) * 100,
    )


def _severity(signal: Signal) -> tuple[int, float]:
    return signal.urgency.rank, signal.impact_score


def _round_numbers(low: float, high: float) -> tuple[list[float], int]:
    """A few that span the range, and how many decimals they need."""
    rough = max(high - low, high / 100) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= rough)
    steps = range(math.floor(low / step), math.floor(high / step) + 2)
    return [n * step for n in steps], max(-math.floor(math.log10(step)), 0)
