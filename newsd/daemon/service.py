"""The daemon's parts, put together, started and stopped in order."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import structlog

from newsd.alerts.delivery.factory import workers_for
from newsd.core.clock import describe_duration
from newsd.core.errors import NewsdError, StoreError
from newsd.core.market import load_calendar_in_child
from newsd.core.signal import Signal, Timing
from newsd.core.source_state import SourceFault, SourceState
from newsd.daemon.controls import Controls
from newsd.daemon.jobs.brief import BriefJob
from newsd.daemon.jobs.clock import steps_back
from newsd.daemon.jobs.facts import FactsJob
from newsd.daemon.jobs.retention import apply_retention
from newsd.daemon.monitor import HealthMonitor
from newsd.daemon.schedule import Schedule
from newsd.daemon.signal_handling import on_stop_signal
from newsd.daemon.source_log import SourceLog
from newsd.daemon.systemd import stay_up
from newsd.learning.price_job import PriceJob
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import Dispatcher, InboxRunner, items_at_once
from newsd.pipeline.ingest import Ingester
from newsd.pipeline.poll import Poller
from newsd.pipeline.process import Pipeline
from newsd.pipeline.score import Scorer, open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.health import health_of
from newsd.sources.kind import Source
from newsd.store import inbox, outbox, sources
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredQuota

log = structlog.get_logger()

# The unit's TimeoutStopSec must exceed their sum. What is cut off resumes at the next start.
DRAIN_ITEMS_S = 10
DRAIN_ALERTS_S = 5

SignalListener = Callable[[Signal], None]


@dataclass
class RunStats:
    """What this process has done so far."""

    sources_polled: int = 0
    sources_failed: int = 0
    new_items: int = 0
    signals: Counter[str] = field(default_factory=Counter)
    too_old_to_send: int = 0
    delivered: int = 0

    @property
    def every_source_failed(self) -> bool:
        return 0 < self.sources_polled == self.sources_failed


class Service:
    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        scorer: Scorer,
        listener: SignalListener,
        dispatcher: InboxRunner | None = None,
    ) -> None:
        """With a `dispatcher`, items are scored wherever it sends them, and not here."""
        self._context, self._store = context, store
        self._watchlist_cache = WatchlistCache(store, context)
        pipeline = Pipeline(context, store, self._watchlist_cache, scorer)
        width = items_at_once(context.settings)
        self._dispatcher = dispatcher or Dispatcher(
            store, pipeline, context.now, width, self._announce
        )
        self._ingester = Ingester(context, store, self._watchlist_cache, self._dispatcher.wake)
        self._poller = Poller(context, store, http, self._watchlist_cache, self._ingester)
        self._delivery_workers = workers_for(context.settings, store, http, context.now)
        self._monitor = HealthMonitor(context, store, http)
        self._facts = FactsJob(context, store, http, self._poller.limiters)
        self._briefs = BriefJob(context, store)
        self._prices = PriceJob(
            context.settings.prices,
            store,
            http,
            context.now,
            lambda: self._watchlist_cache.watchlist.tickers,
        )
        self._stop_requested = asyncio.Event()
        self._stats = RunStats()
        self.controls = Controls(context, store, self._watchlist_cache, self._ingester, [listener])

    @property
    def stats(self) -> RunStats:
        self._stats.new_items = self._ingester.matched
        self._stats.delivered = sum(worker.sent for worker in self._delivery_workers)
        return self._stats

    def request_stop(self) -> None:
        self._stop_requested.set()

    def wake_delivery(self) -> None:
        for worker in self._delivery_workers:
            worker.wake()

    async def run_forever(self) -> None:
        await self._run_until(lambda: stay_up(self._store, self._stop_requested))

    async def run_as_owner(self) -> None:
        """Inside a worker, which speaks to systemd itself."""
        await self._run_until(self._stop_requested.wait)

    async def _run_until(self, stopped: Callable[[], Awaitable[object]]) -> None:
        schedule = Schedule(self._context, self._store, self._poller)
        async with self._working(once=False) as tasks:
            readying = tasks.create_task(self._ingester.get_ready())
            await schedule.start()
            timekeeping = tasks.create_task(self._follow_clock(schedule))
            pricing = tasks.create_task(self._prices.run_forever())
            filing = tasks.create_task(self._facts.run_forever())
            briefing = tasks.create_task(self._briefs.run_forever())
            monitor = tasks.create_task(self._monitor.run_forever())
            log.info("Watching", tickers=len(self._watchlist_cache.watchlist.tickers))
            try:
                await stopped()
            finally:
                readying.cancel()
                timekeeping.cancel()
                monitor.cancel()
                pricing.cancel()
                filing.cancel()
                briefing.cancel()
                await schedule.stop()

    async def run_once(self) -> None:
        """Finish what was left, poll each source, analyse, and try each waiting alert."""
        await apply_retention(self._store, self._context.settings.retention, self._context.now())
        async with self._working(once=True):
            await self._unless_stopped(self._poll_each_once())
        await self._unless_stopped(self._monitor.beat())
        if "prices" in self._context.settings.model_fields_set:
            await self._unless_stopped(self._prices.run_round())
        if "facts" in self._context.settings.model_fields_set:
            await self._unless_stopped(self._facts.run_round())

    @asynccontextmanager
    async def _working(self, *, once: bool) -> AsyncIterator[asyncio.TaskGroup]:
        """Inside, items are scored and alerts sent. If either of those dies, so does the daemon."""
        await self._watchlist_cache.refresh()
        await asyncio.to_thread(load_calendar_in_child, self._context.now().year)
        await self._make_all_due()
        try:
            async with asyncio.TaskGroup() as tasks:
                scoring = tasks.create_task(self._dispatcher.run())
                sending = [
                    tasks.create_task(each.run(once_each=once)) for each in self._delivery_workers
                ]
                yield tasks
                self._dispatcher.stop_when_empty() if once else self._dispatcher.stop()
                await self._drain([scoring], DRAIN_ITEMS_S, self._dispatcher.stop)
                if once:
                    await self._monitor.check()
                    await self._unless_stopped(self._briefs.run_round())
                for worker in self._delivery_workers:
                    worker.stop()
                await self._drain(sending, DRAIN_ALERTS_S)
        except* NewsdError as failures:
            raise _first(failures) from None

    async def _drain(
        self,
        tasks: list[asyncio.Task[None]],
        deadline_s: float,
        hurry: Callable[[], None] = lambda: None,
    ) -> None:
        """Wait for the tasks: without limit, until a stop is requested, then to the deadline."""
        if tasks:
            await self._unless_stopped(asyncio.wait(tasks))
            hurry()
            for late in (await asyncio.wait(tasks, timeout=deadline_s))[1]:
                late.cancel()

    async def _unless_stopped(self, work: Coroutine[Any, Any, object]) -> None:
        working = asyncio.create_task(work)
        stopping = asyncio.create_task(self._stop_requested.wait())
        try:
            await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stopping.cancel()
            working.cancel()
        await asyncio.wait([working])
        if not working.cancelled():
            working.result()

    async def _poll_each_once(self) -> None:
        states = await self._store.read(sources.states)
        source_log = SourceLog(keeps_trying=False)

        async def poll(source: Source, state: SourceState | None) -> None:
            if state is None or not _told_to_wait(state, self._context):
                state = await self._poller.poll(source, state)
            self._stats.sources_polled += 1
            self._stats.sources_failed += state.failures > 0
            source_log.report(state, health_of(source, state, self._context.now()))

        async with asyncio.TaskGroup() as polls:
            for source in self._context.sources:
                if source.is_active(states.get(source.name)):
                    source_log.expect(source.name)
                    polls.create_task(poll(source, states.get(source.name)))

    async def _make_all_due(self) -> None:
        await self._store.write(inbox.make_all_due)
        await self._store.write(outbox.make_all_due, self._context.now())

    async def _follow_clock(self, schedule: Schedule) -> None:
        async for step in steps_back():
            log.warning("The clock was set back", by=describe_duration(step.total_seconds()))
            schedule.bring_forward(step)
            while True:
                with suppress(StoreError):
                    await self._make_all_due()
                    break
                await asyncio.sleep(1)

    def _announce(self, new: Signal) -> None:
        thresholds = (each.threshold.rank for each in self._context.settings.destinations)
        if new.feedback or any(new.urgency.rank >= rank for rank in thresholds):
            self.wake_delivery()
        announce(new, self._stats, self.controls.listeners)


def announce(new: Signal, stats: RunStats, listeners: Sequence[SignalListener]) -> None:
    stats.signals[new.urgency] += 1
    stats.too_old_to_send += new.timing is Timing.OLD
    # A first start stores a backlog of old news, which would bury the lines that matter.
    (log.debug if new.timing is Timing.OLD else log.info)(
        "Signal",
        urgency=str(new.urgency),
        tickers=",".join(new.item.touches),
        title=new.item.title,
        signal=new.id,
        **({"picked": ",".join(new.orchestrator.picked)} if new.orchestrator else {}),
        **({"degraded": True} if new.degraded else {}),
    )
    for listener in listeners:
        with suppress(OSError):  # a card on a full disk or a closed pipe is no fault of the item's
            listener(new)


def _told_to_wait(state: SourceState, context: AppContext) -> bool:
    throttled = state.trouble is SourceFault.THROTTLED
    return throttled and state.retry_at is not None and context.now() < state.retry_at


def _first(failures: BaseException) -> BaseException:
    return _first(failures.exceptions[0]) if isinstance(failures, ExceptionGroup) else failures


@asynccontextmanager
async def open_service(
    context: AppContext, database: Database, listener: SignalListener = lambda _: None
) -> AsyncIterator[Service]:
    """A service that drains on SIGTERM or Ctrl-C."""
    async with (
        Store(database) as store,
        HttpClient(context.hosts) as http,
        open_shared_semaphore(context.settings, store) as semaphore,
        open_scorer(context, StoredQuota(store), semaphore) as scorer,
    ):
        service = Service(context, store, http, scorer, listener)
        with on_stop_signal(service.request_stop):
            yield service
