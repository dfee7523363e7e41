"""`process(item_id)`: the one step that joins inbox, ledger and outbox. Safe to run again."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog
from sqlalchemy import Connection

from newsd.agents.case import Case
from newsd.agents.evidence import Background
from newsd.agents.local.coverage import Coverage
from newsd.alerts.queueing import queue_alerts
from newsd.core.errors import RefusedValueError, StoreError
from newsd.core.failures import describe_error
from newsd.core.item import Item
from newsd.core.reply import Reply
from newsd.core.signal import PastSignal, Pick, Signal, Summary
from newsd.core.source_state import SourceState
from newsd.learning.feedback import consult
from newsd.pipeline.background import background_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.crash_counter import MAX_CRASHES, CrashCounter
from newsd.pipeline.dead_letter import dead_letter
from newsd.pipeline.repeats import resolve_repeats
from newsd.pipeline.score import Job, NoAnswerError, Scorer
from newsd.pipeline.skip_approval import audit
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.store import inbox, items, ledger, signals, skip_approvals, sources, stories
from newsd.store.engine.sql import lock
from newsd.store.engine.writer import Store
from newsd.store.feedback import note_proposal
from newsd.store.items import StoredItem
from newsd.store.skip_approvals import SkipApproval
from newsd.store.tables.news import ItemState
from newsd.stories.index import Change
from newsd.stories.sharing import as_later_word

log = structlog.get_logger()

FIRST_RETRY_S = 5
LONGEST_RETRY_S = 900


@dataclass(frozen=True)
class Outcome:
    signal: Signal | None
    error: str | None = None
    repeat: Item | None = None
    """The item itself, when the signal is another's."""


@dataclass(frozen=True)
class _Progress:
    """All that is on disk about an item."""

    stored: StoredItem
    signal: Signal | None
    replies: defaultdict[str, list[Reply]]
    recent: list[PastSignal]
    source_states: dict[str, SourceState]
    background: Background
    approval: SkipApproval | None


class Pipeline:
    def __init__(
        self, context: AppContext, store: Store, watchlist_cache: WatchlistCache, scorer: Scorer
    ) -> None:
        self._context, self._store, self._watchlist_cache, self._scorer = (
            context,
            store,
            watchlist_cache,
            scorer,
        )
        self._crashes = CrashCounter(store)

    async def process(
        self, item_id: str, on_signal: Callable[[Signal], None] = lambda _: None
    ) -> Outcome:
        """`on_signal` is called the moment a new signal and its alerts are on disk."""
        stored, signal = await self._store.read(_standing_of, item_id)
        if stored.state is ItemState.REPEAT:
            return Outcome(signal, repeat=stored.item)
        if stored.state is ItemState.FOLLOWING:
            return Outcome(None, "it repeats an item that has no answer yet")
        if stored.state not in (ItemState.INBOX, ItemState.FINISHING):
            return Outcome(signal, None if signal else stored.note)
        if stored.unended_tries >= MAX_CRASHES:
            why = f"newsd died {stored.unended_tries} times in a row while working on it"
            return await self._set_aside(stored, why)
        async with self._crashes.counting(stored):
            return await self._try(stored, signal, on_signal)

    async def _try(
        self, stored: StoredItem, signal: Signal | None, on_signal: Callable[[Signal], None]
    ) -> Outcome:
        item_id, for_a_model = stored.item.id, self._context.settings.llm is not None
        try:
            progress = await self._store.read(_progress_of, stored, signal, for_a_model)
            journal = _StoredJournal(
                self._context, self._store, stored, progress.replies, on_signal
            )
            return Outcome(await self._scorer.decide(self._job(progress), journal))
        except NoAnswerError as error:
            wait_s = min(FIRST_RETRY_S * 2 ** min(stored.attempts, 20), LONGEST_RETRY_S)
            until = self._context.now() + timedelta(seconds=wait_s)
            await self._store.write(inbox.postpone, item_id, until, str(error))
            log.warning("Item stays in the inbox", item=item_id, error=str(error))
            return Outcome(None, str(error))
        except Exception as error:
            if isinstance(error, StoreError) and not isinstance(error, RefusedValueError):
                raise
            # A bug that one item triggers must not stop the rest, nor hide.
            return await self._set_aside(stored, describe_error(error, self._context.redact), error)

    async def _set_aside(
        self, stored: StoredItem, why: str, cause: Exception | None = None
    ) -> Outcome:
        log.error("Item set aside", item=stored.item.id, why=why, exc_info=cause)
        await self._store.write(dead_letter, stored, why)
        return Outcome(None, why)

    def _job(self, progress: _Progress) -> Job:
        stored = progress.stored
        coverage = Coverage.model_validate(stored.coverage)
        return Job(
            case=Case(stored.item, coverage, self._watchlist_cache.relevance),
            timing=stored.timing,
            rank=stored.rank,
            local_impact=stored.local_impact,
            lanes=self._context.enabled_lanes(progress.source_states),
            recent=progress.recent,
            background=progress.background,
            approval=progress.approval,
            signal=progress.signal,
        )


