"""Polling one source, and recording how it went."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from functools import partial

import structlog

from newsd.core.entry import Entry
from newsd.core.errors import FetchError, StoreError
from newsd.core.source_state import SourceState
from newsd.net.client import HttpClient
from newsd.net.limiter import RateLimiter
from newsd.pipeline.context import AppContext
from newsd.pipeline.ingest import Ingester
from newsd.pipeline.triage import believable_time
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.econ_calendar import ECON_CALENDAR, CalendarOptions, reminders
from newsd.sources.health import PollOutcome, after_poll, shared_block
from newsd.sources.kind import Batch, Source
from newsd.sources.poll import Limiters, Poll
from newsd.store import calendar, items, sources
from newsd.store.engine.writer import Store
from newsd.stories.identity import item_id

log = structlog.get_logger()

_CHECK_IN_S = 1


class Poller:
    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        watchlist_cache: WatchlistCache,
        ingester: Ingester,
    ) -> None:
        self._context, self._store, self._http = context, store, http
        self._watchlist_cache, self._ingester = watchlist_cache, ingester
        self.limiters: Limiters = defaultdict(RateLimiter)
        self._polled: set[str] = set()

    async def poll(self, source: Source, state: SourceState | None) -> SourceState:
        """Whatever the source does, only a `StoreError` comes out of here."""
        state = state or SourceState(name=source.name)
        outcome = PollOutcome(started_at=self._context.now())
        try:
            await self._respect_shared_block(source)
            for step in filter(None, (source.kind.prepare, source.kind.poll)):
                await self._follow(
                    step(await self._poll_for(source, state)), source, state, outcome
                )
        except FetchError as error:
            outcome.error = error
        except StoreError:
            raise
        except Exception as error:
            log.exception("A source crashed", source=source.name)
            outcome.error = FetchError(f"newsd could not read it ({type(error).__name__})")
        self._polled.add(source.name)
        state = await self._record(source, state, outcome)
        await self.remind(source)
        return state

    async def remind(self, source: Source) -> None:
        """Turn this source's calendar events that are nearly due into items."""
        if source.kind is not ECON_CALENDAR:
            return
        now, options = self._context.now(), source.options_as(CalendarOptions)
        horizon = now + timedelta(minutes=options.remind_before_min)
        events = await self._store.read(calendar.between, now, horizon, source.name)
        if entries := reminders(events, options, now):
            await self._ingester.accept(source, Batch(entries=entries))

    async def _respect_shared_block(self, source: Source) -> None:
        if source.kind.blocked_together:
            states = await self._store.read(sources.states)
            if block := shared_block(source, self._context.sources, states, self._context.now()):
                raise block

    async def _poll_for(self, source: Source, state: SourceState) -> Poll:
        await self._watchlist_cache.refresh()
        return Poll(
            source=source,
            watchlist=self._watchlist_cache.watchlist,
            watchlist_version=self._watchlist_cache.version,
            http=self._http,
            now=self._context.now,
            cursors=await self._store.read(sources.cursors, source.name),
            calendar=await self._store.read(calendar.around, self._context.now()),
            last_ok_at=state.last_ok_at,
            first=source.name not in self._polled,
            limiters=self.limiters,
            stored=partial(self._stored, source),
        )

    async def _stored(self, source: Source, entries: Sequence[Entry]) -> list[Entry]:
        ids = [item_id(entry, source.name, source.kind.name) for entry in entries]
        held = await self._store.read(items.by_id, ids)
        return [entry for entry, id_ in zip(entries, ids, strict=True) if id_ in held]

    async def _follow(
        self,
        batches: AsyncIterator[Batch],
        source: Source,
        state: SourceState,
        outcome: PollOutcome,
    ) -> None:
        """A round of many tickers lasts minutes, so it reports as it goes and heeds a pause."""
        checked_at = time.monotonic()
        async for batch in batches:
            await self._ingester.accept(source, batch)
            self._note(batch, outcome)
            if time.monotonic() - checked_at >= _CHECK_IN_S:
                checked_at = time.monotonic()
                if outcome.newest_item_at:
                    await self._record(source, state, outcome)
                if source.is_paused((await self._store.read(sources.states)).get(source.name)):
                    return

    async def _record(
        self, source: Source, state: SourceState, outcome: PollOutcome
    ) -> SourceState:
        state = after_poll(state, source, outcome, self._context.now())
        if state.last_error:
            state = state.model_copy(update={"last_error": self._context.redact(state.last_error)})
        await self._store.write(sources.save_health, state)
        return state

    def _note(self, batch: Batch, outcome: PollOutcome) -> None:
        now = self._context.now()
        claimed = (batch.newest_at, *(entry.published_at for entry in batch.entries))
        times = [at for at in claimed if at and believable_time(at, now) == at]
        outcome.newest_item_at = max(filter(None, [outcome.newest_item_at, *times]), default=None)
        outcome.problem = batch.problem or outcome.problem
