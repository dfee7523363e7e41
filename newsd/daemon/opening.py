"""The daemon that suits the database."""

from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

from newsd.config.paths import PostgresUrl
from newsd.daemon.service import Service, SignalListener, open_service
from newsd.daemon.setup import Setup
from newsd.store.database import Database

if TYPE_CHECKING:
    from newsd.daemon.worker import Worker


def has_workers(setup: Setup) -> bool:
    return isinstance(setup.database, PostgresUrl)


def open_daemon(
    setup: Setup, database: Database, listener: SignalListener = lambda _: None
) -> "AbstractAsyncContextManager[Service | Worker]":
    """For `run_forever`. A single pass has the database to itself, and is always a `Service`."""
    if not isinstance(setup.database, PostgresUrl):
        return open_service(setup, database, listener)
    from newsd.daemon.worker import open_worker

    return open_worker(setup, setup.database, database, listener)
