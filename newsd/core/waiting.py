"""Waiting: between retries, and for an event."""

import asyncio
from contextlib import suppress

_MOST_DOUBLINGS = 20


def back_off_s(failures_before: int, first_s: float, longest_s: float) -> float:
    """The wait after a failure, which doubles with each one."""
    return min(first_s * 2.0 ** min(failures_before, _MOST_DOUBLINGS), longest_s)


async def wait_for_event(event: asyncio.Event, timeout_s: float) -> bool:
    """Wait until the event is set or the time is up, and say whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
    return event.is_set()
