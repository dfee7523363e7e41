"""When a company is due to report, and how to say so."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.core.earnings import EarningsDate, ReportState, TimeOfDay
from newsd.market.listings import listing_of
from newsd.store import earnings
from newsd.text.phrase import Phrase

DAYS_AHEAD = 30
"""How far the services that answer by day are asked."""

# By the exchange's clock: when such reports begin to come, and by when nearly all have.
_HOURS = {
    TimeOfDay.BEFORE_OPEN: (time(5, 30), time(9, 30)),
    TimeOfDay.AFTER_CLOSE: (time(16), time(18)),
    TimeOfDay.UNKNOWN: (time(6), time(22)),
}
_GRACE = timedelta(hours=2)
# Two dates this close are one report, which has moved.
_SAME_REPORT = timedelta(days=45)

_BEFORE_OPEN = Phrase("{day} by {at}, before the US open", "{day_zh} {at} 前（美股盘前）")
_AFTER_CLOSE = Phrase("{day} from {at}, after the US close", "{day_zh} {at} 后（美股盘后）")
_NO_TIME = Phrase("{day}{at}, time not given", "{day_zh}{at}（时间未定）")
_ESTIMATED = Phrase("{day}{at}, not confirmed", "{day_zh}{at}（日期未确认）")


class ReportWindow(NamedTuple):
    starts_at: datetime
    ends_at: datetime
    overdue_at: datetime


def window_of(report: EarningsDate) -> ReportWindow:
    zone = listing_of(report.ticker).zone
    start, end = (datetime.combine(report.day, at, zone) for at in _HOURS[report.time_of_day])
    return ReportWindow(start, end, end + _GRACE)


def upcoming(
    connection: Connection,
    now: datetime,
    until: datetime | None = None,
    tickers: Sequence[str] | None = None,
) -> list[EarningsDate]:
    """Each company's next report, soonest first. With no `tickers`, of those that are watched."""
    listed = earnings.since(connection, _yesterday(now), tickers)
    nearest: dict[str, EarningsDate] = {}
    for each in sorted(listed, key=window_of):
        is_to_come = each.state is not ReportState.REPORTED and now < window_of(each).ends_at
        if is_to_come and not _has_moved(each, listed):
            nearest.setdefault(each.ticker, each)
    return [each for each in nearest.values() if not until or window_of(each).starts_at <= until]


def reporting_now(connection: Connection, now: datetime) -> list[str]:
    """The watched companies whose results may come at any moment, or have only just come."""
    return [
        each.ticker
        for each in earnings.since(connection, _yesterday(now))
        for start, end, overdue in [window_of(each)]
        if start <= now < (overdue if each.state is ReportState.AWAITED else end)
    ]


def _has_moved(report: EarningsDate, listed: Iterable[EarningsDate]) -> bool:
    """Whether the calendar has a better date for it: a confirmed one, or else a later one."""
    return any(
        (not other.is_estimate, other.day) > (not report.is_estimate, report.day)
        for other in listed
        if other.ticker == report.ticker and abs(other.day - report.day) <= _SAME_REPORT
    )


def is_overdue(report: EarningsDate, listed: Iterable[EarningsDate]) -> bool:
    """Whether a confirmed date has passed, and the calendar, asked since, still stands by it."""
    later = (each for each in listed if each.ticker == report.ticker and each.day > report.day)
    return (
        not report.is_estimate
        and report.checked_at >= window_of(report).overdue_at
        and all(each.day - report.day > _SAME_REPORT for each in later)
    )


def describe_time(report: EarningsDate, zone: tzinfo) -> Phrase:
    """When it is due, by the reader's clock. A date with no time stays the exchange's date."""
    start, end, _ = (at.astimezone(zone) for at in window_of(report))
    if report.time_of_day is TimeOfDay.UNKNOWN:
        is_same_day = start.date() == end.date() == report.day
        city = listing_of(report.ticker).zone.key.rpartition("/")[2].replace("_", " ")
        phrase = _ESTIMATED if report.is_estimate else _NO_TIME
        return _on(phrase, report.day, "" if is_same_day else f" {city}")
    if report.time_of_day is TimeOfDay.BEFORE_OPEN:
        return _on(_BEFORE_OPEN, end, f"{end:%H:%M %Z}")
    return _on(_AFTER_CLOSE, start, f"{start:%H:%M %Z}")


def _on(phrase: Phrase, day: date, at: str) -> Phrase:
    return phrase.filled(day=f"{day:%a} {day.day} {day:%b}", day_zh=f"{day:%m-%d}", at=at)


def _yesterday(now: datetime) -> date:
    return now.date() - timedelta(days=1)
