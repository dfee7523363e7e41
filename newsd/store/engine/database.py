"""Opening the database, and running work in it.

Work is a plain function of a connection. It must touch nothing else, as it may run twice.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from newsd.config.paths import DatabaseLocation
from newsd.core.errors import ConfigError, InputError, StoreError
from newsd.store.engine import sqlite
from newsd.store.engine.backup import back_up
from newsd.store.engine.schema import is_current, is_empty, migrate, older_revision
from newsd.store.engine.sql import is_postgres

P = ParamSpec("P")
T = TypeVar("T")

_POSTGRES_EXTRA = ("psycopg", "procrastinate")
_DEADLOCK = "40P01"
_SNAPSHOT = {
    "sqlite": "BEGIN",
    "postgresql": "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; "
    "SET LOCAL idle_in_transaction_session_timeout = 0",
}


class RefusedValueError(StoreError):
    """The database is well, and will never take these values."""


class Database:
    def __init__(self, location: DatabaseLocation) -> None:
        """Create or migrate the database at `location`."""
        self.location = location
        self._engine = _engine_for(location)
        try:
            if not self.read(is_current):
                self._keep_a_copy()
                self.write(migrate)
        except StoreError as error:
            self.close()
            raise InputError(str(error)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keep_a_copy(self) -> None:
        """The way back from an upgrade. On PostgreSQL that is the administrator's to make."""
        if isinstance(self.location, Path) and (revision := self.read(older_revision)):
            copy = Path(f"{self.location}.format-{revision}")
            back_up(self.location, copy)

    def close(self) -> None:
        self._engine.dispose()

    def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return _run(self._engine, self.location, lambda opened: work(opened, *args, **kwargs))

    def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def transaction(connection: Connection) -> T:
            if not is_postgres(connection):
                # Taking the lock up front waits for another writer; taking it later fails at once.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection, *args, **kwargs)

        return _run(self._engine, self.location, transaction, may_run_again=True)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """The database as it stands at one moment. The driver's errors come out as they are."""
        with self._engine.connect() as connection:
            connection.exec_driver_sql(_SNAPSHOT[connection.dialect.name])
            yield connection


def database_exists(location: DatabaseLocation) -> bool:
    """Whether there is anything to read, found out without making anything."""
    if isinstance(location, Path):
        return location.exists()
    engine = _engine_for(location)
    try:
        return not _run(engine, location, is_empty)
    except StoreError as error:
        raise InputError(str(error)) from None
    finally:
        engine.dispose()


def require_driver(location: DatabaseLocation) -> None:
    if not isinstance(location, Path) and not all(map(find_spec, _POSTGRES_EXTRA)):
        raise ConfigError("database: PostgreSQL needs an extra: pip install 'newsd[postgres]'")


def _engine_for(location: DatabaseLocation) -> Engine:
    if isinstance(location, Path):
        try:
            return sqlite.engine_for(location)
        except OSError as error:
            raise InputError(f"database {location}: {error.strerror}") from None
    require_driver(location)
    from newsd.store.engine import postgres

    return postgres.engine_for(location)


def _run(
    engine: Engine,
    location: DatabaseLocation,
    work: Callable[[Connection], T],
    *,
    may_run_again: bool = False,
) -> T:
    try:
        with engine.connect() as connection:
            result = work(connection)
            connection.commit()
            return result
    except DBAPIError as error:
        # A pooled connection may have died with a server that has since come back.
        passing = error.connection_invalidated or getattr(error.orig, "sqlstate", "") == _DEADLOCK
        if passing and may_run_again:
            return _run(engine, location, work)
        kind = RefusedValueError if isinstance(error, DataError | IntegrityError) else StoreError
        cause = str(error.orig).partition("\n")[0]
        raise kind(f"database {location}: {cause}") from None
    except StoreError as error:
        raise StoreError(f"database {location}: {error}") from None
