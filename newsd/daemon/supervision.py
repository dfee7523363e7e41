"""Telling systemd that the daemon is ready, alive and stopping."""

import asyncio
from contextlib import suppress

from newsd.core.errors import StoreError
from newsd.daemon.notify import notify, watchdog_interval_s
from newsd.store import inbox
from newsd.store.writer import Store


async def stay_up(store: Store, stop_requested: asyncio.Event) -> None:
    """Return once a stop is requested."""
    notify("READY=1")
    watchdog = asyncio.create_task(_feed_watchdog(store))
    try:
        await stop_requested.wait()
    finally:
        watchdog.cancel()


async def _feed_watchdog(store: Store) -> None:
    while interval_s := watchdog_interval_s():
        with suppress(StoreError):
            await store.read(inbox.count)
            notify("WATCHDOG=1")
        await asyncio.sleep(interval_s)
