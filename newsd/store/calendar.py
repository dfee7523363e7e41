"""The economic calendar."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, select

from newsd.core.entry import CalendarEvent
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_all

_KEY = ["source", "country", "title", "due_at"]
CALENDAR = define_table("calendar", CalendarEvent, source=str, primary_key=_KEY, indexed=["due_at"])
_BETWEEN = (
    select(CALENDAR)
    .where(CALENDAR.c.due_at.between(bindparam("start"), bindparam("end")))
    .order_by(CALENDAR.c.due_at, CALENDAR.c.title)
)


def replace(connection: Connection, source: str, events: Sequence[CalendarEvent]) -> None:
    """Replace all of the source's events, as they have no ids and their times can move."""
    connection.execute(delete(CALENDAR).where(CALENDAR.c.source == source))
    upsert(connection, CALENDAR, [{"source": source, **event.model_dump()} for event in events])


def around(connection: Connection, moment: datetime) -> list[CalendarEvent]:
    return between(connection, moment - timedelta(days=1), moment + timedelta(days=1))


def between(
    connection: Connection, start: datetime, end: datetime, source: str | None = None
) -> list[CalendarEvent]:
    query = _BETWEEN.where(CALENDAR.c.source == source) if source else _BETWEEN
    return read_all(connection, CalendarEvent, query, start=start, end=end)
