"""The work that only one process may do for a database: dispatch, delivery and the jobs."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from sqlalchemy import Connection

from newsd.alerts.delivery.factory import workers_for
from newsd.core.clock import ClockWatch
from newsd.core.errors import StoreError
from newsd.daemon.controls import Controls
from newsd.daemon.jobs.brief import BriefJob
from newsd.daemon.jobs.buttons import pollers_for
from newsd.daemon.jobs.earnings import EarningsJob
from newsd.daemon.jobs.facts import FactsJob
from newsd.daemon.jobs.maintenance import apply_retention
from newsd.daemon.jobs.price_watch import PriceWatch
from newsd.daemon.supervisor import Supervisor
from newsd.learning.price_job import PriceJob
from newsd.market.quotes import QuoteFetcher
from newsd.net.client import HttpClient
from newsd.ops.health import ProgressCheck
from newsd.pipeline.dispatch import InboxRunner
from newsd.sources.poll import Limiters
from newsd.store import inbox, outbox

# The unit's TimeoutStopSec must exceed their sum. What is cut off resumes at the next start.
DRAIN_ITEMS_S = 10
DRAIN_ALERTS_S = 5
_SHORTEST_STALL_S = 5


class Leader:
    """Starts the leader's tasks, and stops them in order: items first, then their alerts."""

    def __init__(
        self, daemon: Controls, http: HttpClient, limiters: Limiters, dispatcher: InboxRunner
    ) -> None:
        context, store = daemon.context, daemon.store
        settings, now = context.settings, context.now
        self._context, self._store, self._monitor = context, store, daemon.monitor
        self.dispatcher = dispatcher
        self._apply_retention = partial(apply_retention, context, store)
        self._workers = workers_for(settings, store, http, now, context.failures)
        self._pollers = pollers_for(context, store, http)
        self._briefs = BriefJob(context, store)
        self._earnings = EarningsJob(context, store, http)
        self._facts = FactsJob(context, store, http, limiters)
        self._prices = PriceJob(
            settings.prices, store, http, now, lambda: daemon.watchlist_cache.watchlist.tickers
        )
        fetcher = QuoteFetcher(settings.prices, store, http, now, self._prices.limiter)
        self._watch = PriceWatch(daemon, fetcher) if settings.moves.enabled else None
        self._clock, self._backoffs_cleared = ClockWatch(), False

    @property
    def delivered(self) -> int:
        return sum(worker.sent for worker in self._workers)

    def wake_delivery(self) -> None:
        for worker in self._workers:
            worker.wake()

    def progress_checks(self) -> Iterator[ProgressCheck]:
        patience_s = max(self._context.settings.web.stuck_after_s, _SHORTEST_STALL_S)
        for worker in self._workers:
            yield ProgressCheck(f"{worker.name} has stood still", worker.steps, patience_s, True)

    @asynccontextmanager
    async def running(self, supervisor: Supervisor) -> AsyncIterator[None]:
        """For a daemon. The block should end when `supervisor.stop` is set."""
        alerts = self._context.settings.alerts
        supervisor.auxiliary("clock", self._follow_clock, every_s=1)
        supervisor.auxiliary("incidents", self._monitor.check_incidents, every_s=5, after_s=5)
        supervisor.auxiliary("heartbeat", self._monitor.beat, every_s=alerts.heartbeat_every_s)
        supervisor.auxiliary("retention", self._apply_retention, every_s=3600)
        supervisor.auxiliary("prices", self._prices.run_round, every_s=300)
        if self._watch:
            # It paces itself, and starts after the first polls, which may hold a move's cause.
            supervisor.auxiliary("price watch", self._watch.run_round, every_s=0, after_s=1)
        supervisor.auxiliary("facts", self._facts.run_round, every_s=60, after_s=60)
        supervisor.auxiliary("earnings calendar", self._earnings.refresh, every_s=60)
        supervisor.auxiliary("awaited results", self._earnings.follow, every_s=15)
        # A brief that fell due while newsd was stopped waits for the news that was missed.
        supervisor.auxiliary("brief", self._briefs.run_round, every_s=30, after_s=60)
        for poller in self._pollers:
            supervisor.auxiliary(poller.name, poller.run_round, every_s=0.5)
        async with self._scoring_and_sending(supervisor, once=False):
            yield

    @asynccontextmanager
    async def running_once(
        self, supervisor: Supervisor, may_beat: Callable[[], bool]
    ) -> AsyncIterator[None]:
        """For `run --once`. After the block, each due item and then each alert gets one try."""
        await supervisor.attempt("retention", self._apply_retention)
        await self._follow_clock()
        if "earnings" in self._context.settings.model_fields_set:
            refreshing = supervisor.attempt("earnings calendar", self._earnings.refresh)
            await supervisor.unless_stopped(refreshing)
        for poller in self._pollers:
            await supervisor.unless_stopped(supervisor.attempt(poller.name, poller.catch_up))
        async with self._scoring_and_sending(supervisor, once=True):
            yield
            if watch := self._watch:
                await supervisor.unless_stopped(supervisor.attempt("price watch", watch.run_round))
        jobs = {"heartbeat": self._monitor.beat} if may_beat() else {}
        for name, job in (("prices", self._prices), ("facts", self._facts)):
            if name in self._context.settings.model_fields_set:
                jobs[name] = job.run_round
        for name, run in jobs.items():
            await supervisor.unless_stopped(supervisor.attempt(name, run))
        await supervisor.attempt("incidents", self._monitor.check_incidents)

    @asynccontextmanager
    async def _scoring_and_sending(
        self, supervisor: Supervisor, *, once: bool
    ) -> AsyncIterator[None]:
        scoring = supervisor.essential("scoring", self.dispatcher.run())
        sending = [supervisor.essential(w.name, w.run(once_each=once)) for w in self._workers]
        yield
        if once:
            self.dispatcher.stop_when_empty()
        else:
            self.dispatcher.stop()
        await supervisor.drain([scoring], DRAIN_ITEMS_S, self.dispatcher.stop)
        if once:
            await supervisor.attempt("awaited results", self._earnings.follow)
            await supervisor.unless_stopped(supervisor.attempt("brief", self._briefs.run_round))
        if once or any(self._context.failures.by_task.values()):
            # So that the notice of a crash leaves before the process does.
            with suppress(StoreError):
                checking = supervisor.attempt("incidents", self._monitor.check_incidents)
                await (checking if once else self._store.unless_blocked(checking))
        for worker in self._workers:
            worker.stop()
        await supervisor.drain(sending, DRAIN_ALERTS_S)

    async def _follow_clock(self) -> None:
        """End every back-off: at the start, and whenever the clock has been set back."""

        def make_all_due(connection: Connection) -> None:
            inbox.make_all_due(connection)
            outbox.make_all_due(connection, self._context.now())

        if self._clock.step_back() or not self._backoffs_cleared:
            self._backoffs_cleared = False
            await self._store.write(make_all_due)
            self._backoffs_cleared = True
