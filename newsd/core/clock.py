"""Clocks and durations. Code that does I/O reads a clock, and passes the time to decisions."""

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

NEW_YORK = ZoneInfo("America/New_York")

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def clock_starting_at(start: datetime) -> Clock:
    """A running clock set to another time, for feeds that were saved then."""
    offset = as_utc(start) - system_clock()
    return lambda: system_clock() + offset


def as_utc(moment: datetime) -> datetime:
    """The same instant in UTC. A time with no zone is taken to be UTC already."""
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def usable_time(moment: datetime) -> datetime:
    """A caller's time in UTC, or a `ValueError` if it is so far off that arithmetic could fail."""
    if not 1970 <= moment.year <= 2999:
        raise ValueError("must be between the years 1970 and 2999")
    return as_utc(moment)


def describe_moment(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def describe_duration(seconds: float) -> str:
    for unit, size, limit in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds < size * limit:
            return f"{max(seconds, 0) / size:.0f} {unit}"
    return f"{seconds / 86400:.0f} days"


class ClockWatch:
    """Notices that the clock was set back, which would lengthen every wait by as much."""

    SMALLEST_STEP_S = 2

    def __init__(self) -> None:
        self._lead_s = time.time() - time.monotonic()

    def step_back(self) -> timedelta | None:
        """How far the system clock has gone back since the last call, if it has."""
        before_s, self._lead_s = self._lead_s, time.time() - time.monotonic()
        step_s = before_s - self._lead_s
        return timedelta(seconds=step_s) if step_s >= self.SMALLEST_STEP_S else None
