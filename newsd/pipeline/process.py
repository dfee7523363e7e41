"""`process(item_id)`: the one step that joins inbox, ledger and outbox. Safe to run again."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog
from sqlalchemy import Connection

from newsd.agents.case import CaseCache
from newsd.agents.evidence import ItemContext
from newsd.core.errors import StoreUnavailableError, is_database_fault, is_out_of_memory
from newsd.core.failures import describe_error
from newsd.core.item import Item
from newsd.core.reply import Reply
from newsd.core.signal import Pick, Signal, Summary, Timing
from newsd.core.source_state import SourceState
from newsd.core.waiting import back_off_s
from newsd.market.sessions import load_calendars_for
from newsd.orchestrator.plan import LanePlan, plan_for
from newsd.pipeline.background import background_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.dead_letter import MAX_CRASHES, CrashCounter, dead_letter
from newsd.pipeline.publish import StoredLedger, publish, record_pick
from newsd.pipeline.score import NoAnswerError, Picking, Scorer, is_important
from newsd.pipeline.skip_approval import ApprovalCheck
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.store import inbox, items, ledger, signals, skip_approvals, sources
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.skip_approvals import SkipApproval
from newsd.store.tables import ItemState

log = structlog.get_logger()

FIRST_RETRY_S = 5
LONGEST_RETRY_S = 900


@dataclass(frozen=True)
class Outcome:
    """How an item ended, or why it has not."""

    signal: Signal | None
    error: str | None = None
    repeat: Item | None = None
    """The item itself, when the signal is another's."""


class _LaneState(NamedTuple):
    """The stored state that decides which lanes run."""

    sources: Mapping[str, SourceState]
    approval: SkipApproval | None


