"""Storing what a poll found: new items first, and the source's cursor in the same transaction."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple, Protocol

import structlog
from sqlalchemy import Connection

from newsd.agents.case import Case
from newsd.alerts.routing import timing_of
from newsd.core.entry import Entry
from newsd.core.errors import StoreUnavailableError
from newsd.core.failures import describe_error
from newsd.pipeline.case_cache import MAX_CASES, CaseCache
from newsd.pipeline.context import AppContext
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
    """A batch after triage: all that one transaction writes."""

    source: str
    batch: Batch
    items: dict[str, StoredItem] = field(default_factory=dict)
    keys: list[tuple[str, str]] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)


class _Known(NamedTuple):
    """The stored items that a batch's entries may be another sight of."""

    by_id: Mapping[str, StoredItem]
    by_fingerprint: Mapping[str, Sequence[StoredItem]]


class BatchSink(Protocol):
    async def accept(self, source: Source, batch: Batch) -> None: ...


class Ingester:
    """Drops the entries that were seen before, puts the rest through triage, and stores them."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        watchlist_cache: WatchlistCache,
        cases: CaseCache,
        on_stored: Callable[[int], None],
    ) -> None:
        """`on_stored` is told how many of a batch's new items passed the filter."""
        self._context, self._store, self._watchlist_cache = context, store, watchlist_cache
        self._cases, self._on_stored = cases, on_stored
        self._triage: Triage | None = None
        self._unsaved: _Admitted | None = None
        # One batch at a time, so that two copies of an item cannot both look new.
        self._lock = asyncio.Lock()

    async def warm_up(self) -> None:
        """Load the rules and recent stories, which the first item would otherwise wait for."""
        async with self._lock:
            relevance = self._watchlist_cache.relevance
            await asyncio.to_thread(load_rules, relevance, self._context.now())
            self._triage = self._triage or await self._recall()

    async def accept(self, source: Source, batch: Batch) -> None:
        """Return once the batch is on disk. After an error or a cancellation, give it again."""
        if not batch.entries:
            await self._store.write(_save, _Admitted(source.name, batch))
        else:
            marks = await asyncio.to_thread(
                fingerprints, batch.entries, source.name, source.kind.name
            )
            async with self._lock:
                await self._save_unsaved()
                self._unsaved = await self._admit(source, batch, marks)
                await self._save_unsaved()
        if batch.listings:
            await self._watchlist_cache.refresh()

    async def _admit(
        self, source: Source, batch: Batch, marks: Sequence[Fingerprints]
    ) -> _Admitted:
        ids = [item_id(entry, source.name, source.kind.name) for entry in batch.entries]
        known = await self._store.read(_look_up, ids, marks)
        # Triage remembers what it admits, so one that is cut off part-way is thrown away.
        triage, self._triage = self._triage or await self._recall(), None
        admitted = await asyncio.to_thread(self._sort, triage, source, batch, ids, marks, known)
        self._triage = triage
        for case in admitted.cases:
            self._cases.put(case)
        return admitted

    async def _save_unsaved(self) -> None:
        """Write what triage has admitted. Through an outage it is kept, to spare a recall."""
        if (admitted := self._unsaved) is None:
            return
        try:
            await self._store.write(_save, admitted)
        except StoreUnavailableError:
            raise
        except Exception:
            self._triage = self._unsaved = None
            raise
        self._unsaved = None
        self._on_stored(sum(i.state is not ItemState.UNMATCHED for i in admitted.items.values()))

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
        known: _Known,
    ) -> _Admitted:
        now, max_age_h = self._context.now(), self._context.settings.alerts.max_age_h
        relevance, admitted = self._watchlist_cache.relevance, _Admitted(source.name, batch)
        found = zip(batch.entries, ids, marks, strict=True)
        # Oldest first, so that a story begins with its first report.
        for entry, id_, cues in sorted(
            found, key=lambda f: believable_time(f[0].published_at, now)
        ):
            if twin := _twin(entry, id_, cues, known):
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
                admitted.items[id_], case = triage.admit(arrival, relevance)
                admitted.cases += [case] if case and len(admitted.cases) < MAX_CASES else []
            except Exception as error:
                # Set it aside, or one entry would keep the rest of its feed out at every poll.
                log.exception("Item set aside", item=id_)
                admitted.items[id_] = untriaged(
                    arrival, describe_error(error, self._context.redact), relevance
                )
            admitted.keys += [(mark, id_) for mark in cues.values()]
        return admitted


def _twin(entry: Entry, id_: str, cues: Fingerprints, known: _Known) -> StoredItem | None:
    """The stored item that this entry is another sight of."""
    alike = (
        stored
        for cue, mark in cues.items()
        for stored in known.by_fingerprint.get(mark, ())
        if is_same(entry, cue, stored.item)
    )
    return known.by_id.get(id_) or next(alike, None)


def _look_up(connection: Connection, ids: Sequence[str], marks: Sequence[Fingerprints]) -> _Known:
    """Fingerprints are looked up only for entries whose id is new."""
    by_id = items.by_id(connection, ids)
    unknown = [cues for id_, cues in zip(ids, marks, strict=True) if id_ not in by_id]
    return _Known(by_id, items.by_key(connection, [m for cues in unknown for m in cues.values()]))


def _save(connection: Connection, admitted: _Admitted) -> None:
    source, batch = admitted.source, admitted.batch
    store_items(connection, list(admitted.items.values()))
    items.remember_keys(connection, admitted.keys)
    if batch.events is not None:
        calendar.replace(connection, source, batch.events)
    if batch.listings:
        watchlist.replace_listings(connection, batch.listings)
    measurements.save(connection, batch.measurements)
    sources.move_cursors(connection, source, batch.cursors)
