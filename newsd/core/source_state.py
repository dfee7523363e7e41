"""What is remembered about a source between polls."""

from datetime import datetime
from enum import StrEnum

from newsd.core.record import Record


class SourceFault(StrEnum):
    UNREACHABLE = "unreachable"
    FAILING = "failing"
    BLOCKED = "blocked"
    THROTTLED = "throttled"
    """The server said how long to stay away."""
    PARTIAL = "partial"
    """Some of its addresses failed while others answered."""


class SourceState(Record):
    name: str
    paused: bool | None = None
    """Set by `newsd sources pause` or `resume`; overrides the config."""
    last_polled_at: datetime | None = None
    last_ok_at: datetime | None = None
    last_error: str | None = None
    trouble: SourceFault | None = None
    failures: int = 0
    """Failed polls in a row."""
    retry_at: datetime | None = None
    newest_item_at: datetime | None = None
