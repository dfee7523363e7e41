"""A database that lasts as long as one command, for a run that must leave nothing behind."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Concatenate

from sqlalchemy import Connection, StaticPool, create_engine

from newsd.store.engine.database import Database
from newsd.store.engine.writer import P, Store, T


class _ScratchStore(Store):
    """Runs each query at once, as there is one connection and no disk to wait for."""

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return self.database.read(work, *args, **kwargs)

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return self.database.write(work, *args, **kwargs)


@contextmanager
def scratch_store() -> Iterator[Store]:
    # With no name, SQLite keeps it in its cache, and spills to a file that it has already deleted.
    engine = create_engine(
        "sqlite://", creator=lambda: sqlite3.connect("", isolation_level=None), poolclass=StaticPool
    )
    with Database(Path("(temporary)"), engine) as database:
        yield _ScratchStore(database)
