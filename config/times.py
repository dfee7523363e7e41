"""Settings that name a time of day, and the moments they stand for."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, PlainSerializer, PlainValidator

_CLOCK_TIME = re.compile(r"(\d{1,2})(?:[:.](\d\d))?\s*(am|pm)?", re.IGNORECASE)
_MARKET_TIME = re.compile(r"(open|close)(?:\s*([+-])\s*(\d{1,3})\s*(?:m|min)?)?", re.IGNORECASE)
_DAYS = {
    day: range(n, n + 1) for n, day in enumerate(("mon", "tue", "wed", "thu", "fri", "sat", "sun"))
}
_DAYS |= {"weekdays": range(5), "daily": range(7)}


class QuietHours(NamedTuple):
    start: time
    end: time

    def end_of(self, moment: datetime, zone: tzinfo) -> datetime | None:
        """When the quiet that covers this moment ends, or None if none does."""
        today = moment.astimezone(zone).date()
        for day in (today - timedelta(days=1), today):
            last_day = day + timedelta(days=self.end < self.start)
            end = moment_of(last_day, self.end, zone)
            if moment_of(day, self.start, zone) <= moment < end:
                return end
        return None


class MarketTime(NamedTuple):
    bell: str
    """`open` or `close`."""
    offset: timedelta


def moment_of(day: date, clock_time: time, zone: tzinfo) -> datetime:
    """That day's clock time in UTC: one instant, even if the clocks skip or repeat it."""
    return datetime.combine(day, clock_time, zone).astimezone(UTC)


def _clock_time(text: str) -> time | None:
    found = _CLOCK_TIME.fullmatch(text.strip())
    if not found:
        return None
    hour, minute = int(found[1]), int(found[2] or 0)
    if found[3]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if found[3].lower() == "pm" else 0)
    return time(hour % 24, minute) if minute < 60 and hour * 60 + minute <= 24 * 60 else None


def _quiet_hours(value: object) -> QuietHours | None:
    if value in (None, False, ""):
        return None
    ends = value if isinstance(value, list | tuple) else re.split("[-–—]| to ", str(value))
    times = [each if isinstance(each, time) else _clock_time(str(each)) for each in ends]
    if len(times) != 2 or times[0] is None or times[1] is None or times[0] == times[1]:
        raise ValueError('must be two different times of day, like "22:00-07:00", or false')
    return QuietHours(times[0], times[1])


def _digest_time(value: object) -> time | MarketTime:
    if isinstance(value, time | MarketTime):
        return value
    if found := _MARKET_TIME.fullmatch(str(value).strip()):
        minutes = int(f"{found[2] or '+'}{found[3] or 0}")
        return MarketTime(found[1].lower(), timedelta(minutes=minutes))
    if (clock_time := _clock_time(str(value))) is not None:
        return clock_time
    raise ValueError('must be a time like "07:30", or minutes from a bell like "open-30"')


def _time_of_day(value: object) -> time:
    found = value if isinstance(value, time) else _clock_time(str(value))
    if found is None:
        raise ValueError('must be a time like "07:30"')
    return found


def _weekdays(value: object) -> tuple[int, ...]:
    """Days of the week, as `date.weekday` numbers them."""
    names = value if isinstance(value, list | tuple) else [value]
    days = [_DAYS.get(str(name).lower()) or _DAYS.get(str(name).lower()[:3]) for name in names]
    if not days or None in days:
        raise ValueError('must be days like ["mon", "thu"], or "weekdays" or "daily"')
    return tuple(sorted({number for numbers in days for number in numbers or ()}))


def _check_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(
            'must name a time zone, like "America/New_York" or "Asia/Shanghai"'
        ) from None
    return name


def _as_written(value: QuietHours | MarketTime | time | None) -> str | None:
    if isinstance(value, QuietHours):
        return f"{value.start:%H:%M}-{value.end:%H:%M}"
    if isinstance(value, MarketTime):
        return f"{value.bell}{value.offset // timedelta(minutes=1):+}"
    return None if value is None else f"{value:%H:%M}"


Quiet = Annotated[QuietHours | None, PlainValidator(_quiet_hours), PlainSerializer(_as_written)]
DigestTime = Annotated[
    time | MarketTime, PlainValidator(_digest_time), PlainSerializer(_as_written)
]
ClockTime = Annotated[time, PlainValidator(_time_of_day)]
Weekdays = Annotated[tuple[int, ...], PlainValidator(_weekdays)]
ZoneName = Annotated[str, AfterValidator(_check_zone)]
