"""Noticing that the clock was set back, which would lengthen every wait by as much."""

import asyncio
import time
from collections.abc import AsyncIterator
from datetime import timedelta

_LOOK_EVERY_S = 1
_WORTH_MENDING_S = 2


async def steps_back() -> AsyncIterator[timedelta]:
    """Each time the system clock goes back, by how much. A step forward only ends waits early."""
    lead_s = time.time() - time.monotonic()
    while True:
        await asyncio.sleep(_LOOK_EVERY_S)
        before_s, lead_s = lead_s, time.time() - time.monotonic()
        if before_s - lead_s >= _WORTH_MENDING_S:
            yield timedelta(seconds=before_s - lead_s)
