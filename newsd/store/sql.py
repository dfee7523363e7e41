"""The few statements that SQLite and PostgreSQL spell alike but SQLAlchemy does not."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Connection, Insert, Table
from sqlalchemy.dialects.sqlite import insert

T = TypeVar("T")
Values = Mapping[str, Any]

# Well under either database's limit on parameters in one statement.
_KEYS_PER_QUERY = 500


def insert_missing(connection: Connection, table: Table, rows: Sequence[Values]) -> int:
    """Add the rows whose keys are new, and say how many that was."""
    return connection.execute(_on_conflict(table, ()), rows).rowcount if rows else 0


def upsert(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Add rows, or overwrite the given columns of those that exist."""
    if rows:
        changed = tuple(name for name in rows[0] if not table.c[name].primary_key)
        connection.execute(_on_conflict(table, changed), rows)


def in_chunks(keys: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        yield keys[start : start + _KEYS_PER_QUERY]


@cache
def _on_conflict(table: Table, overwrite: tuple[str, ...]) -> Insert:
    statement = insert(table)
    if not overwrite:
        return statement.on_conflict_do_nothing()
    return statement.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: statement.excluded[name] for name in overwrite},
    )
