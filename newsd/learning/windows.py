"""The stretch of trading that follows a piece of news, by the NYSE calendar."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, islice
from typing import NamedTuple

from newsd.core.clock import NEW_YORK
from newsd.core.market import TradingDay, trading_day
from newsd.learning.chart import bar_boundary
from newsd.store.outcomes import Horizon

USUAL_DAYS = 20
_HOUR = timedelta(hours=1)


class Window(NamedTuple):
    starts_at: datetime
    """When the last regular-hours price before the news was set."""
    ends_at: datetime


def window_after(news_at: datetime, horizon: Horizon) -> Window:
    """Only regular hours count, so news at night is measured from the close before it."""
    day, moment = _first_trading(news_at)
    starts_at = moment if moment > day.opens else next(_days_from(day, -1)).closes
    if horizon is Horizon.CLOSE:
        return Window(starts_at, day.closes)
    overrun = moment + _HOUR - day.closes
    if overrun > timedelta():
        return Window(starts_at, next(_days_from(day, +1)).opens + overrun)
    return Window(starts_at, moment + _HOUR)


def usual_windows(news_at: datetime, horizon: Horizon) -> list[Window]:
    """The same hours on the trading days before, as prices move more at some hours than others."""
    day, moment = _first_trading(news_at)
    return [
        window_after(same_time, horizon)
        for earlier in islice(_days_from(day, -1), USUAL_DAYS)
        if (same_time := earlier.opens + (moment - day.opens)) < earlier.closes
    ]


def _first_trading(news_at: datetime) -> tuple[TradingDay, datetime]:
    """The first session to hear the news, and when in that session it did."""
    day = next(day for day in _days(news_at, +1) if news_at < day.closes)
    return day, max(bar_boundary(news_at), day.opens)


def _days_from(day: TradingDay, step: int) -> Iterator[TradingDay]:
    return _days(day.opens + timedelta(days=step), step)


def _days(start: datetime, step: int) -> Iterator[TradingDay]:
    first = start.astimezone(NEW_YORK).date()
    return filter(None, (trading_day(first + timedelta(days=away)) for away in count(0, step)))
