"""Whether the database is doing its work, judged from how real reads and writes end."""

import math

from newsd.core.errors import StoreDamagedError, is_database_fault

SLOW_AFTER_S = 1
DOWN_AFTER_S = 5


class StoreHealth:
    """Times are monotonic seconds, passed in."""

    def __init__(self) -> None:
        self._waiting_since: float | None = None
        self._first_error_at = self._last_error_at = -math.inf
        self._last_error = ""
        self.damage: str | None = None
        """Stays set until a check of the whole file passes, as most work misses a bad page."""

    def write_began(self, now: float) -> None:
        if self._waiting_since is None:
            self._waiting_since = now

    def write_ended(self, error: Exception | None, now: float) -> None:
        """An error that is the caller's own shows that the database is answering."""
        if not self.note_error(error, now):
            self._waiting_since = None

    def note_error(self, error: Exception | None, now: float) -> bool:
        """Count the error if it is the database's fault, and say whether it was."""
        if not is_database_fault(error):
            return False
        if now - self._last_error_at > DOWN_AFTER_S:
            self._first_error_at = now
        self._last_error_at, self._last_error = now, str(error)
        if isinstance(error, StoreDamagedError):
            self.damage = str(error)
        return True

    def waited_s(self, now: float) -> float:
        """For how long writes have been tried with none committed."""
        return 0 if self._waiting_since is None else now - self._waiting_since

    def failure(self, now: float) -> str | None:
        """Why the database counts as down: it is damaged, commits nothing, or keeps failing."""
        if self.damage:
            return self.damage
        is_recent = now - self._last_error_at <= DOWN_AFTER_S
        if (waited_s := self.waited_s(now)) >= DOWN_AFTER_S:
            return self._last_error if is_recent else f"no write has ended for {waited_s:.0f} s"
        keeps_failing = is_recent and self._last_error_at - self._first_error_at >= DOWN_AFTER_S
        return self._last_error if keeps_failing else None
