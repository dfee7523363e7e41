"""Storing what a poll found: new items first, and the source's cursor in the same transaction."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

import structlog
from sqlalchemy import Connection

from newsd.agents.case import MAX_CASES, Case, CaseCache
from newsd.alerts.routing import timing_of
from newsd.core.entry import Entry
from newsd.core.errors import StoreUnavailableError
from newsd.core.failures import describe_error
from newsd.core.memory import release_freed_memory
from newsd.core.signal import Timing
from newsd.pipeline.context import AppContext
from newsd.pipeline.repeats import store_items
from newsd.pipeline.triage import (
    Arrival,
    Triage,
    believable_time,
    load_rules,
    passes_filter,
    tickers_of,
    topics_of,
    untriaged,
)
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.dates import may_be_old
from newsd.sources.kind import Batch, Source
from newsd.store import calendar, items, measurements, sources, watchlist
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from newsd.stories.identity import Fingerprints, fingerprints, followed_id, is_same, item_id
from newsd.stories.open_story import REMEMBERED

log = structlog.get_logger()

HISTORY = timedelta(days=7)
# Each takes half a millisecond to load at start-up, and new items wait meanwhile.
MAX_HISTORY_ITEMS = 15_000
_PART_ENTRIES, _PART_CHARS = 2000, 150_000


@dataclass
class _Admitted:
    """A batch after triage: all that one transaction writes."""

    source: str
    batch: Batch
    items: dict[str, StoredItem] = field(default_factory=dict)
    keys: list[tuple[str, str]] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)


class _Identified(NamedTuple):
    entry: Entry
    id: str
    fingerprints: Fingerprints
    follows: str | None


class _Known(NamedTuple):
    """The stored items that a batch's entries may be copies of."""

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
            self._triage = self._triage or await self._restore_triage()
        await asyncio.to_thread(release_freed_memory)

    async def accept(self, source: Source, batch: Batch) -> None:
        """Return once the batch is on disk. After an error or a cancellation, give it again."""
        if not batch.entries:
            await self._store.write(_save, _Admitted(source.name, batch))
        else:
            parts = await asyncio.to_thread(_in_parts, source, batch, self._context.now())
            for part, found in parts:
                async with self._lock:
                    await self._save_unsaved()
                    self._unsaved = await self._admit(source, part, found)
                    await self._save_unsaved()
        if batch.listings:
            await self._watchlist_cache.refresh()

    async def _admit(self, source: Source, batch: Batch, found: list[_Identified]) -> _Admitted:
        known = await self._store.read(_look_up, found)
        # Triage remembers what it admits, so one that is cut off part-way is thrown away.
        triage, self._triage = self._triage or await self._restore_triage(), None
        admitted = await asyncio.to_thread(self._triage_batch, triage, source, batch, found, known)
        self._triage = triage
        for case in admitted.cases:
            self._cases.put(case)
        return admitted

    async def _save_unsaved(self) -> None:
        """Write what triage has admitted. In an outage keep it, as triage is slow to restore."""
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

    async def _restore_triage(self) -> Triage:
        history = await self._store.read(_history, self._context.now())
        settings, relevance = self._context.settings, self._watchlist_cache.relevance
        return await asyncio.to_thread(
            Triage, history, relevance, stories=settings.stories.enabled, is_paid=bool(settings.llm)
        )

    def _triage_batch(
        self, triage: Triage, source: Source, batch: Batch, found: list[_Identified], known: _Known
    ) -> _Admitted:
        now, max_age_h = self._context.now(), self._context.settings.alerts.max_age_h
        relevance, admitted = self._watchlist_cache.relevance, _Admitted(source.name, batch)
        for identified in found:
            entry, id_ = identified.entry, identified.id
            if copy := _stored_copy(identified, known):
                # One that was dropped is tried again, as the watchlist may catch it now.
                if copy.state is not ItemState.UNMATCHED:
                    continue
                tickers = tickers_of(entry, relevance.watchlist)
                if not (passes_filter(entry, tickers) or topics_of(entry, relevance)):
                    continue
                id_ = copy.item.id
            if id_ in admitted.items:
                continue
            published_at = believable_time(entry.published_at, now)
            timing = timing_of(published_at, now, batch.read_before_at, max_age_h)
            if max_age_h and may_be_old(entry, now, is_first_read=not batch.read_before_at):
                timing = Timing.OLD
            earlier = known.by_id.get(identified.follows or "")
            story_id = earlier.item.story_id if earlier else None
            arrival = Arrival(id_, entry, source.name, source.kind.name, now, timing, story_id)
            try:
                admitted.items[id_], case = triage.admit(arrival, relevance)
                admitted.cases += [case] if case and len(admitted.cases) < MAX_CASES else []
            except Exception as error:
                # Set it aside, or one entry would keep the rest of its feed out at every poll.
                log.exception("Item set aside", item=id_)
                why = describe_error(error, self._context.redact)
                admitted.items[id_] = untriaged(arrival, why, relevance)
            admitted.keys += [(key, id_) for key in identified.fingerprints.values()]
        return admitted


def _history(connection: Connection, now: datetime) -> list[StoredItem]:
    """What triage starts from: the last week's items, and the older ones that alerted."""
    recent = items.polled_since(connection, now - HISTORY, MAX_HISTORY_ITEMS)
    begins = recent[0].item.published_at if recent else now
    alerts = items.of_alerts_between(connection, now - REMEMBERED, begins)
    return [each for each in (*alerts, *recent) if each.state is not ItemState.SET_ASIDE]


def _in_parts(source: Source, batch: Batch, now: datetime) -> list[tuple[Batch, list[_Identified]]]:
    """Split a huge batch, so that other sources need not wait. The last part has the cursor."""
    parts: list[list[_Identified]] = [[]]
    chars = 0
    # Oldest first, so that a story begins with its first report.
    for each in sorted(
        _identify(source, batch), key=lambda f: believable_time(f.entry.published_at, now)
    ):
        if len(parts[-1]) >= _PART_ENTRIES or chars >= _PART_CHARS:
            parts.append([])
            chars = 0
        parts[-1].append(each)
        chars += len(each.entry.title) + len(each.entry.summary)
    unfinished = Batch(read_before_at=batch.read_before_at)
    return [(batch if found is parts[-1] else unfinished, found) for found in parts]


def _identify(source: Source, batch: Batch) -> list[_Identified]:
    name, kind = source.name, source.kind.name
    pairs = zip(batch.entries, fingerprints(batch.entries, name, kind), strict=True)
    return [
        _Identified(entry, item_id(entry, name, kind), keys, followed_id(entry, kind))
        for entry, keys in pairs
    ]


def _stored_copy(identified: _Identified, known: _Known) -> StoredItem | None:
    """The stored item that is the same as this entry, if there is one."""
    alike = (
        stored
        for cue, key in identified.fingerprints.items()
        for stored in known.by_fingerprint.get(key, ())
        if is_same(identified.entry, cue, stored.item)
    )
    return known.by_id.get(identified.id) or next(alike, None)


def _look_up(connection: Connection, found: Sequence[_Identified]) -> _Known:
    """Fingerprints are looked up only for entries whose id is new."""
    by_id = items.by_id(
        connection, [id_ for each in found for id_ in (each.id, each.follows) if id_]
    )
    keys = [key for each in found if each.id not in by_id for key in each.fingerprints.values()]
    return _Known(by_id, items.by_key(connection, keys))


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
