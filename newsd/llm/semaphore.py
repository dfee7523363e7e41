"""Limits on calls in flight, and on calls and tokens a minute. The most important goes first."""

import asyncio
import heapq
import itertools
import math
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Priority(NamedTuple):
    """Lower goes first: lanes before summaries and shadow picks, then by the item's rank."""

    can_wait: bool
    rank: float


@dataclass(slots=True, eq=False)
class Permit:
    """A call's share of the minute's tokens: `reserved` until it ends, and then `used`."""

    reserved: int
    used: int = 0


class Limiter(Protocol):
    def hold(self, priority: Priority, tokens: int = 0) -> AbstractAsyncContextManager[Permit]: ...


class PrioritySemaphore:
    def __init__(
        self,
        size: int,
        per_window: int | None = None,
        tokens_per_window: int | None = None,
        window_s: float = 60,
    ) -> None:
        self._size, self._tokens_per_window, self._window_s = size, tokens_per_window, window_s
        self._running: set[Permit] = set()
        self._starts: deque[float] = deque(maxlen=per_window or 0)
        # Tokens are counted from a call's end, by when the server has certainly counted them.
        self._used: deque[tuple[float, int]] = deque()
        self._waiting: list[tuple[Priority, int, Permit, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def hold(self, priority: Priority, tokens: int = 0) -> AsyncIterator[Permit]:
        loop, permit = asyncio.get_running_loop(), Permit(tokens)
        granted = loop.create_future()
        heapq.heappush(self._waiting, (priority, next(self._arrivals), permit, granted))
        self._grant_permits()
        try:
            await granted
            yield permit
        finally:
            if permit in self._running:
                self._running.remove(permit)
                if self._tokens_per_window and permit.used:
                    self._used.append((loop.time(), permit.used))
            self._grant_permits()

    def _grant_permits(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting and len(self._running) < self._size:
            *_, permit, granted = self._waiting[0]
            if not granted.cancelled():
                now = loop.time()
                opens_at = max(self._request_fits_at(), self._tokens_fit_at(permit.reserved, now))
                if opens_at > now:
                    self._look_again_at(opens_at)
                    return
                self._running.add(permit)
                self._starts.append(now)
                granted.set_result(None)
            heapq.heappop(self._waiting)

    def _look_again_at(self, time: float) -> None:
        if self._timer:
            self._timer.cancel()
        if time < math.inf:
            self._timer = asyncio.get_running_loop().call_at(time, self._grant_permits)

    def _request_fits_at(self) -> float:
        is_full = self._starts and len(self._starts) == self._starts.maxlen
        return self._starts[0] + self._window_s if is_full else 0

    def _tokens_fit_at(self, tokens: int, now: float) -> float:
        """Infinity if a call in flight must end first. One over the whole limit goes alone."""
        if not (limit := self._tokens_per_window):
            return 0
        while self._used and self._used[0][0] + self._window_s <= now:
            self._used.popleft()
        held = sum(each.reserved for each in self._running) + sum(used for _, used in self._used)
        excess, fits_at = held + min(tokens, limit) - limit, 0.0
        for ended_at, used in self._used:
            if excess > 0:
                excess, fits_at = excess - used, ended_at + self._window_s
        return fits_at if excess <= 0 else math.inf
