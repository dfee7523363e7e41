"""The recent past, for comparing one period with another."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection, func, select

from newsd.core.signal import Signal
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables.news import ITEMS, SIGNALS, ItemState


def signals_between(connection: Connection, after: datetime, until: datetime) -> Iterator[Signal]:
    """One at a time."""
    query = WITH_ITEM.where(SIGNALS.c.created_at > after, SIGNALS.c.created_at <= until)
    return map(signal_from, connection.execute(query).mappings())


def count_set_aside(connection: Connection, after: datetime, until: datetime) -> int:
    query = select(func.count()).where(
        ITEMS.c.state == ItemState.SET_ASIDE,
        ITEMS.c.first_seen_at > after,
        ITEMS.c.first_seen_at <= until,
    )
    return connection.scalar(query) or 0
