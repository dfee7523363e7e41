"""Telling systemd that the daemon is ready, alive and stopping."""

import asyncio
import contextlib
import os
import socket
from contextlib import suppress

from newsd.core.errors import StoreError
from newsd.store import inbox
from newsd.store.engine.writer import Store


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


def notify(message: str) -> None:
    """Does nothing when systemd is not listening."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


def watchdog_interval_s() -> float | None:
    """A third of the time after which systemd would restart us, so one late beat is no harm."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 3e6 if microseconds.isdecimal() and int(microseconds) else None
