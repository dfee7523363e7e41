"""How soon each destination may be called again."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from newsd.store.engine.sql import upsert
from newsd.store.tables.alerts import PACES

_OF = select(PACES.c.rested_at, PACES.c.throttled_until).where(
    PACES.c.destination == bindparam("destination")
)


class Pace(NamedTuple):
    rested_at: datetime | None = None
    """When the service's whole allowance will be back."""
    throttled_until: datetime | None = None


def of(connection: Connection, destination: str) -> Pace:
    return Pace(*connection.execute(_OF, {"destination": destination}).first() or ())


def save(connection: Connection, destination: str, pace: Pace) -> None:
    upsert(connection, PACES, [{"destination": destination, **pace._asdict()}])
