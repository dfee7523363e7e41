"""Polling one source, and recording how it went."""

import asyncio
import json
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

import structlog

from newsd.core.clock import describe_duration
from newsd.core.entry import CalendarEvent, Entry
from newsd.core.errors import FetchError, StoreError, is_database_fault
from newsd.core.source_state import SourceState
from newsd.market.earnings import reporting_now
from newsd.net.client import HttpClient
from newsd.net.limiter import RateLimiter
from newsd.pipeline.context import AppContext
from newsd.pipeline.ingest import BatchSink
from newsd.pipeline.triage import believable_time
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.econ_calendar import ECON_CALENDAR, CalendarOptions, reminders
from newsd.sources.health import PollOutcome, after_poll, shared_block
from newsd.sources.kind import Batch, Source
from newsd.sources.poll import Limiters, Poll, concerns_every_ticker, due_early
from newsd.store import calendar, items, sources
from newsd.store.engine.writer import Store
from newsd.stories.identity import item_id

log = structlog.get_logger()

# Beyond its interval and time-out, how long a poll may go without a batch before it is given up.
HUNG_AFTER_S = 900
_CHECK_IN_S = 1


class Poller:
    """Runs polls and hands their batches to a sink.

    It remembers what it last read from the database, so that polling goes on through an outage.
    """

    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        watchlist_cache: WatchlistCache,
        sink: BatchSink,
    ) -> None:
        self._context, self._store, self._http = context, store, http
        self._watchlist_cache, self._sink = watchlist_cache, sink
        self._states: dict[str, SourceState] = {}
        self._cursors: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
        self._calendar: Sequence[CalendarEvent] = ()
        self._polled: set[str] = set()
        self.limiters: Limiters = defaultdict(RateLimiter)
        self.steps = 0
        """Rises with each batch, and at the end of each poll."""

    @property
    def sources(self) -> Sequence[Source]:
        """The config's, and the searches of the topics as they now stand."""
        return self._watchlist_cache.sources

    async def load(self) -> None:
        """Read the sources' states and cursors. Call it first, and again if another has polled."""
        self._states = await self._store.read(sources.states)
        for source in self.sources:
            self._cursors[source.name] = await self._store.read(sources.cursors, source.name)

    async def states(self) -> dict[str, SourceState]:
        """As stored or, while the database is down, as last known."""
        with suppress(StoreError):
            self._states = await self._store.unless_blocked(self._store.read(sources.states))
        return self._states

    async def poll(self, source: Source) -> SourceState:
        """Whatever the source does, only a `StoreError` from the sink comes out of here."""
        state = (await self.states()).get(source.name) or SourceState(name=source.name)
        outcome = PollOutcome(started_at=self._context.now())
        try:
            self._respect_shared_block(source)
            for step in filter(None, (source.kind.prepare, source.kind.poll)):
                batches = step(await self._new_poll(source, state))
                await self._read_batches(batches, source, state, outcome)
        except FetchError as error:
            outcome.error = error
        except Exception as error:
            if is_database_fault(error):
                raise
            log.exception("A source crashed", source=source.name)
            outcome.error = FetchError(f"newsd could not read it ({type(error).__name__})")
        self._polled.add(source.name)
        self.steps += 1
        state = await self._record(source, state, outcome)
        await self.remind(source)
        return state

    async def poll_early(self, source: Source, tickers: Sequence[str]) -> SourceState | None:
        """Read these tickers' own feeds if they are due, beside the source's usual round.

        Only a refusal is recorded, and its state returned. The round reports any other fault.
        """
        state, now = self._states.get(source.name), self._context.now()
        every_s = self._context.settings.earnings.poll_every_s
        asked = list(filter(source.asks_about, tickers))
        due = due_early(source, asked, self._cursors[source.name], every_s, now)
        if not due or state is None or state.failures:
            return None
        try:
            self._respect_shared_block(source)
            batches = source.kind.poll(replace(await self._new_poll(source, state), only=due))
            while batch := await self._next_batch(batches, source):
                await self._pass_on(source, batch)
        except FetchError as error:
            if concerns_every_ticker(error):
                return await self._record(source, state, PollOutcome(now, error))
        return None

    async def reporting_now(self) -> list[str]:
        return await self._store.read(reporting_now, self._context.now())

    async def remind(self, source: Source) -> None:
        """Turn this source's calendar events that are nearly due into items."""
        if source.kind is not ECON_CALENDAR:
            return
        now, options = self._context.now(), source.options_as(CalendarOptions)
        horizon = now + timedelta(minutes=options.remind_before_min)
        events = await self._store.read(calendar.between, now, horizon, source.name)
        if entries := reminders(events, options, now):
            await self._sink.accept(source, Batch(entries=entries))

    def _respect_shared_block(self, source: Source) -> None:
        everyone, now = self.sources, self._context.now()
        if source.kind.blocked_together and (
            block := shared_block(source, everyone, self._states, now)
        ):
            raise block

    async def _new_poll(self, source: Source, state: SourceState) -> Poll:
        store, now = self._store, self._context.now()
        with suppress(StoreError):
            await store.unless_blocked(self._watchlist_cache.refresh())
            self._calendar = await store.unless_blocked(store.read(calendar.around, now))
        return Poll(
            source=source,
            watchlist=self._watchlist_cache.watchlist,
            watchlist_version=self._watchlist_cache.version,
            http=self._http,
            now=self._context.now,
            cursors=_as_stored(self._cursors[source.name]),
            calendar=self._calendar,
            last_ok_at=state.last_ok_at,
            first=source.name not in self._polled,
            limiters=self.limiters,
            stored=partial(self._already_stored, source),
        )

    async def _already_stored(self, source: Source, entries: Sequence[Entry]) -> list[Entry]:
        ids = [item_id(entry, source.name, source.kind.name) for entry in entries]
        with suppress(StoreError):
            known = await self._store.unless_blocked(self._store.read(items.by_id, ids))
            return [entry for entry, id_ in zip(entries, ids, strict=True) if id_ in known]
        return []

    async def _read_batches(
        self,
        batches: AsyncIterator[Batch],
        source: Source,
        state: SourceState,
        outcome: PollOutcome,
    ) -> None:
        """Pass each batch on. A long round also records its progress, and stops for a pause."""
        checked_at = time.monotonic()
        while batch := await self._next_batch(batches, source):
            await self._pass_on(source, batch)
            self.steps += 1
            self._add_to_outcome(batch, outcome)
            if time.monotonic() - checked_at >= _CHECK_IN_S:
                checked_at = time.monotonic()
                if outcome.newest_item_at:
                    await self._record(source, state, outcome)
                if source.is_paused((await self.states()).get(source.name)):
                    return

    async def _pass_on(self, source: Source, batch: Batch) -> None:
        await self._sink.accept(source, batch)
        self._cursors[source.name] |= _as_stored(dict(batch.cursors))

    async def _next_batch(self, batches: AsyncIterator[Batch], source: Source) -> Batch | None:
        limit_s = source.every_s + source.timeout_s + HUNG_AFTER_S
        try:
            async with asyncio.timeout(limit_s):
                batch = await anext(batches, None)
        except TimeoutError:
            raise FetchError(f"its poll hung for {describe_duration(limit_s)}") from None
        # A private feed may repeat the token of its address in its links and text.
        mask = self._context.redact.in_news
        if batch and batch.entries and mask(source.url) != source.url:
            return await asyncio.to_thread(_masked, batch, mask)
        return batch

    async def _record(
        self, source: Source, state: SourceState, outcome: PollOutcome
    ) -> SourceState:
        state = after_poll(state, source, outcome, self._context.now())
        if state.last_error:
            state = state.model_copy(update={"last_error": self._context.redact(state.last_error)})
        self._states[source.name] = state
        with suppress(StoreError):
            await self._store.unless_blocked(self._store.write(sources.save_health, state))
        return state

    def _add_to_outcome(self, batch: Batch, outcome: PollOutcome) -> None:
        """Entries with no believable date count as new, so that their feed is not called empty."""
        now = self._context.now()
        claimed = (batch.newest_at, *(entry.published_at for entry in batch.entries))
        times = [at for at in claimed if at and believable_time(at, now) == at]
        if batch.entries and not times:
            times = [now]
        outcome.newest_item_at = max(filter(None, [outcome.newest_item_at, *times]), default=None)
        outcome.problem = batch.problem or _unread_dates(batch) or outcome.problem


def _unread_dates(batch: Batch) -> str | None:
    """A warning if no date in the batch can be read, as its news may then never be sent."""
    if any(each.published_at for each in batch.entries):
        return None
    written = (each.written_date for each in batch.entries if re.search("[1-9]", each.written_date))
    example = next(written, None)
    return example and f"its dates cannot be read, such as {example!r}, so not all its news is sent"


def _masked(batch: Batch, mask: Callable[[str], str]) -> Batch:
    entries = [
        replace(
            entry,
            title=mask(entry.title),
            summary=mask(entry.summary),
            url=entry.url and mask(entry.url),
            publisher=entry.publisher and mask(entry.publisher),
        )
        for entry in batch.entries
    ]
    return replace(batch, entries=entries)


def _as_stored(cursors: dict[str, Any]) -> dict[str, Any]:
    """A copy, with the types that a source would get back from the database."""
    return dict(json.loads(json.dumps(cursors)))
