"""Storing what a poll found: new items first, and the source's cursor in the same transaction."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Protocol

import structlog
from sqlalchemy import Connection

from newsd.alerts.routing import timing_of
from newsd.core.entry import Entry
from newsd.core.errors import StoreError
from newsd.pipeline.context import AppContext
from newsd.pipeline.dead_letter import describe_crash
from newsd.pipeline.repeats import store_items
from newsd.pipeline.triage import (
    Arrival,
    Triage,
    believable_time,
    load_rules,
    passes_filter,
    tickers_of,
    untriaged,
)
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.kind import Batch, Source
from newsd.store import calendar, items, measurements, sources, watchlist
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.tables.news import ItemState
from newsd.stories.identity import Fingerprints, fingerprints, is_same, item_id

log = structlog.get_logger()

HISTORY = timedelta(days=7)
# Each is read again at a start, in half a millisecond, while new items wait.
MOST_RECALLED = 20_000


@dataclass
class _Admitted:
    items: dict[str, StoredItem] = field(default_factory=dict)
    keys: list[tuple[str, str]] = field(default_factory=list)


class BatchSink(Protocol):
    async def accept(self, source: Source, batch: Batch) -> None: ...


class Ingester:
    def __init__(
        self,
        context: AppContext,
        store: Store,
        watchlist_cache: WatchlistCache,
        on_stored: Callable[[], None],
    ) -> None:
        self._context, self._store, self._watchlist_cache = context, store, watchlist_cache
        self._on_stored = on_stored
        self._triage: Triage | None = None
        # One batch at a time, so that two copies of an item cannot both look new.
        self._turn = asyncio.Lock()
        self.matched = 0

    async def get_ready(self) -> None:
        """Do now what the first item would otherwise wait for."""
        async with self._turn:
            await asyncio.to_thread(
                load_rules, self._watchlist_cache.relevance, self._context.now()
            )
            with suppress(StoreError):
                self._triage = self._triage or await self._recall()

    async def accept(self, source: Source, batch: Batch) -> None:
        if not batch.entries:
            await self._store.write(_save, source.name, batch, _Admitted())
        else:
            marks = await asyncio.to_thread(
                fingerprints, batch.entries, source.name, source.kind.name
            )
            async with self._turn:
                await self._admit(source, batch, marks)
        if batch.listings:
            await self._watchlist_cache.refresh()

    async def _admit(self, source: Source, batch: Batch, marks: Sequence[Fingerprints]) -> None:
        # Triage remembers what it admits. It is put back only once that is on disk too.
        triage, self._triage = self._triage or await self._recall(), None
        ids = [item_id(entry, source.name, source.kind.name) for entry in batch.entries]
        held = await self._store.read(_look_up, ids, marks)
        admitted = await asyncio.to_thread(self._sort, triage, source, batch, ids, marks, held)
        await self._store.write(_save, source.name, batch, admitted)
        self._triage = triage
        self.matched += sum(
            each.state is not ItemState.UNMATCHED for each in admitted.items.values()
        )
        self._on_stored()

    async def _recall(self) -> Triage:
        since = self._context.now() - HISTORY
        history = await self._store.read(items.polled_since, since, MOST_RECALLED)
        history = [each for each in history if each.state is not ItemState.SET_ASIDE]
        stories = self._context.settings.stories.enabled
        return await asyncio.to_thread(
            Triage, history, self._watchlist_cache.relevance, stories=stories
        )

    def _sort(
        self,
        triage: Triage,
        source: Source,
        batch: Batch,
        ids: Sequence[str],
        marks: Sequence[Fingerprints],
        held: Mapping[str, Sequence[StoredItem]],
    ) -> _Admitted:
        now, max_age_h = self._context.now(), self._context.settings.alerts.max_age_h
        relevance, admitted = self._watchlist_cache.relevance, _Admitted()
        found = zip(batch.entries, ids, marks, strict=True)
        # Oldest first, so that a story begins with its first report.
        for entry, id_, cues in sorted(
            found, key=lambda f: believable_time(f[0].published_at, now)
        ):
            if twin := _twin(entry, id_, cues, held):
                # Dropped before, but the watchlist or this source's tags may catch it now.
                was_dropped = twin.state is ItemState.UNMATCHED
                if not (
                    was_dropped and passes_filter(entry, tickers_of(entry, relevance.watchlist))
                ):
                    continue
                id_ = twin.item.id
            if id_ in admitted.items:
                continue
            published_at = believable_time(entry.published_at, now)
            arrival = Arrival(
                id=id_,
                entry=entry,
                source=source.name,
                source_kind=source.kind.name,
                seen_at=now,
                timing=timing_of(published_at, now, batch.read_before_at, max_age_h),
            )
            try:
                admitted.items[id_], _ = triage.admit(arrival, relevance)
            except Exception as error:
                # Or one entry would keep the rest of its feed out, at every poll.
                log.exception("Item set aside", item=id_)
                admitted.items[id_] = untriaged(
                    arrival, describe_crash(error, self._context), relevance
                )
            admitted.keys += [(mark, id_) for mark in cues.values()]
        return admitted


def _twin(
    entry: Entry, id_: str, cues: Fingerprints, held: Mapping[str, Sequence[StoredItem]]
) -> StoredItem | None:
    """The stored item that this entry is another sight of."""
    alike = (
        stored
        for cue, mark in cues.items()
        for stored in held.get(f"key:{mark}", ())
        if is_same(entry, cue, stored.item)
    )
    return held[id_][0] if id_ in held else next(alike, None)


def _look_up(
    connection: Connection, ids: Sequence[str], marks: Sequence[Fingerprints]
) -> dict[str, list[StoredItem]]:
    """Stored items by id and, for entries whose id is new, by fingerprint."""
    held = {id_: [stored] for id_, stored in items.by_id(connection, ids).items()}
    unknown = [cues for id_, cues in zip(ids, marks, strict=True) if id_ not in held]
    by_key = items.by_key(connection, [mark for cues in unknown for mark in cues.values()])
    return held | {f"key:{mark}": found for mark, found in by_key.items()}


def _save(connection: Connection, source: str, batch: Batch, admitted: _Admitted) -> None:
    store_items(connection, list(admitted.items.values()))
    items.remember_keys(connection, admitted.keys)
    if batch.events is not None:
        calendar.replace(connection, source, batch.events)
    if batch.listings:
        watchlist.replace_listings(connection, batch.listings)
    measurements.save(connection, batch.measurements)
    sources.move_cursors(connection, source, batch.cursors)
