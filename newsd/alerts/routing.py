"""Who is told about a signal."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from newsd.config.settings import DestinationSettings
from newsd.core.signal import Signal, Timing

MAX_OUTAGE = timedelta(days=3)


def timing_of(
    published_at: datetime, now: datetime, read_before_at: datetime | None, max_age_h: float
) -> Timing:
    """Old is not late: news that appeared while we were not looking is still owed to the user."""
    age = now - published_at
    if not max_age_h or age.total_seconds() <= max_age_h * 3600:
        return Timing.LIVE
    missed = read_before_at is not None and published_at >= read_before_at.replace(microsecond=0)
    return Timing.LATE if missed and age <= MAX_OUTAGE else Timing.OLD


def destinations_for(signal: Signal, destinations: Sequence[DestinationSettings]) -> list[str]:
    if not signal.timing.may_alert:
        return []
    return [each.name for each in destinations if signal.urgency.rank >= each.min_urgency.rank]