@dataclass(frozen=True)
class _StoredJournal:
    context: AppContext
    store: Store
    stored: StoredItem
    replies: defaultdict[str, list[Reply]]
    on_signal: Callable[[Signal], None]

    def saved(self, caller: str) -> list[Reply]:
        return self.replies[caller]

    async def save(self, caller: str, reply: Reply) -> None:
        self.replies[caller].append(reply)
        pass_number, now = len(self.replies[caller]), self.context.now()
        await self.store.write_with_retry(_save_reply, self.stored, caller, pass_number, reply, now)

    async def signal_ready(self, signal: Signal, *, finished: bool) -> None:
        state = ItemState.DONE if finished else ItemState.FINISHING
        if written := await self.store.write_with_retry(
            _publish, self.context, self.stored, signal, state
        ):
            self.on_signal(written)

    async def pick_ready(self, signal: Signal, pick: Pick) -> None:
        await self.store.write_with_retry(_record_pick, self.context, signal, pick)
        log.info("Orchestrator picked", signal=signal.id, **pick.model_dump(exclude_none=True))

    async def summary_ready(self, signal: Signal, summary: Summary) -> None:
        await self.store.write_with_retry(signals.set_summary, signal.id, summary)

    async def finished(self) -> None:
        await self.store.write(inbox.move, self.stored.item.id, ItemState.DONE)


def _standing_of(connection: Connection, item_id: str) -> tuple[StoredItem, Signal | None]:
    stored = items.one(connection, item_id)
    if stored.state is ItemState.INBOX:
        return stored, None
    return stored, signals.for_item(connection, stored.shares_signal_of or item_id)


def _progress_of(
    connection: Connection, stored: StoredItem, signal: Signal | None, for_a_model: bool
) -> _Progress:
    return _Progress(
        stored=stored,
        signal=signal,
        replies=ledger.replies_for(connection, stored.item.id),
        recent=signals.recent_on(connection, stored.item),
        source_states=sources.states(connection),
        background=background_of(connection, stored.item) if for_a_model else Background(),
        approval=skip_approvals.latest(connection),
    )


def _save_reply(
    connection: Connection, stored: StoredItem, caller: str, number: int, reply: Reply, at: datetime
) -> None:
    ledger.save(connection, stored.item.id, caller, number, reply, at)
    if stored.unended_tries:  # it has got further than before, so it starts with a clean sheet
        inbox.set_unended_tries(connection, stored.item.id, 1)


def _publish(
    connection: Connection,
    context: AppContext,
    stored: StoredItem,
    signal: Signal,
    state: ItemState,
) -> Signal | None:
    """A signal and its alerts are written together or not at all. None if it had one already."""
    item = stored.item
    lock(connection, [item.story_id])
    change = Change.model_validate(stored.change) if stored.change else None
    signal = as_later_word(signal, stories.tiers_told(connection, item.story_id), change)
    signal = consult(connection, context.settings.feedback, signal)
    if not signals.add(connection, signal):
        return None
    note_proposal(connection, signal)
    adjustment = signal.feedback.adjustment if signal.feedback else None
    queue_alerts(connection, context.settings, signal, context.now(), adjustment)
    audit(connection, context, signal)
    inbox.move(connection, item.id, state)
    resolve_repeats(connection, stored.repeats or item.id)
    return signal


def _record_pick(connection: Connection, context: AppContext, signal: Signal, pick: Pick) -> None:
    signals.set_pick(connection, signal.id, pick)
    audit(connection, context, signal.with_pick(pick))
