"""The model's limits, held across every process on one PostgreSQL database."""

import asyncio
import itertools
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from newsd.config.settings import Settings
from newsd.core.errors import StoreError
from newsd.core.waiting import wait_for_event
from newsd.llm.semaphore import Permit, Priority
from newsd.store.cluster import semaphore
from newsd.store.cluster.semaphore import Limits, Ticket
from newsd.store.engine.writer import Store

_WHILE_WAITING_S = 0.05
_WHILE_RUNNING_S = 1.0


class _Waiter(NamedTuple):
    priority: Priority
    tokens: int
    granted: asyncio.Future[None]


class SharedSemaphore:
    """A `Limiter` whose waiters queue in the database, the most pressing first."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits, self._holder = store, limits, uuid.uuid4().hex
        self._numbers = itertools.count()
        self._waiters: dict[int, _Waiter] = {}
        self._used: dict[int, int] = {}
        self._changed = asyncio.Event()
        self._syncing: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def hold(self, priority: Priority, tokens: int = 0) -> AsyncIterator[Permit]:
        number, granted = next(self._numbers), asyncio.get_running_loop().create_future()
        permit, self._waiters[number] = Permit(tokens), _Waiter(priority, tokens, granted)
        self._changed.set()
        if self._syncing is None or self._syncing.done():
            self._syncing = asyncio.create_task(self._keep_syncing())
        try:
            await granted
            yield permit
        finally:
            del self._waiters[number]
            if self._limits.tokens_per_window:
                self._used[number] = permit.used
            self._changed.set()

    async def close(self) -> None:
        if self._syncing:
            self._syncing.cancel()
            with suppress(StoreError):
                await self._store.write(semaphore.sync, self._holder, {}, self._limits, self._used)

    async def _keep_syncing(self) -> None:
        while self._waiters or self._changed.is_set():
            self._changed.clear()
            await self._sync()
            waiting = any(not waiter.granted.done() for waiter in self._waiters.values())
            await wait_for_event(self._changed, _WHILE_WAITING_S if waiting else _WHILE_RUNNING_S)

    async def _sync(self) -> None:
        # Send only the first few waiters: the rest could not start, and would slow the query.
        in_order = sorted(
            self._waiters.items(), key=lambda t: (not t[1].granted.done(), t[1].priority, t[0])
        )
        first_in_line = dict(in_order[: 2 * self._limits.in_flight])
        tickets = {
            number: Ticket(*waiter.priority, waiter.granted.done(), waiter.tokens)
            for number, waiter in first_in_line.items()
        }
        used = dict(self._used)
        try:
            started = await self._store.write_with_retry(
                semaphore.sync, self._holder, tickets, self._limits, used
            )
        except StoreError as error:
            for waiter in self._waiters.values():
                if not waiter.granted.done():
                    waiter.granted.set_exception(error)
            return
        for number in used:
            del self._used[number]
        for number in started:
            if not (granted := first_in_line[number].granted).done():
                granted.set_result(None)


@asynccontextmanager
async def open_shared_semaphore(
    settings: Settings, store: Store
) -> AsyncIterator[SharedSemaphore | None]:
    """Gives None with no model, or on SQLite, where each process keeps the limits itself."""
    if settings.llm is None or isinstance(store.location, Path):
        yield None
        return
    llm = settings.llm
    limits = Limits(
        llm.max_in_flight,
        llm.requests_per_minute,
        settings.workers.failover_s,
        llm.tokens_per_minute,
    )
    semaphore = SharedSemaphore(store.dedicated_writer("semaphore"), limits)
    try:
        yield semaphore
    finally:
        await semaphore.close()
