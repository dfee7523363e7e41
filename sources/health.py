"""How a source is doing, and when to try it next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from newsd.core.clock import describe_duration
from newsd.core.errors import BlockedError, EndedError, FetchError, UnreachableError
from newsd.core.source_state import SourceFault, SourceState
from newsd.sources.kind import Source
from newsd.sources.poll import service_of

LONGEST_BACK_OFF_S = 300
LONGEST_BLOCK_S = 3600
ENDED_WAIT_S = 7 * 86400
# A slow source need not wait out its whole interval when the request never reached the service.
RECONNECT_S = 60
_REFUSED = (SourceFault.BLOCKED, SourceFault.THROTTLED)
_IN_SYMPATHY = "staying away, because the same service refused"


@dataclass
class PollOutcome:
    started_at: datetime
    error: FetchError | None = None
    problem: str | None = None
    newest_item_at: datetime | None = None


class Health(NamedTuple):
    word: str
    """`ok`, `waiting`, `paused`, `off`, `stale`, `partial`, `failing` or `blocked`."""
    detail: str

    @property
    def needs_attention(self) -> bool:
        return self.word in ("stale", "partial", "failing", "blocked")


def after_poll(
    state: SourceState, source: Source, outcome: PollOutcome, now: datetime
) -> SourceState:
    newest = max(filter(None, (state.newest_item_at, outcome.newest_item_at)), default=None)
    changes: dict[str, object] = {"last_polled_at": now, "newest_item_at": newest}
    if outcome.error is None:
        trouble = SourceFault.PARTIAL if outcome.problem else None
        changes.update(last_ok_at=outcome.started_at, last_error=outcome.problem, trouble=trouble)
        changes.update(failures=0, retry_at=None)
    else:
        trouble, wait_s = _back_off(outcome.error, source, state.failures)
        changes.update(last_error=str(outcome.error), trouble=trouble)
        changes.update(failures=state.failures + 1, retry_at=now + timedelta(seconds=wait_s))
    return state.model_copy(update=changes)


def first_poll_at(source: Source, state: SourceState | None, now: datetime) -> datetime:
    """At once, unless the service was promised a rest before the last shutdown."""
    if state and state.retry_at and state.trouble in _REFUSED:
        return max(now, state.retry_at)
    if state and state.last_ok_at and source.kind.paced_over_restarts:
        return max(now, min(state.last_ok_at, now) + timedelta(seconds=source.every_s))
    return now


def shared_block(
    source: Source, everyone: Sequence[Source], states: Mapping[str, SourceState], now: datetime
) -> BlockedError | None:
    """The refusal that another source of this kind is sitting out at the same service."""
    for other in everyone:
        state = states.get(other.name)
        is_sibling = other.kind is source.kind and service_of(other.url) == service_of(source.url)
        if other is source or not is_sibling or not state or state.trouble not in _REFUSED:
            continue
        # A source that is only keeping another company must not pass the wait back to it.
        if state.retry_at and state.retry_at > now and _IN_SYMPATHY not in str(state.last_error):
            wait_s = (state.retry_at - now).total_seconds()
            return BlockedError(f"{_IN_SYMPATHY} {other.name}", retry_after_s=wait_s)
    return None


def health_of(source: Source, state: SourceState | None, now: datetime) -> Health:
    if source.is_paused(state):
        return Health("paused", "")
    if source.off:
        return Health("off", source.off)
    if state is None or state.last_polled_at is None:
        return Health("waiting", "not polled yet")
    if state.trouble is SourceFault.PARTIAL:
        return Health("partial", state.last_error or "")
    if state.trouble:
        refused = state.trouble in _REFUSED
        wait_s = (state.retry_at - now).total_seconds() if state.retry_at else 0
        again = f"; next try in {describe_duration(wait_s)}" if wait_s > 0 else ""
        return Health("blocked" if refused else "failing", f"{state.last_error}{again}")
    if stale := staleness(source, state.newest_item_at, now):
        return Health("stale", f"answering, but {stale}")
    return Health("ok", "")


def staleness(source: Source, newest_at: datetime | None, now: datetime) -> str | None:
    """In words, if the source has been quiet for too long."""
    age_s = (now - newest_at).total_seconds() if newest_at else 0
    is_stale = source.stale_after_h and age_s > source.stale_after_h * 3600
    return f"its newest item is {describe_duration(age_s)} old" if is_stale else None


def _back_off(error: FetchError, source: Source, failures_before: int) -> tuple[SourceFault, float]:
    growth = 2 ** min(failures_before, 20)
    if error.retry_after_s:
        return SourceFault.THROTTLED, max(error.retry_after_s, min(source.every_s, RECONNECT_S))
    if isinstance(error, BlockedError):
        wait_s = min(source.kind.blocked_wait_s * growth, LONGEST_BLOCK_S)
        return SourceFault.BLOCKED, max(wait_s, source.every_s)
    if isinstance(error, EndedError):
        return SourceFault.FAILING, ENDED_WAIT_S
    if isinstance(error, UnreachableError):
        return SourceFault.UNREACHABLE, min(source.every_s * growth, RECONNECT_S)
    return SourceFault.FAILING, min(source.every_s * growth, LONGEST_BACK_OFF_S)
