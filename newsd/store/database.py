"""Opening the database, and running work in it.

Work is a plain function of a connection. It must touch nothing else, as it may run twice.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from newsd.core.errors import InputError, StoreError
from newsd.store.schema import is_current, migrate

P = ParamSpec("P")
T = TypeVar("T")

BUSY_TIMEOUT_S = 30


class Database:
    def __init__(self, path: Path) -> None:
        """Create or migrate the file at `path`."""
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": None},
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not self.read(is_current):
                self.write(migrate)
        except (OSError, StoreError) as error:
            self.close()
            cause = f"database {path}: {error.strerror}" if isinstance(error, OSError) else error
            raise InputError(str(cause)) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self._connection() as connection:
            return work(connection, *args, **kwargs)

    def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self._connection() as connection:
            # Taking the lock up front waits for another writer; taking it later fails at once.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            result = work(connection, *args, **kwargs)
            connection.commit()
            return result

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise StoreError(f"database {self.path}: {error.orig}") from None
        except StoreError as error:
            raise StoreError(f"database {self.path}: {error}") from None


def _configure(connection: sqlite3.Connection, _: object) -> None:
    _enter_wal_mode(connection)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _enter_wal_mode(connection: sqlite3.Connection) -> None:
    """The switch ignores the busy time-out, so two first commands at once must take turns."""
    give_up_at = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                raise
            time.sleep(0.05)
