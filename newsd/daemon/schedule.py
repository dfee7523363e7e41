"""When each source is polled. The only module that imports APScheduler."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

import structlog
from apscheduler.schedulers.asyncio import AsyncIOScheduler

from newsd.core.clock import system_clock
from newsd.core.errors import StoreError
from newsd.core.source_state import SourceState
from newsd.daemon.jobs.retention import apply_retention
from newsd.daemon.source_log import SourceLog
from newsd.pipeline.context import AppContext
from newsd.pipeline.poll import Poller
from newsd.sources.health import first_poll_at, health_of
from newsd.sources.kind import Source
from newsd.store import sources
from newsd.store.engine.writer import Store

log = structlog.get_logger()

_PAUSE_CHECK_S = 1
_REMINDER_CHECK_S = 15
_TIDY_S = 3600


class Schedule:
    def __init__(self, context: AppContext, store: Store, poller: Poller) -> None:
        self._context, self._store, self._poller = context, store, poller
        # A run that is late, after load or sleep, happens once rather than being dropped.
        defaults = {"coalesce": True, "misfire_grace_time": None, "max_instances": 1}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)
        self._active: set[str] = set()
        self._running: set[asyncio.Task[object]] = set()
        self._source_log = SourceLog()

    async def start(self) -> None:
        self._scheduler.start()
        await self._follow_pauses()
        self._every(_PAUSE_CHECK_S, "pauses", self._follow_pauses)
        self._every(_REMINDER_CHECK_S, "reminders", self._remind)
        self._every(_TIDY_S, "tidy", self._tidy)

    async def stop(self) -> None:
        """A poll cut short loses nothing: its cursor has not moved."""
        self._scheduler.pause()
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        self._scheduler.shutdown(wait=False)

    def bring_forward(self, by: timedelta) -> None:
        """After the clock was set back, so that no wait grows longer."""
        for job in self._scheduler.get_jobs():
            job.modify(next_run_time=job.next_run_time - by)

    async def _follow_pauses(self) -> None:
        states = await self._store.read(sources.states)
        for source in self._context.sources:
            state = states.get(source.name)
            if source.is_active(state) and source.name not in self._active:
                self._activate(source, state)
            elif not source.is_active(state) and source.name in self._active:
                self._active.remove(source.name)
                self._source_log.forget(source.name)
                self._scheduler.remove_job(_job_id(source))

    def _activate(self, source: Source, state: SourceState | None) -> None:
        now = self._context.now()
        first_at = first_poll_at(source, state, now)
        self._active.add(source.name)
        if first_at <= now:
            self._source_log.expect(source.name)
        self._every(source.every_s, _job_id(source), lambda: self._poll(source), first_at)

    async def _poll(self, source: Source) -> None:
        before = (await self._store.read(sources.states)).get(source.name)
        state = await self._poller.poll(source, before)
        if source.name not in self._active:
            return
        if state.retry_at:
            self._scheduler.modify_job(_job_id(source), next_run_time=self._real(state.retry_at))
        self._source_log.report(state, health_of(source, state, self._context.now()))

    async def _remind(self) -> None:
        for source in self._context.sources:
            if source.name in self._active:
                await self._poller.remind(source)

    async def _tidy(self) -> None:
        await apply_retention(self._store, self._context.settings.retention, self._context.now())

    def _every(
        self,
        seconds: float,
        job_id: str,
        work: Callable[[], Awaitable[None]],
        first_at: datetime | None = None,
    ) -> None:
        self._scheduler.add_job(
            self._run,
            "interval",
            args=[work],
            id=job_id,
            seconds=seconds,
            next_run_time=self._real(first_at or self._context.now()),
        )

    async def _run(self, work: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._running.add(task)
        try:
            await work()
        except StoreError as error:
            log.error("Cannot use the database", error=str(error))
        except asyncio.CancelledError:
            pass  # by `stop`; APScheduler would log it as a crash
        finally:
            self._running.discard(task)

    def _real(self, moment: datetime) -> datetime:
        """The scheduler runs on the system clock, even when `NEWSD_CLOCK` has moved ours."""
        return system_clock() + (moment - self._context.now())


def _job_id(source: Source) -> str:
    return f"poll:{source.name}"
