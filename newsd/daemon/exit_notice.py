"""Telling the user once when the database keeps newsd from running, however often it restarts.

An empty file records that they were told, as it can usually be made even on a full disk.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from newsd.alerts import notices
from newsd.alerts.delivery.direct import DirectNotices
from newsd.config.paths import database_location
from newsd.core.errors import CannotOpenError, StoreError, is_database_fault
from newsd.net.client import HttpClient
from newsd.ops.health import save_report
from newsd.pipeline.context import AppContext
from newsd.store.engine.creation import create_in_child
from newsd.store.engine.database import Database
from newsd.store.incidents import Incident


@contextmanager
def open_or_notify(context: AppContext, *, stays_up: bool) -> Iterator[Database]:
    """Open the database for a daemon. Send a notice if it fails, and one when it next works."""
    is_a_file = isinstance(context.database, Path)
    marker = Path(f"{context.database if is_a_file else database_location(None, None)}.failing")
    if stays_up:
        create_in_child(context.database)
    try:
        with Database(context.database) as database:
            if marker.exists():
                database.write(save_report, [], {})  # to be sure that it takes writes
                marker.unlink(missing_ok=True)
                asyncio.run(_notify(context, None))
            yield database
    except (CannotOpenError, StoreError) as error:
        if isinstance(error, CannotOpenError) or is_database_fault(error):
            with suppress(OSError):
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.touch(exist_ok=False)
                problem = f"it has stopped ({context.redact(str(error))})"
                if not asyncio.run(_notify(context, problem)):
                    marker.unlink()  # so that the next start tries again
        raise


async def _notify(context: AppContext, problem: str | None) -> bool:
    """Try each recipient once, and say whether any took the notice."""
    now, delivered = context.now(), False
    async with HttpClient(context.hosts) as http:
        for destination in notices.recipients(context.settings):
            sender = DirectNotices(context.settings, destination, http)
            sender.queue(Incident(key="database", since=now), problem, now)
            delivered |= await sender.send_due(now)
    return delivered
