"""Signals on news that came in time to alert, and such news that is still without one."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection, func, select

from newsd.core.signal import Signal, Timing
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables.news import ITEMS, SIGNALS, ItemState

_LIVE = ITEMS.c.timing.in_([timing for timing in Timing if timing.may_alert])


def latest(connection: Connection, limit: int) -> list[Signal]:
    """The newest first. Old news never reaches the model, so it is left out."""
    query = WITH_ITEM.where(_LIVE).order_by(SIGNALS.c.created_at.desc()).limit(limit)
    return [signal_from(row) for row in connection.execute(query).mappings()]


def since(connection: Connection, start: datetime) -> Iterator[Signal]:
    """The oldest first."""
    query = WITH_ITEM.where(_LIVE, SIGNALS.c.created_at >= start).order_by(SIGNALS.c.created_at)
    return map(signal_from, connection.execute(query).mappings())


def why_unanswered(connection: Connection) -> str | None:
    """If any item waits in the inbox because no lane answered, the reason."""
    query = select(func.max(ITEMS.c.note)).where(
        ITEMS.c.state == ItemState.INBOX, ITEMS.c.attempts > 0, _LIVE
    )
    why: str | None = connection.scalar(query)
    return why
