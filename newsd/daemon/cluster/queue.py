"""The inbox as Procrastinate jobs. The only module that runs Procrastinate.

The inbox stays the record of what is to be done. The leader gives its most pressing items a job
each, so a job that is lost, for whatever reason, is simply made again.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime

import structlog
from procrastinate import App, JobContext, PsycopgConnector
from procrastinate.exceptions import ConnectorException

from newsd.config.paths import PostgresUrl
from newsd.core.errors import StoreError
from newsd.core.signal import Signal
from newsd.core.waiting import wait_for_event
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.process import Pipeline
from newsd.store.cluster import jobs
from newsd.store.engine.postgres import conninfo
from newsd.store.engine.writer import Store
from newsd.store.tables import ItemState

log = structlog.get_logger()

MOST_QUEUED = 1000
_TASK = "newsd.process"
_LOOK_AGAIN_S = 0.5
_REST_S = 1
# Forgetting a worker frees its jobs at once, so it is done long after the sweep has had its turn.
_FORGET_WORKER_S = 86_400
# A priority is a 32-bit number, and a rank is a time in seconds.
_RANK_ZERO = datetime(2026, 1, 1, tzinfo=UTC).timestamp()
_MAX_PRIORITY = 2**31 - 1


def priority_of(rank: float) -> int:
    """Higher goes first."""
    return max(-_MAX_PRIORITY, min(round(_RANK_ZERO - rank), _MAX_PRIORITY))


@asynccontextmanager
async def open_queue(url: PostgresUrl) -> AsyncIterator[App]:
    # They report every lost connection with a traceback; we report it once, and carry on.
    for name in ("procrastinate", "psycopg"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger("asyncio").addFilter(_is_not_a_lost_connection)
    # A short `reconnect_timeout` stops the pool's back-off from outlasting a restart by minutes.
    pool = PsycopgConnector(
        conninfo=conninfo(url), min_size=1, max_size=4, timeout=5, reconnect_timeout=2
    )
    try:
        async with App(connector=pool).open_async() as app:
            yield app
    except ConnectorException as error:
        raise StoreError(f"database {url}: {_cause(error)}") from None


class Producer:
    """The leader's dispatcher: it queues items, and requeues the jobs of workers that died."""

    def __init__(self, app: App, context: AppContext, store: Store) -> None:
        self._app, self._context, self._store = app, context, store
        self._wake = asyncio.Event()
        self._stopping = False

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()

    stop_when_empty = stop

    async def run(self) -> None:
        failover_s = self._context.settings.workers.failover_s
        # After the server's own restart every worker looks dead, until its next heartbeat.
        sweep_at = time.monotonic() + failover_s / 2
        while not self._stopping:
            self._wake.clear()
            try:
                await self._feed()
                if time.monotonic() >= sweep_at:
                    sweep_at = time.monotonic() + _REST_S
                    await self._sweep(failover_s)
            except (StoreError, ConnectorException):
                await asyncio.sleep(_REST_S)
            await wait_for_event(self._wake, _LOOK_AGAIN_S)

    async def _feed(self) -> None:
        for state in (ItemState.INBOX, ItemState.FINISHING):
            ranks = await self._store.read(
                jobs.without_a_job, state, self._context.now(), MOST_QUEUED
            )
            new = [
                self._app.configure_task(
                    _TASK, lock=item_id, priority=priority_of(rank)
                ).make_new_job(item_id=item_id)
                for item_id, rank in ranks.items()
            ]
            if new:
                await self._app.job_manager.batch_defer_jobs_async(new)

    async def _sweep(self, silent_s: float) -> None:
        manager = self._app.job_manager
        if stalled := list(await manager.get_stalled_jobs(seconds_since_heartbeat=silent_s)):
            log.warning("A worker has stalled; its items go back in the queue", items=len(stalled))
        for job in stalled:
            assert job.id is not None
            with suppress(ConnectorException):  # it has ended meanwhile, or is for the next sweep
                await manager.retry_job_by_id_async(job.id, retry_at=datetime.fromtimestamp(0, UTC))


class Consumer:
    """Runs the queue's jobs on this worker."""

    def __init__(
        self,
        app: App,
        context: AppContext,
        store: Store,
        pipeline: Pipeline,
        on_signal: Callable[[Signal], None],
    ) -> None:
        self._app, self._settings, self._store = app, context.settings, store
        self._pipeline, self._on_signal = pipeline, on_signal
        self._worker_id: int | None = None
        self._running: set[int | None] = set()
        app.task(name=_TASK, pass_context=True)(self._process)
        # Procrastinate stops watching its heartbeat and listener when any side task ends, and its
        # timer ends at once if it has nothing to time. They would then die unnoticed in an outage.
        app.periodic(cron="0 0 1 1 *")(app.task(name="newsd.rest")(_do_nothing))

    async def run(self, drain_s: float) -> None:
        """Until cancelled, when running jobs get `drain_s` to end."""
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._drop_unacknowledged())
            tasks.create_task(self._keep_beating())
            while True:
                # Procrastinate gives up, by returning or raising, once it loses the server.
                with suppress(ConnectorException):
                    await self._work(drain_s)
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError
                await asyncio.sleep(_REST_S)

    async def _work(self, drain_s: float) -> None:
        failover_s = self._settings.workers.failover_s
        await self._app.run_worker_async(
            concurrency=items_at_once(self._settings),
            delete_jobs="always",
            fetch_job_polling_interval=_REST_S,
            update_heartbeat_interval=failover_s / 5,
            stalled_worker_timeout=_FORGET_WORKER_S,
            shutdown_graceful_timeout=drain_s,
            install_signal_handlers=False,
        )

    async def _process(self, context: JobContext, item_id: str) -> None:
        self._worker_id = context.job.worker_id
        self._running.add(context.job.id)
        try:
            await self._pipeline.process(item_id, self._on_signal)
        except StoreError:
            await asyncio.sleep(_REST_S)
        finally:
            self._running.discard(context.job.id)

    async def _keep_beating(self) -> None:
        """Beat while jobs run, as Procrastinate's own heartbeat stops when it winds down."""
        store = self._store.dedicated_writer("heartbeat")
        while True:
            await asyncio.sleep(self._settings.workers.failover_s / 10)
            if self._running and self._worker_id is not None:
                with suppress(StoreError):
                    await store.write(jobs.beat, self._worker_id)

    async def _drop_unacknowledged(self) -> None:
        """Delete jobs that ended here during an outage. The server still lists them as running."""
        idle_before: set[int] = set()
        while True:
            await asyncio.sleep(self._settings.workers.failover_s / 2)
            if (worker_id := self._worker_id) is None:
                continue
            with suppress(StoreError):
                idle = await self._store.read(jobs.running_on, worker_id) - self._running
                if lost := idle & idle_before:
                    await self._store.write(jobs.drop, worker_id, lost)
                idle_before = idle


async def _do_nothing(timestamp: int) -> None:
    pass


def _is_not_a_lost_connection(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], ConnectorException))


def _cause(error: Exception) -> str:
    return str(error.__cause__ or error).partition("\n")[0]
