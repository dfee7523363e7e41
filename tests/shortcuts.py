"""Work that newsd does once in a process's life, and that tests would repeat for every command.

Each is done for real the first time. A daemon's own process takes none of these shortcuts.
"""

from functools import cache

import typer.main
from sqlalchemy import event

from newsd.core import market, nyse
from newsd.store.engine import database, schema, sqlite
from newsd.store.engine.sql import is_postgres

_command_of = cache(typer.main.get_command)
_engine_for = sqlite.engine_for
_migration = []


def take(patch):
    patch.setattr(typer.main, "get_command", _command_of)
    patch.setattr(database, "migrate", _migrate)
    patch.setattr(sqlite, "engine_for", _engine_with_shared_statements)
    patch.setattr(market, "nyse", _HoursInThisProcess)


def _migrate(connection):
    """An empty SQLite file gets the statements that Alembic gave the first."""
    if is_postgres(connection) or not schema.is_empty(connection):
        schema.migrate(connection)
    elif _migration:
        for statement, values in _migration:
            connection.exec_driver_sql(statement, values)
    else:
        given = []
        event.listen(connection, "before_cursor_execute", lambda *call: given.append(call[2:4]))
        schema.migrate(connection)
        _migration[:] = given


class _Statements(dict):
    """Compiled SQL. SQLAlchemy's key begins with the engine's own dialect, and ours are alike."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


_STATEMENTS = _Statements()


def _engine_with_shared_statements(path):
    engine = _engine_for(path)
    engine.update_execution_options(compiled_cache=_STATEMENTS)
    return engine


class _HoursInThisProcess:
    """A child would import pandas afresh for each year."""

    hours_from_a_child = nyse.hours_in
