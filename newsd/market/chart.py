"""Parses Yahoo's chart JSON into price bars, splits and dividends."""

import json
import math
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from itertools import repeat
from typing import Any, NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from yarl import URL

from newsd.core.clock import NEW_YORK
from newsd.core.errors import FormatError, expecting
from newsd.core.text import one_line, shorten
from newsd.market.listings import dashed_symbol
from newsd.store.prices import Bar

INTRADAY_BAR = timedelta(minutes=5)
NO_SUCH_CHART = (400, 404, 422)
SHAPE = "a Yahoo price chart"

Chart = dict[str, Any]


class Row(NamedTuple):
    start: datetime
    close: float
    volume: float | None


class History(NamedTuple):
    bars: list[Bar]
    splits: dict[date, float]
    """New shares for each old one, by the first day on which they trade."""
    dividends: dict[date, float]
    """By the first day without the dividend."""


def chart_address(url: str, ticker: str, **query: str) -> str:
    address = url.replace("{symbol}", quote(dashed_symbol(ticker), safe=""))
    return str(URL(address).update_query(query))


def daily_bars(body: bytes, now: datetime) -> list[Bar]:
    """Oldest first, and none for an unknown symbol."""
    return daily_history(body, now).bars


def daily_history(body: bytes, now: datetime) -> History:
    with expecting(SHAPE):
        if not (chart := chart_in(body)):
            return History([], {}, {})
        meta, events = chart["meta"], chart.get("events") or {}
        # `gmtoffset` is only today's, so it would misdate the other half of the year.
        zone = ZoneInfo(meta.get("exchangeTimezoneName") or NEW_YORK.key)
        closing, currency = closing_time(meta, zone), meta.get("currency")
        by_day: dict[date, Bar] = {}  # a live last bar may repeat its day, and is then the newer
        for start, close, volume in rows_of(chart):
            if start <= now:
                day = start.astimezone(zone).date()
                by_day[day] = Bar(
                    day=day,
                    at=min(datetime.combine(day, closing, zone).astimezone(UTC), now),
                    close=close,
                    volume=volume,
                    currency=shorten(one_line(currency), 8) if currency else None,
                )
        return History(
            [by_day[day] for day in sorted(by_day)],
            {
                day: each["numerator"] / each["denominator"]
                for day, each in _dated(events.get("splits"), zone)
                if each["numerator"] > 0 and each["denominator"] > 0
            },
            {day: float(each["amount"]) for day, each in _dated(events.get("dividends"), zone)},
        )


def intraday_closes(body: bytes, now: datetime) -> dict[datetime, float]:
    """The close of each finished five-minute bar, by the time at which it ended."""
    with expecting(SHAPE):
        if not (chart := chart_in(body)):
            return {}
        return {
            start + INTRADAY_BAR: close
            for start, close, _ in rows_of(chart)
            if start == bar_boundary(start) and start + INTRADAY_BAR <= now
        }


def bar_boundary(moment: datetime) -> datetime:
    """The last time, at or before this one, at which an intraday bar ended."""
    return moment - (moment - datetime.fromtimestamp(0, UTC)) % INTRADAY_BAR


def chart_in(body: bytes) -> Chart | None:
    """None for an unknown symbol."""
    answer = json.loads(body)["chart"]
    if not answer["result"]:
        if (answer.get("error") or {}).get("code") != "Not Found":
            raise FormatError(f"the answer is an error, not {SHAPE}")
        return None
    chart: Chart = answer["result"][0]
    return chart


def rows_of(chart: Chart) -> Iterator[Row]:
    """The bars that have a price."""
    if not (stamps := chart.get("timestamp")):
        return
    series = chart["indicators"]["quote"][0]
    volumes = series.get("volume") or repeat(None)
    for stamp, close, volume in zip(stamps, series.get("close") or (), volumes, strict=False):
        if close is not None and 0 < close < math.inf:
            yield Row(datetime.fromtimestamp(stamp, UTC), float(close), volume)


def regular_hours(meta: Mapping[str, Any]) -> Mapping[str, int]:
    """The `start` and `end` of the chart's current day, if it gives them."""
    return (meta.get("currentTradingPeriod") or {}).get("regular") or {}


def closing_time(meta: Mapping[str, Any], zone: ZoneInfo) -> time:
    end = regular_hours(meta).get("end")
    return datetime.fromtimestamp(end, zone).time() if end else time(16)


def _dated(events: Mapping[str, Any] | None, zone: ZoneInfo) -> Iterator[tuple[date, Any]]:
    for stamp, event in (events or {}).items():
        yield datetime.fromtimestamp(event.get("date") or int(stamp), zone).date(), event
