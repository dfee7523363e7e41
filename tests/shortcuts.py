"""Work that newsd does once in a process's life, and that tests would repeat for every command.

Each is done for real the first time. Only commands run in the test's own process take these.
"""

from functools import cache

import typer.main
from sqlalchemy import event

from newsd.config.settings import SupplyChainSettings
from newsd.pipeline import context
from newsd.store.engine import database, schema, sqlite
from newsd.store.engine.sql import is_postgres
from newsd.watchlist.supply_chain import load_supply_chain
from tests import market_hours

_command_of = cache(typer.main.get_command)
_engine_for = sqlite.engine_for
_migration = []


def take(patch):
    patch.setattr(typer.main, "get_command", _command_of)
    patch.setattr(database, "migrate", _migrate)
    patch.setattr(sqlite, "engine_for", _quick_engine)
    patch.setattr(context, "load_supply_chain", _supply_chain)
    market_hours.share(patch.setattr)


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


def _quick_engine(path):
    engine = _engine_for(path)
    engine.update_execution_options(compiled_cache=_STATEMENTS)
    # No test cuts the power, so nothing need reach the disk.
    event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous = OFF"))
    return engine


def _supply_chain(settings):
    return _built_in_chain() if settings == SupplyChainSettings() else load_supply_chain(settings)


@cache
def _built_in_chain():
    return load_supply_chain(SupplyChainSettings())
