"""The history of changes to holdings, views, rules and the watchlist, and how to undo each."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, delete, func, insert, select

from newsd.core.errors import InputError
from newsd.core.record import Record
from newsd.core.text import one_line, shorten
from newsd.store.engine.sql import lock
from newsd.store.portfolio import POSITIONS, SETTINGS
from newsd.store.records import define_table, read_all
from newsd.store.rules import RULES
from newsd.store.views import VIEWS
from newsd.store.watchlist import WATCHLIST

MOST_KEPT = 200
_MAX_SUMMARY_CHARS = 200
_TABLES = {table.name: table for table in (POSITIONS, RULES, SETTINGS, VIEWS, WATCHLIST)}

_Row = dict[str, Any]


class Change(Record):
    id: int
    at: datetime
    summary: str


# `rows` is JSON: for each row that changed, its table, and what it held before and after.
CHANGES = define_table("changes", Change, rows=str, primary_key=["id"])


@contextmanager
def undoable(connection: Connection, summary: str, now: datetime) -> Iterator[None]:
    """Record what the block changes, if anything, as one step. It takes in any steps inside it."""
    lock(connection, [CHANGES.name])
    number = (connection.scalar(select(func.max(CHANGES.c.id))) or 0) + 1
    before = _snapshot(connection)
    yield
    connection.execute(delete(CHANGES).where(CHANGES.c.id >= number))
    after = _snapshot(connection)
    pairs = ((key[0], before.get(key), after.get(key)) for key in before | after)
    if rows := [(table, old, new) for table, old, new in pairs if old != new]:
        change = Change(id=number, at=now, summary=shorten(one_line(summary), _MAX_SUMMARY_CHARS))
        connection.execute(insert(CHANGES).values(**change.model_dump(), rows=json.dumps(rows)))
        connection.execute(delete(CHANGES).where(CHANGES.c.id <= number - MOST_KEPT))


def history(connection: Connection) -> list[Change]:
    """What can be undone, the latest first."""
    columns = (CHANGES.c[name] for name in Change.model_fields)
    return read_all(connection, Change, select(*columns).order_by(CHANGES.c.id.desc()))


def undo_latest(connection: Connection) -> Change:
    """A row that has changed since in another way, such as by joining a group, is left alone."""
    lock(connection, [CHANGES.name])
    latest = connection.execute(select(CHANGES).order_by(CHANGES.c.id.desc())).mappings().first()
    if latest is None:
        raise InputError("there is nothing to undo")
    current = _snapshot(connection)
    for name, old, new in json.loads(latest["rows"]):
        table, key = _TABLES[name], _key_of(name, old or new)
        if current.get(key) == new:
            matches = (column == (old or new)[column.name] for column in table.primary_key)
            connection.execute(delete(table).where(*matches))
            if old:
                connection.execute(insert(table).values(_as_stored(old)))
    connection.execute(delete(CHANGES).filter_by(id=latest["id"]))
    return Change(id=latest["id"], at=latest["at"], summary=latest["summary"])


def _snapshot(connection: Connection) -> dict[tuple[str, ...], _Row]:
    return {
        _key_of(name, row): to_jsonable_python(row)
        for name, table in _TABLES.items()
        for row in map(dict, connection.execute(select(table)).mappings())
    }


def _key_of(table: str, row: _Row) -> tuple[str, ...]:
    return table, *(row[column.name] for column in _TABLES[table].primary_key)


def _as_stored(row: _Row) -> _Row:
    noted_at = row.get("noted_at")
    return row | {"noted_at": datetime.fromisoformat(noted_at)} if noted_at else row
