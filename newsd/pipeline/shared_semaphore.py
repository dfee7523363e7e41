"""The model's limits, held across every process on one PostgreSQL database."""

import asyncio
import itertools
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from newsd.config.settings import Settings
from newsd.core.errors import StoreError
from newsd.llm.semaphore import Priority
from newsd.store.cluster import semaphore
from newsd.store.cluster.semaphore import Limits, Ticket
from newsd.store.engine.writer import Store

_WHILE_WAITING_S = 0.05
_WHILE_RUNNING_S = 1.0


class SharedSemaphore:
    """A `Limiter` whose waiters queue in the database, the most pressing first."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits, self._holder = store, limits, uuid.uuid4().hex
        self._numbers = itertools.count()
        self._permits: dict[int, tuple[Priority, asyncio.Future[None]]] = {}
        self._changed = asyncio.Event()
        self._syncing: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def hold(self, priority: Priority) -> AsyncIterator[None]:
        number, permit = next(self._numbers), asyncio.get_running_loop().create_future()
        self._permits[number] = priority, permit
        self._changed.set()
        if self._syncing is None or self._syncing.done():
            self._syncing = asyncio.create_task(self._keep_syncing())
        try:
            await permit
            yield
        finally:
            del self._permits[number]
            self._changed.set()

    async def close(self) -> None:
        if self._syncing:
            self._syncing.cancel()
            with suppress(StoreError):
                await self._store.write(semaphore.sync, self._holder, {}, self._limits)

    async def _keep_syncing(self) -> None:
        while self._permits or self._changed.is_set():
            self._changed.clear()
            await self._sync()
            waiting = any(not permit.done() for _, permit in self._permits.values())
            with suppress(TimeoutError):
                async with asyncio.timeout(_WHILE_WAITING_S if waiting else _WHILE_RUNNING_S):
                    await self._changed.wait()

    async def _sync(self) -> None:
        # Send only the first few waiters: the rest could not start, and would slow the query.
        in_order = sorted(self._permits.items(), key=lambda t: (not t[1][1].done(), t[1][0], t[0]))
        first_in_line = dict(in_order[: 2 * self._limits.in_flight])
        tickets = {
            n: Ticket(*priority, permit.done()) for n, (priority, permit) in first_in_line.items()
        }
        try:
            started = await self._store.write_with_retry(
                semaphore.sync, self._holder, tickets, self._limits
            )
        except StoreError as error:
            for _, permit in self._permits.values():
                if not permit.done():
                    permit.set_exception(error)
            return
        for number in started:
            if not (permit := first_in_line[number][1]).done():
                permit.set_result(None)


@asynccontextmanager
async def open_shared_semaphore(
    settings: Settings, store: Store
) -> AsyncIterator[SharedSemaphore | None]:
    """Gives None with no model, or on SQLite, where each process keeps the limits itself."""
    if settings.llm is None or isinstance(store.location, Path):
        yield None
        return
    llm = settings.llm
    limits = Limits(llm.max_in_flight, llm.requests_per_minute, settings.workers.failover_s)
    semaphore = SharedSemaphore(store.dedicated_writer("semaphore"), limits)
    try:
        yield semaphore
    finally:
        await semaphore.close()
