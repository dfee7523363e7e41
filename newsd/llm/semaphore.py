"""Limits on requests in flight and per minute, which serve the most important waiter first."""

import asyncio
import heapq
import itertools
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import NamedTuple, Protocol


class Priority(NamedTuple):
    """Lower goes first: lanes before summaries and shadow picks, then by the item's rank."""

    can_wait: bool
    rank: float


class Limiter(Protocol):
    def hold(self, priority: Priority) -> AbstractAsyncContextManager[None]: ...


class PrioritySemaphore:
    def __init__(self, size: int, per_window: int | None = None, window_s: float = 60) -> None:
        self._free, self._window_s = size, window_s
        self._starts: deque[float] = deque(maxlen=per_window or 0)
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def hold(self, priority: Priority) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), turn))
        self._hand_out()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._free += 1
                self._hand_out()

    def _hand_out(self) -> None:
        loop = asyncio.get_running_loop()
        while self._free and self._waiting:
            if (opens_at := self._window_opens_at()) > loop.time():
                if self._timer:
                    self._timer.cancel()
                self._timer = loop.call_at(opens_at, self._hand_out)
                return
            *_, turn = heapq.heappop(self._waiting)
            if not turn.cancelled():
                self._free -= 1
                self._starts.append(loop.time())
                turn.set_result(None)

    def _window_opens_at(self) -> float:
        is_full = self._starts and len(self._starts) == self._starts.maxlen
        return self._starts[0] + self._window_s if is_full else 0
