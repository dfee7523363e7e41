"""Holding fetched batches in memory while the database is down, as a feed will not wait."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

import structlog

from newsd.core.entry import Entry
from newsd.core.errors import (
    StoreError,
    StoreUnavailableError,
    is_database_fault,
)
from newsd.pipeline.context import AppContext
from newsd.pipeline.ingest import BatchSink
from newsd.sources.dates import may_be_old
from newsd.sources.kind import Batch, Source
from newsd.store.engine.writer import Store

log = structlog.get_logger()

MAX_BYTES = 32_000_000
# Rough sizes in memory: of an object apart from its text, and of a reference to one.
_OBJECT_BYTES, _REFERENCE_BYTES = 700, 8


@dataclass
class _Held:
    """One source's batches, oldest first. An entry that several of them hold is kept once."""

    source: Source
    batches: deque[Batch] = field(default_factory=deque)
    entries: dict[tuple[object, ...], Entry] = field(default_factory=dict)
    size: int = 0


class OutageBuffer:
    """A `BatchSink` that passes batches on, and holds those that the database cannot take."""

    def __init__(self, context: AppContext, store: Store, sink: BatchSink) -> None:
        self._context, self._store, self._sink = context, store, sink
        self._held: dict[str, _Held] = {}
        self._is_flushing = False
        self.flushed = 0
        """How many held batches have been stored since the start."""

    @property
    def entries_held(self) -> int:
        return sum(len(held.entries) for held in self._held.values())

    async def accept(self, source: Source, batch: Batch) -> None:
        """Raises `StoreError` when full, so that the cursor stays and the page is read again."""
        if source.name not in self._held:
            try:
                await self._store.unless_blocked(self._sink.accept(source, batch))
                return
            except StoreError as error:
                if not is_database_fault(error):
                    raise
        if self._hold(source, batch) and self._is_flushing:
            with suppress(StoreError):
                await self._store.unless_blocked(self._until_flushed(self.flushed + 2))

    async def _until_flushed(self, count: int) -> None:
        """Wait for the flush to gain on this source, which could else keep the buffer full."""
        while self._is_flushing and self.flushed < count:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def flush(self) -> None:
        """Store what is held, in order. An error in one source's batch stops no other source."""
        errors: list[Exception] = []
        for name, held in list(self._held.items()):
            self._is_flushing = True
            try:
                while held.batches:
                    await self._store_first(held)
                del self._held[name]
            except StoreError as error:
                errors.append(error)
            finally:
                self._is_flushing = False
        if errors:
            raise errors[0]

    async def _store_first(self, held: _Held) -> None:
        try:
            await self._sink.accept(held.source, held.batches[0])
        except Exception as error:
            if is_database_fault(error):
                raise
            self._context.failures.failed("storing held news", error)
        held.batches.popleft()
        self.flushed += 1

    def _hold(self, source: Source, batch: Batch) -> bool:
        """Keep the batch in memory. False if it has nothing new to keep."""
        held = self._held.get(source.name) or _Held(source)
        new = {_key(each): each for each in batch.entries if held.entries.get(_key(each)) != each}
        others = len(batch.events or ()) + len(batch.listings or ()) + len(batch.measurements)
        if not (new or others):
            return False  # all that is lost is a cursor, and an older one is safe
        size = _OBJECT_BYTES * (1 + len(batch.cursors) + len(new) + others)
        size += _REFERENCE_BYTES * len(batch.entries)
        size += sum(len(f"{e.title}{e.summary}{e.url}".encode()) for e in new.values())
        if size + sum(each.size for each in self._held.values()) > MAX_BYTES:
            raise StoreUnavailableError("the database is down, and no more news fits in memory")
        if not self._held:
            log.warning("Holding news in memory until the database takes it")
        self._held[source.name] = held
        held.size += size
        held.entries |= new
        entries = [held.entries[_key(each)] for each in batch.entries]
        held.batches += self._for_later(replace(batch, entries=entries))
        return True

    def _for_later(self, batch: Batch) -> Iterator[Batch]:
        """Mark the batch so that what is fresh now counts as late, not as old, when it is stored.

        That hides a feed's first read, whose entries of doubtful age must stay old. They go ahead.
        """
        now, is_first_read = self._context.now(), batch.read_before_at is None
        doubtful = (each for each in batch.entries if may_be_old(each, now, is_first_read=True))
        if is_first_read and (old := list(doubtful)):
            yield Batch(entries=old)
        fresh_from = now - timedelta(hours=self._context.settings.alerts.max_age_h)
        yield replace(batch, read_before_at=min(batch.read_before_at or fresh_from, fresh_from))


def _key(entry: Entry) -> tuple[object, ...]:
    return entry.key, entry.guid, entry.url, entry.title, entry.published_at
