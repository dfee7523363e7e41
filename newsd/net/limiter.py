"""Even spacing between requests to one service."""

import asyncio
import time


class RateLimiter:
    def __init__(self) -> None:
        self._next_turn = 0.0

    async def wait(self, gap_s: float) -> None:
        """Return when it is this caller's turn, and keep the next caller `gap_s` behind it."""
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + gap_s
        if turn > now:
            await asyncio.sleep(turn - now)
