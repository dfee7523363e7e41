"""Copying every table from one database to another."""

import importlib
import pkgutil

from sqlalchemy import Connection, Table, exists, func, insert, select
from sqlmodel import SQLModel

from newsd import store
from newsd.core.errors import InputError
from newsd.store.engine.database import Database
from newsd.store.engine.sql import is_postgres, lock

_BATCH = 1000


def copy_database(source: Database, target: Database) -> dict[str, int]:
    """All or nothing, into a database that holds nothing yet. Returns each table's count."""

    def fill(writing: Connection) -> dict[str, int]:
        lock(writing, ["schema"])
        if used := [t.name for t in all_tables() if writing.scalar(select(exists(t.select())))]:
            raise InputError(
                f"{target.location} already holds data ({', '.join(used)}); copy to a new database"
            )
        with source.snapshot() as reading:
            return {table.name: _copy(table, reading, writing) for table in all_tables()}

    return target.write(fill)


def all_tables() -> list[Table]:
    """Each comes after those that it refers to."""
    for module in pkgutil.iter_modules(store.__path__):
        importlib.import_module(f"{store.__name__}.{module.name}")
    return SQLModel.metadata.sorted_tables


def _copy(table: Table, reading: Connection, writing: Connection) -> int:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_BATCH)
    copied = 0
    for rows in reading.execute(query).mappings().partitions():
        writing.execute(insert(table), [dict(row) for row in rows])
        copied += len(rows)
    if is_postgres(writing) and (serial := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        writing.execute(select(func.setval(sequence, func.max(serial))))
    return copied
