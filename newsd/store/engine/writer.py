"""The daemon's way into the database: one writer that commits whatever has queued."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from sqlalchemy import Connection

from newsd.core.errors import StoreError
from newsd.store.engine.database import Database, RefusedValueError

P = ParamSpec("P")
T = TypeVar("T")
_Work = Callable[[Connection], Any]

RETRY_FOR_S = 30
_REST_S = 0.5


class Store:
    def __init__(self, database: Database) -> None:
        self._database, self.location = database, database.location
        self._queued: list[tuple[_Work, asyncio.Future[Any]]] = []
        self._flushing: asyncio.Task[None] | None = None
        # Threads of their own, so that slow parsing or name look-ups never delay an alert.
        self._writer = ThreadPoolExecutor(1, "store-writer")
        self._readers = ThreadPoolExecutor(2, "store-reader")
        self._dedicated: dict[str, Store] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for other in self._dedicated.values():
            await other.__aexit__()
        if self._flushing:
            await self._flushing
        self._writer.shutdown()
        self._readers.shutdown()

    def dedicated_writer(self, purpose: str) -> "Store":
        """The writer for rows that every worker wants all the time.

        In a shared commit they would stay locked for its whole length, and in no fixed order.
        SQLite has one lock for everything, so there the one writer is best.
        """
        if isinstance(self.location, Path):
            return self
        if purpose not in self._dedicated:
            self._dedicated[purpose] = Store(self._database)
        return self._dedicated[purpose]

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await asyncio.get_running_loop().run_in_executor(
            self._readers, lambda: self._database.read(work, *args, **kwargs)
        )

    async def read_inline(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A few look-ups by key. On SQLite they take less time than handing them to a thread."""
        if isinstance(self.location, Path):
            return self._database.read(work, *args, **kwargs)
        return await self.read(work, *args, **kwargs)

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return once `work` is on disk. It is committed even if the caller is cancelled."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queued.append((lambda connection: work(connection, *args, **kwargs), done))
        if self._flushing is None or self._flushing.done():
            self._flushing = asyncio.create_task(self._flush())
        return await done

    async def write_with_retry(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A write that sits out a short outage, as giving up would waste what was paid for."""
        give_up_at = time.monotonic() + RETRY_FOR_S
        while True:
            try:
                return await self.write(work, *args, **kwargs)
            except StoreError as error:
                if isinstance(error, RefusedValueError) or time.monotonic() > give_up_at:
                    raise
            await asyncio.sleep(_REST_S)

    async def _flush(self) -> None:
        while self._queued:
            batch, self._queued = self._queued, []
            outcomes = await asyncio.get_running_loop().run_in_executor(
                self._writer, self._commit, [work for work, _ in batch]
            )
            for (_, done), outcome in zip(batch, outcomes, strict=True):
                if done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    done.set_exception(outcome)
                else:
                    done.set_result(outcome)

    def _commit(self, batch: list[_Work]) -> list[Any]:
        """One transaction for all; if it fails, one each, so that a bad write fails alone."""
        try:
            return self._database.write(lambda connection: [work(connection) for work in batch])
        except Exception as error:
            return [error] if len(batch) == 1 else [self._commit([work])[0] for work in batch]
