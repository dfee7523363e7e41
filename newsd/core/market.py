"""The US market session at a given moment, from the NYSE trading calendar."""

import asyncio
import threading
from collections.abc import Callable
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple

from newsd.core import nyse
from newsd.core.clock import NEW_YORK

# The span over which the calendar library's holiday rules hold.
_CALENDAR_YEARS = range(1970, 2200)


class MarketSession(StrEnum):
    PRE = "pre"
    REGULAR = "regular"
    POST = "post"
    CLOSED = "closed"


class TradingDay(NamedTuple):
    pre_opens: datetime
    opens: datetime
    closes: datetime
    post_closes: datetime


def market_session(moment: datetime) -> MarketSession:
    if moment.year not in _CALENDAR_YEARS:
        return MarketSession.CLOSED
    day = trading_day(moment.astimezone(NEW_YORK).date())
    if day is None or not day.pre_opens <= moment < day.post_closes:
        return MarketSession.CLOSED
    if moment < day.opens:
        return MarketSession.PRE
    return MarketSession.REGULAR if moment < day.closes else MarketSession.POST


def trading_day(day: date) -> TradingDay | None:
    """That New York date's hours, or None on a weekend or holiday."""
    return _CALENDAR.year(day.year).get(day)


def load_calendar_in_child(year: int) -> None:
    """For the daemon: load this year now, and from now on keep pandas out of this process."""
    _CALENDAR.source = nyse.hours_from_a_child
    _CALENDAR.year(year)


async def load_calendar_for(moment: datetime) -> None:
    """Load the moment's year on a thread, so that `market_session` will not block the loop."""
    if moment.year in _CALENDAR_YEARS and moment.astimezone(NEW_YORK).year not in _CALENDAR.years:
        await asyncio.to_thread(market_session, moment)


class _Calendar:
    """Whole years as plain datetimes: asking the library about one moment takes milliseconds."""

    def __init__(self) -> None:
        self.source: Callable[[int, int], nyse.Hours] = nyse.hours_in
        self.years: dict[int, dict[date, TradingDay]] = {}
        self._loading = threading.Lock()

    def year(self, year: int) -> dict[date, TradingDay]:
        if year not in self.years:
            with self._loading:  # or each of many items of one year would start a child
                if year not in self.years:
                    self._load(year)
        return self.years[year]

    def _load(self, year: int) -> None:
        """Its neighbours too, which cost little more and are often the next to be asked for."""
        loaded: dict[int, dict[date, TradingDay]] = {year - 1: {}, year: {}, year + 1: {}}
        for text, stamps in self.source(year - 1, year + 1).items():
            day = date.fromisoformat(text)
            loaded[day.year][day] = TradingDay(*map(datetime.fromisoformat, stamps))
        self.years |= loaded


_CALENDAR = _Calendar()
