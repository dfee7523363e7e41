"""Lays out a ticker's closes and stories, in percentages so that they fit any width. Pure."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from newsd.store.prices import Bar
from newsd.store.stories import Headline

REACH_PX = 12
"""The radius within which a tap opens a dot. No two dots' reaches overlap."""

_DATE_LABELS = 4
_LONG_LABEL_CHARS = 6
# Where the line ends if there is news since the last close, which is then drawn at 100.
_LAST_CLOSE_X = 86
# How far up or down a dot may stand from the line, in dots.
_STEPS = (0, -1, 1, -2, 2)


class Plot(NamedTuple):
    """The least size in pixels that the style sheet gives the plot."""

    width: int
    height: int


PHONE, WIDE = Plot(200, 180), Plot(540, 240)


class Label(NamedTuple):
    at: float
    text: str


class Mark(NamedTuple):
    x: float
    y: float
    line_y: float
    story: Headline
    is_on_phone: bool


@dataclass(frozen=True)
class PriceChart:
    points: list[tuple[float, float]]
    marks: list[Mark]
    prices: list[Label]
    dates: list[Label]
    change_pct: float

    @property
    def has_long_labels(self) -> bool:
        return any(len(label.text) > _LONG_LABEL_CHARS for label in self.prices)


def price_chart(bars: Sequence[Bar], stories: Sequence[Headline]) -> PriceChart | None:
    """Each story that has room is a dot at the first close after it began, or past the last."""
    if len(bars) < 2:
        return None
    closes, last = [bar.close for bar in bars], len(bars) - 1
    ticks, decimals = _round_numbers(min(closes), max(closes))
    end = _LAST_CLOSE_X if any(story.first_at > bars[-1].at for story in stories) else 100

    def y(price: float) -> float:
        return round(100 * (ticks[-1] - price) / (ticks[-1] - ticks[0]), 2)

    points = [(round(end * n / last, 2), y(close)) for n, close in enumerate(closes)]
    places = [*points, (100, points[-1][1])]
    marks: list[Mark] = []
    full = set[int]()
    for story in sorted(stories, key=lambda each: (each.urgency.rank, each.first_at), reverse=True):
        if (index := bisect_left(bars, story.first_at, key=lambda bar: bar.at)) in full:
            continue
        steps = _STEPS if story.urgency.is_alert or index > last else _STEPS[:1]
        if mark := _placed(story, *places[index], steps, marks):
            marks.append(mark)
        else:
            full.add(index)
    dated = {round(last * (n + 0.5) / _DATE_LABELS) for n in range(_DATE_LABELS)}
    return PriceChart(
        points=points,
        marks=sorted(marks, key=lambda mark: (mark.x, mark.y)),
        prices=[Label(y(tick), f"{tick:,.{decimals}f}") for tick in ticks],
        dates=[Label(points[n][0], f"{bars[n].day:%b} {bars[n].day.day}") for n in sorted(dated)],
        change_pct=(closes[-1] / closes[0] - 1) * 100,
    )


def _placed(
    story: Headline, x: float, line_y: float, steps: Sequence[int], others: Sequence[Mark]
) -> Mark | None:
    """The nearest free place on a phone, or else on a wide screen."""
    step_y = math.ceil(100 * 2 * REACH_PX / PHONE.height)
    heights = (round(line_y + step * step_y, 2) for step in steps)
    free = [y for y in heights if 0 <= y <= 100 and _is_clear(x, y, others, WIDE)]
    on_phone = [mark for mark in others if mark.is_on_phone]
    for y in free:
        if _is_clear(x, y, on_phone, PHONE):
            return Mark(x, y, line_y, story, is_on_phone=True)
    return Mark(x, free[0], line_y, story, is_on_phone=False) if free else None


def _is_clear(x: float, y: float, others: Sequence[Mark], plot: Plot) -> bool:
    return all(
        math.hypot((x - mark.x) * plot.width, (y - mark.y) * plot.height) / 100 >= 2 * REACH_PX
        for mark in others
    )


def _round_numbers(low: float, high: float) -> tuple[list[float], int]:
    """A few that span the range, and how many decimals they need."""
    rough = max(high - low, high / 100) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= rough)
    steps = range(math.floor(low / step), math.floor(high / step) + 2)
    return [n * step for n in steps], max(-math.floor(math.log10(step)), 0)
