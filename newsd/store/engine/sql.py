"""The few statements that differ between SQLite and PostgreSQL."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from sqlalchemy import Connection, Insert, Table, text

T = TypeVar("T")
Values = Mapping[str, Any]

# Well under either database's limit on parameters in one statement.
_KEYS_PER_QUERY = 500
# Each lock takes a place in the server's shared memory, so names share this many between them.
_DISTINCT_LOCKS = 1024
_LOCK = text("SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(:keys AS bigint[])) AS key")


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def lock(connection: Connection, names: Iterable[str]) -> None:
    """Keep out other writers of these things until the commit, as SQLite keeps out all."""
    # Always in one order, so that two writers cannot each hold what the other waits for.
    if is_postgres(connection) and (keys := sorted(set(map(_key_of, names)))):
        connection.execute(_LOCK, {"keys": keys})


def insert_missing(connection: Connection, table: Table, rows: Sequence[Values]) -> int:
    """Add the rows whose keys are new, and say how many that was."""
    statement = _on_conflict(connection.dialect.name, table, ())
    return connection.execute(statement, rows).rowcount if rows else 0


def upsert(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Add rows, or overwrite the given columns of those that exist."""
    if rows:
        changed = tuple(name for name in rows[0] if not table.c[name].primary_key)
        connection.execute(_on_conflict(connection.dialect.name, table, changed), rows)


def in_chunks(keys: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        yield keys[start : start + _KEYS_PER_QUERY]


def _key_of(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]) % _DISTINCT_LOCKS


@cache
def _on_conflict(dialect: str, table: Table, overwrite: tuple[str, ...]) -> Insert:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    statement: Insert = (
        insert.on_conflict_do_update(
            index_elements=list(table.primary_key),
            set_={name: insert.excluded[name] for name in overwrite},
        )
        if overwrite
        else insert.on_conflict_do_nothing()
    )
    return statement.execution_options(preserve_rowcount=True)
