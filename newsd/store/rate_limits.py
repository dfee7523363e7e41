"""How soon each destination may be called again, which a restart must not forget."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from newsd.net.response import MAX_RETRY_AFTER_S
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table


class RateLimitState(NamedTuple):
    rested_at: datetime | None = None
    """When the service's whole allowance will be back."""
    throttled_until: datetime | None = None

    def running_throttle(self, now: datetime) -> datetime | None:
        """When the wait that the service asked for ends, unless it is over or cannot be real."""
        until, longest = self.throttled_until, timedelta(seconds=MAX_RETRY_AFTER_S)
        return until if until and now < until <= now + longest else None


RATE_LIMITS = define_table("paces", RateLimitState, destination=str, primary_key=["destination"])
_OF = select(RATE_LIMITS.c.rested_at, RATE_LIMITS.c.throttled_until).where(
    RATE_LIMITS.c.destination == bindparam("destination")
)


def of(connection: Connection, destination: str) -> RateLimitState:
    return RateLimitState(*connection.execute(_OF, {"destination": destination}).first() or ())


def save(connection: Connection, destination: str, pace: RateLimitState) -> None:
    upsert(connection, RATE_LIMITS, [{"destination": destination, **pace._asdict()}])
