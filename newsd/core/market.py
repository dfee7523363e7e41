"""The US market session at a given moment, from the NYSE trading calendar."""

from datetime import date, datetime
from enum import StrEnum
from functools import cache
from typing import NamedTuple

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
    return _trading_days(day.year).get(day)


@cache
def _trading_days(year: int) -> dict[date, TradingDay]:
    """A year as plain datetimes: asking the library about one moment takes milliseconds."""
    import pandas_market_calendars

    schedule = pandas_market_calendars.get_calendar("NYSE").schedule(
        f"{year}-01-01", f"{year}-12-31", start="pre", end="post"
    )
    hours = schedule[["pre", "market_open", "market_close", "post"]]
    return {
        day.date(): TradingDay(*(stamp.to_pydatetime() for stamp in stamps))
        for day, *stamps in hours.itertuples()
    }
