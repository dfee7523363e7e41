"""One of several processes on PostgreSQL. All score items, and one of them does everything else."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

import structlog
from procrastinate import App

from newsd.config.paths import PostgresUrl
from newsd.core.errors import StoreError
from newsd.core.market import load_calendar_in_child
from newsd.core.signal import Signal
from newsd.daemon.cluster.forwarding import Forwarder, ingest_forwarded
from newsd.daemon.cluster.queue import Consumer, Producer, open_queue
from newsd.daemon.controls import Controls
from newsd.daemon.service import DRAIN_ITEMS_S, RunStats, Service, SignalListener, announce
from newsd.daemon.signal_handling import on_stop_signal
from newsd.daemon.systemd import stay_up
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.pipeline.process import Pipeline
from newsd.pipeline.score import Scorer, open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.store.cluster.leader_lock import LeaderLock, open_leader_lock
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredQuota

log = structlog.get_logger()

_REST_S = 0.5


class Worker:
    def __init__(
        self,
        context: AppContext,
        url: PostgresUrl,
        store: Store,
        http: HttpClient,
        scorer: Scorer,
        queue: App,
        listener: SignalListener,
    ) -> None:
        self._context, self._url, self._store = context, url, store
        self._http, self._scorer, self._queue = http, scorer, queue
        self._failover_s = context.settings.workers.failover_s
        self._watchlist_cache = WatchlistCache(store, context)
        pipeline = Pipeline(context, store, self._watchlist_cache, scorer)
        self._consumer = Consumer(queue, context, store, pipeline, self._announce)
        self._joined, self._stop_requested = asyncio.Event(), asyncio.Event()
        self._owned: Service | None = None
        self.stats = RunStats()
        forwarder = Forwarder(store, 2 * self._failover_s)
        self.controls = Controls(context, store, self._watchlist_cache, forwarder, [listener])

    def request_stop(self) -> None:
        self._stop_requested.set()

    async def run_forever(self) -> None:
        await self._watchlist_cache.refresh()
        await asyncio.to_thread(load_calendar_in_child, self._context.now().year)
        async with asyncio.TaskGroup() as tasks:
            standing = tasks.create_task(self._stand())
            scoring = tasks.create_task(self._score())
            following = tasks.create_task(self._follow_watchlist())
            await stay_up(self._store, self._stop_requested)
            await _end([following, scoring], patience_s=DRAIN_ITEMS_S + _REST_S)
            if self._owned:
                self._owned.request_stop()
            else:
                await _end([standing])

    async def _score(self) -> None:
        await self._joined.wait()
        log.info("Working", tickers=len(self._watchlist_cache.watchlist.tickers))
        await self._consumer.run(DRAIN_ITEMS_S)

    async def _follow_watchlist(self) -> None:
        """A long list takes long to read, so it is read less often: a hundredth of the time."""
        while True:
            started = time.monotonic()
            with suppress(StoreError):
                await self._watchlist_cache.refresh()
            await asyncio.sleep(min(max(100 * (time.monotonic() - started), 2), 60))

    async def _stand(self) -> None:
        """Stand for election, and stand again whenever the server is lost."""
        complained = False
        while not self._stop_requested.is_set():
            try:
                async with open_leader_lock(self._url, self._failover_s) as lock:
                    complained = False
                    await lock.join()
                    self._joined.set()
                    await lock.win()
                    await self._own(lock)
            except StoreError as error:
                if not complained:
                    log.error("Lost the database; trying again", error=str(error))
                complained = True
                await asyncio.sleep(_REST_S)

    async def _own(self, lock: LeaderLock) -> None:
        """Each term starts afresh from the database, and ends at once if the seat is lost."""
        log.info("This worker is now the owner")
        producer = Producer(self._queue, self._context, self._store)
        service = Service(
            self._context, self._store, self._http, self._scorer, lambda _: None, producer
        )
        called = asyncio.Event()
        duties = [
            asyncio.create_task(service.run_as_owner()),
            asyncio.create_task(_keep_seat(lock, service, called)),
            asyncio.create_task(_answer_calls(service, called)),
        ]
        self._owned = service
        try:
            ended, _ = await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            producer.stop()
            await _end(duties)
            self._owned = None
            self.stats.new_items += service.stats.new_items
            self.stats.delivered += service.stats.delivered
            log.info("This worker is no longer the owner")

    def _announce(self, new: Signal) -> None:
        announce(new, self.stats, self.controls.listeners)


async def _end(tasks: Collection[asyncio.Task[None]], patience_s: float = 2) -> None:
    """Cancel until they are done: on Python 3.11 the driver's waits can swallow a cancellation."""
    pending = tasks
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=patience_s)
    await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_seat(lock: LeaderLock, service: Service, called: asyncio.Event) -> None:
    while True:
        if await lock.wait_for_call():
            service.wake_delivery()
            called.set()
        await lock.confirm()


async def _answer_calls(service: Service, called: asyncio.Event) -> None:
    while True:
        called.clear()
        try:
            await ingest_forwarded(service.controls)
        except StoreError:
            await asyncio.sleep(_REST_S)
        else:
            await called.wait()


@asynccontextmanager
async def open_worker(
    context: AppContext, url: PostgresUrl, database: Database, listener: SignalListener
) -> AsyncIterator[Worker]:
    """A worker that drains on SIGTERM or Ctrl-C."""
    async with (
        Store(database) as store,
        HttpClient(context.hosts) as http,
        open_shared_semaphore(context.settings, store) as semaphore,
        open_scorer(context, StoredQuota(store), semaphore) as scorer,
        open_queue(url) as queue,
    ):
        worker = Worker(context, url, store, http, scorer, queue, listener)
        with on_stop_signal(worker.request_stop):
            yield worker
