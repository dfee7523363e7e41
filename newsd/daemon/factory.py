"""Opening a daemon of the kind that suits the database, with everything that it needs."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from newsd.config.paths import PostgresUrl
from newsd.daemon.service import Service, SignalListener
from newsd.daemon.signal_handling import on_stop_signal
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.pipeline.score import open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.quotas import StoredQuota


@asynccontextmanager
async def open_daemon(
    context: AppContext,
    database: Database,
    listener: SignalListener = lambda _: None,
    *,
    alone: bool = False,
) -> AsyncIterator[Service]:
    """It drains on SIGTERM or Ctrl-C. On PostgreSQL it is a `Worker`, unless `alone`."""
    async with (
        Store(database) as store,
        HttpClient(context.hosts) as http,
        open_shared_semaphore(context.settings, store) as semaphore,
        open_scorer(context, StoredQuota(store), semaphore) as scorer,
        AsyncExitStack() as stack,
    ):
        if isinstance(context.database, PostgresUrl) and not alone:
            # Imported here because they need the `postgres` extra.
            from newsd.daemon.cluster.queue import open_queue
            from newsd.daemon.cluster.worker import Worker

            queue = await stack.enter_async_context(open_queue(context.database))
            service: Service = Worker(context, store, http, scorer, listener, queue)
        else:
            service = Service(context, store, http, scorer, listener)
        with on_stop_signal(service.request_stop):
            yield service
