"""One of several daemons on PostgreSQL. All score items, and they elect a leader for the rest."""

import asyncio
import time
from contextlib import AsyncExitStack
from typing import cast

import structlog
from procrastinate import App

from newsd.config.paths import PostgresUrl
from newsd.core.errors import StoreError
from newsd.daemon.cluster.forwarding import forward, ingest_forwarded, wait_until_ingested
from newsd.daemon.cluster.queue import Consumer, Producer
from newsd.daemon.controls import POSTED
from newsd.daemon.leader import DRAIN_ITEMS_S, Leader
from newsd.daemon.service import Service, SignalListener
from newsd.daemon.supervisor import Supervisor, cancel_and_wait
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.pipeline.score import Scorer
from newsd.sources.kind import Batch, Source
from newsd.store.cluster import jobs
from newsd.store.cluster.leader_lock import BEAT_S, LeaderLock, open_leader_lock
from newsd.store.engine.writer import Store

log = structlog.get_logger()


class Worker(Service):
    """A leader that loses the database goes on polling, until it learns that another leads."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        http: HttpClient,
        scorer: Scorer,
        listener: SignalListener,
        queue: App,
    ) -> None:
        super().__init__(context, store, http, scorer, listener)
        self._queue, self._failover_s = queue, context.settings.workers.failover_s
        self._consumer = Consumer(queue, context, store, self._pipeline, self._on_signal)
        self._joined, self._items_drained = asyncio.Event(), asyncio.Event()
        self._forwarded = asyncio.Event()

    async def accept(self, source: Source, batch: Batch) -> None:
        """Only the leader tells stories apart, so any other worker forwards its entries."""
        if self._leader:
            await super().accept(source, batch)
        elif batch.entries:
            number = await forward(self._store, source, batch)
            if source.name == POSTED:
                await wait_until_ingested(self._store, number, 2 * self._failover_s)

    async def _work(self, supervisor: Supervisor) -> None:
        election = supervisor.essential("the election", self._run_election())
        scoring = supervisor.essential("the job queue", self._score())
        supervisor.auxiliary("watchlist", self._follow_watchlist, every_s=2)
        supervisor.auxiliary("ending frozen sessions", self._end_frozen_sessions, every_s=1)
        await self._stop.wait()
        await cancel_and_wait([scoring], patience_s=DRAIN_ITEMS_S + BEAT_S)
        self._items_drained.set()
        if self._leader:
            await asyncio.wait([election])

    async def _score(self) -> None:
        await self._joined.wait()
        log.info("Working", tickers=len(self._watchlist_cache.watchlist.tickers))
        await self._consumer.run(DRAIN_ITEMS_S)

    async def _follow_watchlist(self) -> None:
        """Refresh the watchlist, and rest so that this takes about 1% of the time."""
        started = time.monotonic()
        await self._watchlist_cache.refresh()
        await asyncio.sleep(min(100 * (time.monotonic() - started), 60))

    async def _end_frozen_sessions(self) -> None:
        """A worker that freezes inside a transaction would otherwise keep its locks."""
        if ended := await self._store.read(jobs.end_frozen_sessions, self._failover_s):
            log.warning("Ended the sessions of a frozen process", sessions=ended)

    async def _run_election(self) -> None:
        """Try to become the leader, and try again whenever the server is lost."""
        url, complained = cast(PostgresUrl, self._context.database), False
        async with AsyncExitStack() as polling:
            while not self._stop.is_set():
                try:
                    async with open_leader_lock(url, self._failover_s) as lock:
                        complained = False
                        await lock.join()
                        self._joined.set()
                        while not await lock.try_acquire():
                            await polling.aclose()
                            await asyncio.sleep(BEAT_S)
                        await self._lead(lock, polling)
                except StoreError as error:
                    if not complained:
                        log.error("Lost the database; trying again", error=str(error))
                    complained = True
                    await asyncio.sleep(BEAT_S)

    async def _lead(self, lock: LeaderLock, polling: AsyncExitStack) -> None:
        """Act as leader, starting afresh from the database. Stop at once if the lock is lost."""
        poller, self._ingester = await self._new_poller(self._buffer), self._new_ingester()
        await polling.aclose()
        log.info("This worker is now the owner")
        try:
            with self._leading(poller, Producer(self._queue, self._context, self._store)) as leader:
                await polling.enter_async_context(self._polling(poller))
                serving = asyncio.create_task(self._serve(leader))
                keeping = asyncio.create_task(self._keep_lock(lock, leader))
                try:
                    ended, _ = await asyncio.wait(
                        [serving, keeping], return_when=asyncio.FIRST_COMPLETED
                    )
                    ended.pop().result()
                finally:
                    leader.dispatcher.stop()
                    await cancel_and_wait([serving, keeping])
        finally:
            log.info("This worker is no longer the owner")

    async def _serve(self, leader: Leader) -> None:
        async with (
            Supervisor(self._context.failures, self._stop) as supervisor,
            leader.running(supervisor),
        ):
            supervisor.auxiliary("loading rules", self._ingester.warm_up)
            supervisor.auxiliary("forwarded items", self._ingest_forwarded, every_s=0)
            await self._items_drained.wait()

    async def _keep_lock(self, lock: LeaderLock, leader: Leader) -> None:
        while True:
            if await lock.wait_for_work():
                leader.wake_delivery()
                self._forwarded.set()
            await lock.confirm()

    async def _ingest_forwarded(self) -> None:
        self._forwarded.clear()
        await ingest_forwarded(self.controls)
        await self._forwarded.wait()