class Pipeline:
    """Takes one stored item from wherever it stands to its end."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        watchlist_cache: WatchlistCache,
        scorer: Scorer,
        evidence: Store | None = None,
    ) -> None:
        """`evidence` is the database to read the lanes' evidence from. The default is `store`."""
        self._context, self._store, self._evidence = context, store, evidence or store
        self._watchlist_cache, self._scorer = watchlist_cache, scorer
        self._crashes, self._approval_check = CrashCounter(store), ApprovalCheck(context.settings)
        self._lane_state_read: asyncio.Task[_LaneState] | None = None
        self.cases = CaseCache()
        self.has_postponed = False
        """Set when an item goes back in the inbox because no lane answered."""

    async def process(
        self, item_id: str, on_signal: Callable[[Signal], None] = lambda _: None
    ) -> Outcome:
        """`on_signal` is called the moment a new signal and its alerts are on disk."""
        stored, signal = await self._store.read_batched(_look_up, item_id)
        if stored.state not in (ItemState.INBOX, ItemState.FINISHING):
            return _outcome_of(stored, signal)
        if stored.unended_tries >= MAX_CRASHES:
            why = f"newsd died {stored.unended_tries} times in a row while working on it"
            return await self._dead_letter(stored, why)
        async with self._crashes.counting(stored):
            try:
                work, plan = await self._load(stored, signal)
                async with self._scorer.picking(work, plan, signal) as picking:
                    if signal is None:
                        signal = await self._scorer.score(work, plan, picking)
                        is_complete = not picking and not self._lacks_summary(signal)
                        if published := await self._publish(stored, signal, is_complete):
                            signal = published
                            on_signal(signal)
                        if is_complete:
                            return Outcome(signal)
                    return Outcome(await self._finish(work, signal, picking))
            except Exception as error:
                return await self._handle_failure(stored, error)

    async def _lane_state(self) -> _LaneState:
        """Items that ask at the same time share one read."""
        if self._lane_state_read is None or self._lane_state_read.done():
            self._lane_state_read = asyncio.create_task(self._store.read_batched(_read_lane_state))
        return await asyncio.shield(self._lane_state_read)

    async def _load(
        self, stored: StoredItem, signal: Signal | None
    ) -> tuple[ItemContext, LanePlan]:
        """Load only what scoring will use. Most items need neither a ledger nor evidence."""
        lane_state = await self._lane_state()
        context, item, read = self._context, stored.item, self._store.read_batched
        ran = signal and [lane.agent_id for lane in signal.agents_breakdown]
        lanes = ran or context.enabled_lanes(lane_state.sources)
        approval = self._approval_check.admit(lane_state.approval)
        plan = plan_for(item, lanes, context.settings.orchestrator, approval)
        await load_calendars_for(item.touches, item.published_at)
        case = self.cases.take(stored, self._watchlist_cache.relevance)
        replies: defaultdict[str, list[Reply]] = defaultdict(list)
        recent = await read(signals.recent_on, item) if self._scorer.reads_recent(plan) else ()
        work = ItemContext(
            case=case,
            timing=stored.timing,
            ledger=StoredLedger(self._store, stored, replies, context.now),
            important=is_important(case, stored.local_impact),
            rank=stored.rank,
            recent=recent,
        )
        if not (signal or self._scorer.asks_model(work, plan)):
            return work, plan
        saved, told, background = await asyncio.gather(
            read(ledger.replies_for, item.id),
            read(signals.already_told, item, stored.timing),
            self._evidence.read_batched(background_of, item),
        )
        replies.update(saved)
        return replace(work, already_told=told, background=background), plan

    async def _publish(
        self, stored: StoredItem, signal: Signal, is_complete: bool
    ) -> Signal | None:
        """If a bug in feedback or the audit fails the transaction, publish without them."""
        state = ItemState.DONE if is_complete else ItemState.FINISHING
        write, arguments = self._store.write_with_retry, (self._context, stored, signal, state)
        try:
            published = await write(publish, *arguments, with_extras=True)
        except StoreUnavailableError:
            raise
        except Exception as error:
            published = await write(publish, *arguments, with_extras=False)
            self._context.failures.failed("feedback or audit", error)
        else:
            self._context.failures.succeeded("feedback or audit")
        return published

    async def _finish(self, work: ItemContext, signal: Signal, picking: Picking) -> Signal:
        """Add what the alert did not wait for: the summary and the pick, each as it arrives."""

        async def add_summary() -> Summary | None:
            if not self._lacks_summary(signal):
                return None
            summary = await self._scorer.summarise(work, signal)
            await self._store.write_with_retry(signals.set_summary, signal.id, summary)
            return summary

        async def add_pick() -> Pick | None:
            if picking is None or signal.orchestrator:
                return None
            pick = await picking
            with self._context.failures.contain("feedback or audit"):
                await self._store.write_with_retry(record_pick, self._context, signal, pick)
            log.info("Orchestrator picked", signal=signal.id, **pick.model_dump(exclude_none=True))
            return pick

        summary, pick = await asyncio.gather(add_summary(), add_pick())
        await self._store.write(inbox.move, signal.item.id, ItemState.DONE)
        finished = signal.with_summary(summary) if summary else signal
        return finished.with_pick(pick) if pick else finished

    def _lacks_summary(self, signal: Signal) -> bool:
        return self._context.settings.summary.enabled and signal.summary_en is None

    async def _handle_failure(self, stored: StoredItem, error: Exception) -> Outcome:
        """No answer postpones the item, and a bug sets it aside. A database error is raised."""
        if isinstance(error, NoAnswerError):
            await self._store.write(_postpone, stored.item.id, self._context.now(), str(error))
            self.has_postponed = True
            log.warning("Item stays in the inbox", item=stored.item.id, error=str(error))
            return Outcome(None, str(error))
        # `analyze` stops when memory runs out, and a later run takes up the item.
        stops_analyze = stored.timing is Timing.OFFLINE and is_out_of_memory(error)
        if is_database_fault(error) or stops_analyze:
            raise error
        return await self._dead_letter(stored, describe_error(error, self._context.redact), error)

    async def _dead_letter(
        self, stored: StoredItem, why: str, cause: Exception | None = None
    ) -> Outcome:
        log.error("Item set aside", item=stored.item.id, why=why, exc_info=cause)
        await self._store.write(dead_letter, stored, why)
        return Outcome(None, why)


def _look_up(connection: Connection, item_id: str) -> tuple[StoredItem, Signal | None]:
    stored = items.one(connection, item_id)
    is_new = stored.state is ItemState.INBOX
    signal = None if is_new else signals.for_item(connection, stored.shares_signal_of or item_id)
    return stored, signal


def _read_lane_state(connection: Connection) -> _LaneState:
    return _LaneState(sources.states(connection), skip_approvals.latest(connection))


def _postpone(connection: Connection, item_id: str, now: datetime, why: str) -> None:
    # Read afresh: the count starts again if the model came back while this try was failing.
    attempts = items.one(connection, item_id).attempts
    wait_s = back_off_s(attempts, FIRST_RETRY_S, LONGEST_RETRY_S)
    inbox.postpone(connection, item_id, now + timedelta(seconds=wait_s), why)


def _outcome_of(stored: StoredItem, signal: Signal | None) -> Outcome:
    """For an item that needs no work."""
    if stored.state is ItemState.REPEAT:
        return Outcome(signal, repeat=stored.item)
    if stored.state is ItemState.FOLLOWING:
        return Outcome(None, "it repeats an item that has no answer yet")
    return Outcome(signal, None if signal else stored.note)
