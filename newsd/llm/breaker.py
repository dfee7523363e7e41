"""Stop calling a server that keeps failing, so that it costs no time-out per item."""

from newsd.llm.errors import Cause, ModelError

FAILURES_TO_OPEN = 3
OPEN_FOR_S = 30.0


class CircuitBreaker:
    """Refuses calls for a while after repeated failures. Times are monotonic seconds, passed in."""

    def __init__(self) -> None:
        self._failures = 0
        self._open_until = 0.0
        self._last_error = ""

    def check(self, now: float) -> None:
        if self._failures >= FAILURES_TO_OPEN and now < self._open_until:
            raise ModelError(Cause.CIRCUIT_OPEN, f"resting after failures ({self._last_error})")

    def start(self, now: float, may_take_s: float) -> None:
        """After the rest one call goes through as a probe; the others wait for its result."""
        self.check(now)
        if self._failures >= FAILURES_TO_OPEN:
            self._open_until = now + may_take_s

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, error: ModelError, now: float) -> None:
        self._failures += 1
        self._open_until = now + OPEN_FOR_S
        self._last_error = str(error)
