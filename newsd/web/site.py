"""What every handler is given."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, Self, TypeVar, cast

from sqlalchemy import Connection

from newsd.daemon.controls import Controls

P = ParamSpec("P")
T = TypeVar("T")

_THREADS = 4


class Site:
    """Reads and renders on threads of its own, so that no alert waits behind a page."""

    def __init__(self, daemon: Controls, banner: str | None) -> None:
        self.daemon, self.context, self.banner = daemon, daemon.context, banner
        self.write = daemon.store.write
        self._database = daemon.store.database
        self._threads = ThreadPoolExecutor(_THREADS, "web")
        self._parts: dict[object, object] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.in_thread(lambda: self._database.read(work, *args, **kwargs))

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def part(self, make: Callable[["Site"], T]) -> T:
        """What a feature keeps between requests: made at first use, and the same ever after."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(T, self._parts[make])
