"""Noticing that the clock was set back, which would lengthen every wait by as much."""

import time
from datetime import timedelta

_SMALLEST_STEP_S = 2


class ClockWatch:
    def __init__(self) -> None:
        self._lead_s = time.time() - time.monotonic()

    def step_back(self) -> timedelta | None:
        """How far the system clock has gone back since the last call, if it has."""
        before_s, self._lead_s = self._lead_s, time.time() - time.monotonic()
        step_s = before_s - self._lead_s
        return timedelta(seconds=step_s) if step_s >= _SMALLEST_STEP_S else None
