"""One of several processes on PostgreSQL. All score items, and one of them does everything else."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

import structlog
from procrastinate import App

from newsd.config.paths import PostgresUrl
from newsd.core.errors import StoreError
from newsd.core.market import load_calendar_apart
from newsd.core.signal import Signal
from newsd.daemon.cluster.forwarding import Handover, take_in_handovers
from newsd.daemon.cluster.queue import Consumer, Feeder, open_queue
from newsd.daemon.controls import Controls
from newsd.daemon.service import DRAIN_ITEMS_S, Service, SignalListener, Tally, announce
from newsd.daemon.signal_handling import on_stop_signal
from newsd.daemon.systemd import stay_up
from newsd.net.client import HttpClient
from newsd.pipeline.context import Setup
from newsd.pipeline.process import Pipeline
from newsd.pipeline.score import Judge, open_judge
from newsd.pipeline.shared_semaphore import open_slots
from newsd.pipeline.watchlist_cache import Watching
from newsd.store.cluster.leader_lock import Seat, take_seat
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredMeter

log = structlog.get_logger()

_REST_S = 0.5


class Worker:
    def __init__(
        self,
        setup: Setup,
        url: PostgresUrl,
        store: Store,
        http: HttpClient,
        judge: Judge,
        queue: App,
        listener: SignalListener,
    ) -> None:
        self._setup, self._url, self._store = setup, url, store
        self._http, self._judge, self._queue = http, judge, queue
        self._failover_s = setup.settings.workers.failover_s
        self._watching = Watching(store, setup)
        pipeline = Pipeline(setup, store, self._watching, judge)
        self._consumer = Consumer(queue, setup, store, pipeline, self._announce)
        self._joined, self._stop_requested = asyncio.Event(), asyncio.Event()
        self._owned: Service | None = None
        self.tally = Tally()
        handover = Handover(store, 2 * self._failover_s)
        self.controls = Controls(setup, store, self._watching, handover, [listener])

    def request_stop(self) -> None:
        self._stop_requested.set()

    async def run_forever(self) -> None:
        await self._watching.refresh()
        await asyncio.to_thread(load_calendar_apart, self._setup.now().year)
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
        log.info("Working", tickers=len(self._watching.watchlist.tickers))
        await self._consumer.run(DRAIN_ITEMS_S)

    async def _follow_watchlist(self) -> None:
        """A long list takes long to read, so it is read less often: a hundredth of the time."""
        while True:
            started = time.monotonic()
            with suppress(StoreError):
                await self._watching.refresh()
            await asyncio.sleep(min(max(100 * (time.monotonic() - started), 2), 60))

    async def _stand(self) -> None:
        """Stand for election, and stand again whenever the server is lost."""
        complained = False
        while not self._stop_requested.is_set():
            try:
                async with take_seat(self._url, self._failover_s) as seat:
                    complained = False
                    await seat.join()
                    self._joined.set()
                    await seat.win()
                    await self._own(seat)
            except StoreError as error:
                if not complained:
                    log.error("Lost the database; trying again", error=str(error))
                complained = True
                await asyncio.sleep(_REST_S)

    async def _own(self, seat: Seat) -> None:
        """Each term starts afresh from the database, and ends at once if the seat is lost."""
        log.info("This worker is now the owner")
        feeder = Feeder(self._queue, self._setup, self._store)
        service = Service(self._setup, self._store, self._http, self._judge, lambda _: None, feeder)
        called = asyncio.Event()
        duties = [
            asyncio.create_task(service.run_as_owner()),
            asyncio.create_task(_keep_seat(seat, service, called)),
            asyncio.create_task(_answer_calls(service, called)),
        ]
        self._owned = service
        try:
            ended, _ = await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            feeder.stop()
            await _end(duties)
            self._owned = None
            self.tally.new_items += service.tally.new_items
            self.tally.delivered += service.tally.delivered
            log.info("This worker is no longer the owner")

    def _announce(self, new: Signal) -> None:
        announce(new, self.tally, self.controls.listeners)


async def _end(tasks: Collection[asyncio.Task[None]], patience_s: float = 2) -> None:
    """Cancel until they are done: on Python 3.11 the driver's waits can swallow a cancellation."""
    pending = tasks
    while pending:
        for task in pending:
            task.cancel()
        _, pending = await asyncio.wait(pending, timeout=patience_s)
    await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_seat(seat: Seat, service: Service, called: asyncio.Event) -> None:
    while True:
        if await seat.wait_for_call():
            service.wake_couriers()
            called.set()
        await seat.confirm()


async def _answer_calls(service: Service, called: asyncio.Event) -> None:
    while True:
        called.clear()
        try:
            await take_in_handovers(service.controls)
        except StoreError:
            await asyncio.sleep(_REST_S)
        else:
            await called.wait()


@asynccontextmanager
async def open_worker(
    setup: Setup, url: PostgresUrl, database: Database, listener: SignalListener
) -> AsyncIterator[Worker]:
    """A worker that drains on SIGTERM or Ctrl-C."""
    async with (
        Store(database) as store,
        HttpClient(setup.hosts) as http,
        open_slots(setup.settings, store) as slots,
        open_judge(setup, StoredMeter(store), slots) as judge,
        open_queue(url) as queue,
    ):
        worker = Worker(setup, url, store, http, judge, queue, listener)
        with on_stop_signal(worker.request_stop):
            yield worker
