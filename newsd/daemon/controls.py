"""What a front end in the same process may ask of a running daemon."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.core.clock import describe_duration
from newsd.core.entry import Entry
from newsd.core.errors import StoreError
from newsd.core.signal import Signal
from newsd.pipeline.context import AppContext
from newsd.pipeline.ingest import BatchSink
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.kind import Batch, Kind, Source
from newsd.store import activity
from newsd.store.engine.writer import Store

POSTED = "api"
"""The source of an item that a script handed in."""
WRITER_PATIENCE_S = 5


@dataclass
class Controls:
    context: AppContext
    store: Store
    """For writes, which join the daemon's one writer. Reads here would compete with alerts."""
    watchlist_cache: WatchlistCache
    ingester: BatchSink
    listeners: list[Callable[[Signal], None]] = field(default_factory=list)
    """Each is called once a new signal and its alerts are on disk, and must not block."""

    def __post_init__(self) -> None:
        self._started_at = self.context.now()

    async def submit(self, entry: Entry, kind: Kind) -> None:
        """Take an item as if a source of this kind had just brought it."""
        await self.watchlist_cache.refresh()
        await self.ingester.accept(_posting_source(kind), Batch(entries=[entry]))

    async def why_stuck(self) -> str | None:
        """None while the database takes writes and waiting items keep getting signals."""
        try:
            async with asyncio.timeout(WRITER_PATIENCE_S):
                waiting_since = await self.store.write(_no_progress_since)
        except TimeoutError:
            return f"the database has taken no write for {WRITER_PATIENCE_S} s"
        except StoreError:
            return "the database cannot be used; see the log"
        if waiting_since is None:
            return None
        idle = self.context.now() - max(waiting_since, self._started_at)
        if idle < timedelta(seconds=self.context.settings.web.stuck_after_s):
            return None
        return f"items wait, and none has been scored for {describe_duration(idle.total_seconds())}"


def _no_progress_since(connection: Connection) -> datetime | None:
    oldest = activity.oldest_waiting_at(connection)
    return oldest and max(oldest, activity.last_signal_at(connection) or oldest)


def _posting_source(kind: Kind) -> Source:
    return Source(
        name=POSTED,
        kind=kind,
        url="",
        every_s=kind.every_s,
        timeout_s=0,
        requests_per_s=kind.requests_per_s,
        user_agent=None,
        stale_after_h=0,
        options=kind.options.model_construct(),
        paused=True,
        off=None,
    )
