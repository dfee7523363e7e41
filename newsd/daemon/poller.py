"""Polling one source, and recording how it went."""

from collections import defaultdict
from datetime import timedelta

import structlog

from newsd.core.errors import FetchError, StoreError
from newsd.core.source_state import SourceState
from newsd.daemon.intake import Intake
from newsd.daemon.setup import Setup
from newsd.daemon.triage import believable_time
from newsd.daemon.watching import Watching
from newsd.net.client import HttpClient
from newsd.net.limiter import RateLimiter
from newsd.sources.econ_calendar import ECON_CALENDAR, CalendarOptions, reminders
from newsd.sources.health import PollOutcome, after_poll
from newsd.sources.kind import Batch, Source
from newsd.sources.poll import Limiters, Poll
from newsd.store import calendar, sources
from newsd.store.writer import Store

log = structlog.get_logger()


class Poller:
    def __init__(
        self, setup: Setup, store: Store, http: HttpClient, watching: Watching, intake: Intake
    ) -> None:
        self._setup, self._store, self._http = setup, store, http
        self._watching, self._intake = watching, intake
        self._limiters: Limiters = defaultdict(RateLimiter)
        self._polled: set[str] = set()

    async def poll(self, source: Source, state: SourceState | None) -> SourceState:
        """Whatever the source does, only a `StoreError` comes out of here."""
        state = state or SourceState(name=source.name)
        outcome = PollOutcome(started_at=self._setup.now())
        await self._watching.refresh()
        poll = Poll(
            source=source,
            watchlist=self._watching.watchlist,
            watchlist_version=self._watching.version,
            http=self._http,
            now=self._setup.now,
            cursors=await self._store.read(sources.cursors, source.name),
            calendar=await self._store.read(calendar.around, outcome.started_at),
            last_ok_at=state.last_ok_at,
            first=source.name not in self._polled,
            limiters=self._limiters,
        )
        self._polled.add(source.name)
        try:
            async for batch in source.kind.poll(poll):
                await self._intake.accept(source, batch)
                self._note(batch, outcome)
        except FetchError as error:
            outcome.error = error
        except StoreError:
            raise
        except Exception as error:
            log.exception("A source crashed", source=source.name)
            outcome.error = FetchError(f"newsd could not read it ({type(error).__name__})")
        state = after_poll(state, source, outcome, self._setup.now())
        if state.last_error:
            state = state.model_copy(update={"last_error": self._setup.redact(state.last_error)})
        await self._store.write(sources.save_health, state)
        await self.remind(source)
        return state

    async def remind(self, source: Source) -> None:
        """Turn this source's calendar events that are nearly due into items."""
        if source.kind is not ECON_CALENDAR:
            return
        now, options = self._setup.now(), source.options_as(CalendarOptions)
        horizon = now + timedelta(minutes=options.remind_before_min)
        events = await self._store.read(calendar.between, now, horizon, source.name)
        if entries := reminders(events, options, now):
            await self._intake.accept(source, Batch(entries=entries))

    def _note(self, batch: Batch, outcome: PollOutcome) -> None:
        now = self._setup.now()
        claimed = (entry.published_at for entry in batch.entries)
        times = [time for time in claimed if time and believable_time(time, now) == time]
        outcome.newest_item_at = max(filter(None, [outcome.newest_item_at, *times]), default=None)
        outcome.problem = batch.problem or outcome.problem
