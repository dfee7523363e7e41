"""What every handler is given."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar, cast

from sqlalchemy import Connection

from newsd.daemon.controls import Controls

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 4
# A report is kept for this many times what it took: a quick one is always fresh, and reloading a
# slow one cannot take more than a small share of the processor from the pipeline.
_KEEP_FACTOR = 20
_QUICK_S = 0.25


class Site:
    """Reads and renders on threads of its own, so that no alert waits behind a page."""

    def __init__(self, daemon: Controls, banner: str | None) -> None:
        self.daemon, self.context, self.banner = daemon, daemon.context, banner
        self.write = daemon.store.write
        self._database = daemon.store.database
        self._threads = ThreadPoolExecutor(_THREADS, "web")
        self._parts: dict[object, object] = {}
        self._report_locks: defaultdict[type, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._reports: dict[Hashable, tuple[float, object]] = {}

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.in_thread(lambda: self._database.read(work, *args, **kwargs))

    async def report(self, key: Hashable, work: Callable[[Connection], T]) -> T:
        """Return the cached report for the query `key`, or run `work`: one at a time per class."""
        async with self._report_locks[type(key)]:
            start = time.monotonic()
            self._reports = {name: kept for name, kept in self._reports.items() if kept[0] > start}
            if key in self._reports:
                return cast(T, self._reports[key][1])
            report = await self.read(work)
            if (took_s := time.monotonic() - start) > _QUICK_S:
                self._reports[key] = start + took_s * _KEEP_FACTOR, report
            return report

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def part(self, make: Callable[["Site"], T]) -> T:
        """What a feature keeps between requests: made at first use, and the same ever after."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(T, self._parts[make])
