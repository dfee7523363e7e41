"""The daemon that suits the database."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from newsd.config.paths import PostgresUrl
from newsd.daemon.service import Service, SignalListener, open_service
from newsd.pipeline.context import AppContext
from newsd.store.engine.database import Database

if TYPE_CHECKING:
    from newsd.daemon.cluster.worker import Worker


def has_workers(context: AppContext) -> bool:
    return isinstance(context.database, PostgresUrl)


def open_daemon(
    context: AppContext, database: Database, listener: SignalListener = lambda _: None
) -> "AbstractAsyncContextManager[Service | Worker]":
    """For `run_forever`. A single pass has the database to itself, and is always a `Service`."""
    if not isinstance(context.database, PostgresUrl):
        return open_service(context, database, listener)
    from newsd.daemon.cluster.worker import open_worker

    return open_worker(context, context.database, database, listener)
