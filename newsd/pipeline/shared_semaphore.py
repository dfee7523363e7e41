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
    def __init__(self, store: Store, limits: Limits) -> None:
        self._store, self._limits, self._holder = store, limits, uuid.uuid4().hex
        self._numbers = itertools.count()
        self._turns: dict[int, tuple[Priority, asyncio.Future[None]]] = {}
        self._changed = asyncio.Event()
        self._checking_in: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def hold(self, priority: Priority) -> AsyncIterator[None]:
        number, turn = next(self._numbers), asyncio.get_running_loop().create_future()
        self._turns[number] = priority, turn
        self._changed.set()
        if self._checking_in is None or self._checking_in.done():
            self._checking_in = asyncio.create_task(self._keep_checking_in())
        try:
            await turn
            yield
        finally:
            del self._turns[number]
            self._changed.set()

    async def close(self) -> None:
        if self._checking_in:
            self._checking_in.cancel()
            with suppress(StoreError):
                await self._store.write(semaphore.check_in, self._holder, {}, self._limits)

    async def _keep_checking_in(self) -> None:
        while self._turns or self._changed.is_set():
            self._changed.clear()
            await self._check_in()
            waiting = any(not turn.done() for _, turn in self._turns.values())
            with suppress(TimeoutError):
                async with asyncio.timeout(_WHILE_WAITING_S if waiting else _WHILE_RUNNING_S):
                    await self._changed.wait()

    async def _check_in(self) -> None:
        # Beyond the limit, waiters could not start anyway, and would only weigh the line down.
        in_order = sorted(self._turns.items(), key=lambda t: (not t[1][1].done(), t[1][0], t[0]))
        standing = dict(in_order[: 2 * self._limits.in_flight])
        tickets = {n: Ticket(*priority, turn.done()) for n, (priority, turn) in standing.items()}
        try:
            started = await self._store.write_with_retry(
                semaphore.check_in, self._holder, tickets, self._limits
            )
        except StoreError as error:
            for _, turn in self._turns.values():
                if not turn.done():
                    turn.set_exception(error)
            return
        for number in started:
            if not (turn := standing[number][1]).done():
                turn.set_result(None)


@asynccontextmanager
async def open_shared_semaphore(
    settings: Settings, store: Store
) -> AsyncIterator[SharedSemaphore | None]:
    """None where the limits need hold only within this process."""
    if settings.llm is None or isinstance(store.location, Path):
        yield None
        return
    llm = settings.llm
    limits = Limits(llm.max_in_flight, llm.requests_per_minute, settings.workers.failover_s)
    semaphore = SharedSemaphore(store.dedicated_writer("turns"), limits)
    try:
        yield semaphore
    finally:
        await semaphore.close()
