"""A limit on requests in flight that serves the most important waiter first."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple


class Priority(NamedTuple):
    """Lower goes first: lanes before summaries and shadow picks, then by the item's rank."""

    can_wait: bool
    rank: float


class Slots:
    def __init__(self, size: int) -> None:
        self._free = size
        self._waiting: list[tuple[Priority, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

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
        while self._free and self._waiting:
            *_, turn = heapq.heappop(self._waiting)
            if not turn.cancelled():
                self._free -= 1
                turn.set_result(None)
