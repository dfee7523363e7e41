"""How soon a service may be called again: its rate, its throttling, and our back-off."""

from datetime import datetime, timedelta

from newsd.alerts.channels.base import TOO_MANY_REQUESTS, RejectedError, SendRate
from newsd.core.errors import FetchError
from newsd.core.waiting import back_off_s
from newsd.store.outbox import Delivery
from newsd.store.rate_limits import RateLimitState

FIRST_RETRY_S = 1
LONGEST_RETRY_S = 300
GIVE_UP_FROM_TRY = 10
_GONE = 410


def wait_s(limits: RateLimitState, rate: SendRate, now: datetime) -> float:
    """Seconds until the next call. A wait too long to be real means a clock change: ignore it."""
    waits = [0.0]
    if limits.rested_at and limits.rested_at <= now + rate.gap * rate.burst:
        waits.append((limits.rested_at - rate.gap * (rate.burst - 1) - now).total_seconds())
    if until := limits.running_throttle(now):
        waits.append((until - now).total_seconds())
    return max(waits)


def after_call(
    limits: RateLimitState, rate: SendRate, now: datetime, asked_wait_s: float = 0
) -> RateLimitState:
    """The state after a call. `now` is when its answer came, so that gaps are never short."""
    owed = min(max(limits.rested_at or now, now), now + rate.gap * (rate.burst - 1))
    until = now + timedelta(seconds=asked_wait_s) if asked_wait_s else None
    return RateLimitState(owed + rate.gap, until)


def throttle_s(error: FetchError, failures_before: int) -> float:
    """How long everything for this destination must wait."""
    if error.retry_after_s:
        return error.retry_after_s
    return retry_wait_s(failures_before) if error.status == TOO_MANY_REQUESTS else 0


def next_try_at(error: FetchError, delivery: Delivery, now: datetime) -> datetime | None:
    """When to retry. None gives up: on a 410, or on a repeated rejection after many failed tries.

    The tries include those lost to an outage, so one stray rejection must not be enough.
    """
    failures_before = delivery.attempts
    is_repeated = delivery.rejected or delivery.last_error == str(error)
    is_rejected_again = isinstance(error, RejectedError) and is_repeated
    hopeless = is_rejected_again and failures_before + 1 >= GIVE_UP_FROM_TRY
    if error.status == _GONE or hopeless:
        return None
    return now + timedelta(seconds=max(error.retry_after_s or 0, retry_wait_s(failures_before)))


def retry_wait_s(failures_before: int) -> float:
    return back_off_s(failures_before, FIRST_RETRY_S, LONGEST_RETRY_S)
