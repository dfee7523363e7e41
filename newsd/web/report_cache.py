"""A short-lived cache for reports that read many rows."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from sqlalchemy import Connection

from newsd.web.site import Site

T = TypeVar("T")

# A report is kept for this many times what it took: a quick one is always fresh, and reloading a
# slow one cannot take more than a small share of the processor from the pipeline.
_KEEP_FACTOR = 20
_QUICK_S = 0.25


class ReportCache:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._locks: defaultdict[type, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._cached: dict[Hashable, tuple[float, object]] = {}

    async def read(self, key: Hashable, work: Callable[[Connection], T]) -> T:
        """Return the cached report for the query `key`, or run `work`: one at a time per class."""
        async with self._locks[type(key)]:
            start = time.monotonic()
            self._cached = {name: kept for name, kept in self._cached.items() if kept[0] > start}
            if key in self._cached:
                return cast(T, self._cached[key][1])
            report = await self._site.read(work)
            if (took_s := time.monotonic() - start) > _QUICK_S:
                self._cached[key] = start + took_s * _KEEP_FACTOR, report
            return report
