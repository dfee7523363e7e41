"""The pipeline on a file's records, for `newsd analyze`. Nothing here can send an alert."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from newsd.alerts.routing import would_interrupt
from newsd.core.item import Item
from newsd.core.quota import MemoryQuota, Quota
from newsd.core.signal import Timing
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.ids import analyze_id_prefix, analyze_item_id
from newsd.pipeline.ingest import HISTORY
from newsd.pipeline.process import Outcome, Pipeline
from newsd.pipeline.repeats import store_items
from newsd.pipeline.score import open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.pipeline.triage import Arrival, Triage
from newsd.pipeline.watchlist_cache import WatchlistCache
from newsd.sources.records import BadRecord, NewsRecord
from newsd.store import inbox, items, quotas, skip_approvals, sources
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.scratch import scratch_store
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from newsd.watchlist.relevance import RelevanceIndex

SOURCE_NAME = "analyze"
# Long enough to finish a chunk. After a kill, a daemon takes the items over when it lapses.
CLAIM = timedelta(minutes=15)
_Scoring = asyncio.Task[Outcome]


@dataclass(frozen=True)
class Analysed:
    item: Item
    duplicate: bool
    outcome: Outcome

    @property
    def interrupts(self) -> bool:
        """Whether the daemon would have sent its signal to a plain webhook."""
        signal = self.outcome.signal
        return signal is not None and not self.duplicate and would_interrupt(signal)


Emit = Callable[[Analysed | BadRecord], None]


async def analyse(
    context: AppContext,
    records: Sequence[NewsRecord | BadRecord],
    emit: Emit,
    *,
    store: bool,
    stop: asyncio.Event,
) -> None:
    """Emit one result for each record, in order, until the end or until `stop` is set."""
    prefix, width = analyze_id_prefix(context.settings), items_at_once(context.settings)
    arrivals = [r if isinstance(r, BadRecord) else _arrival(r, context, prefix) for r in records]
    readable = [arrival for arrival in arrivals if isinstance(arrival, Arrival)]
    async with _open_pipeline(context, keep=store) as (inbox_store, pipeline, relevance):
        history = await _history(inbox_store, prefix, readable)
        triage = Triage(history, relevance, stories=context.settings.stories.enabled)
        copies = Counter(each.id for each in readable)
        run = _Run(context, inbox_store, pipeline, triage, relevance, copies)
        for start in range(0, len(arrivals), width):
            if stop.is_set():
                break
            await run.start(arrivals[start : start + width])
            await run.emit_all_but(width, emit)
        await run.emit_all_but(0, emit)


@asynccontextmanager
async def _open_pipeline(
    context: AppContext, *, keep: bool
) -> AsyncIterator[tuple[Store, Pipeline, RelevanceIndex]]:
    """Unless `keep`, items go to a scratch database, and the user's is only read, if it exists."""
    async with AsyncExitStack() as stack:
        real, semaphore = None, None
        quota: Quota
        if keep or database_exists(context.database):
            database = stack.enter_context(Database(context.database))
            real = await stack.enter_async_context(Store(database))
        if keep and real:
            store, quota = real, quotas.StoredQuota(real)
            semaphore = await stack.enter_async_context(
                open_shared_semaphore(context.settings, real)
            )
        else:
            store, quota = stack.enter_context(scratch_store()), MemoryQuota()
            if real:
                quota = MemoryQuota(await real.read(quotas.used_on, context.now().date()))
                await _copy_settings(real, store)
        scorer = await stack.enter_async_context(open_scorer(context, quota, semaphore))
        watchlist_cache = WatchlistCache(real or store, context)
        await watchlist_cache.refresh()
        pipeline = Pipeline(context, store, watchlist_cache, scorer, evidence=real)
        yield store, pipeline, watchlist_cache.relevance


async def _copy_settings(real: Store, scratch: Store) -> None:
    """Copy what decides which lanes run: the sources' pauses and the skip approval."""
    for state in (await real.read(sources.states)).values():
        if state.paused is not None:
            await scratch.write(sources.set_paused, state.name, state.paused)
    if approval := await real.read(skip_approvals.latest):
        await scratch.write(skip_approvals.grant, approval)


class _Run:
    """Scores chunks of records at once, and gives their results back in order."""

    def __init__(
        self,
        context: AppContext,
        store: Store,
        pipeline: Pipeline,
        triage: Triage,
        relevance: RelevanceIndex,
        copies: Counter[str],
    ) -> None:
        self._context, self._store, self._pipeline = context, store, pipeline
        self._triage, self._relevance, self._copies_left = triage, relevance, copies
        self._rank = 0.0
        self._started: dict[str, tuple[Item, _Scoring | None]] = {}
        self._last_in_line: dict[str, _Scoring] = {}
        self._waiting: deque[BadRecord | tuple[str, bool]] = deque()

    async def start(self, chunk: Sequence[Arrival | BadRecord]) -> None:
        now, admitted = self._context.now(), dict[str, StoredItem]()
        for arrival in chunk:
            if isinstance(arrival, BadRecord):
                self._waiting.append(arrival)
                continue
            seen = arrival.id in self._started or arrival.id in admitted
            if not seen:
                stored, case = self._triage.admit(arrival, self._relevance)
                # Ranked in the file's order, in which repeats must be resolved to be emitted.
                rank = self._rank = max(self._rank + 1e-6, now.timestamp())
                admitted[arrival.id] = replace(
                    stored, rank=rank, claimed_until=now + CLAIM, stored_at=now
                )
                if case:
                    self._pipeline.cases.put(case)
            self._waiting.append((arrival.id, seen))
        await self._store.write(store_items, list(admitted.values()))
        for id_, stored in admitted.items():
            is_matched = stored.state is not ItemState.UNMATCHED
            self._started[id_] = stored.item, self._score(stored) if is_matched else None

    async def emit_all_but(self, keep: int, emit: Emit) -> None:
        while len(self._waiting) > keep:
            head = self._waiting.popleft()
            if isinstance(head, BadRecord):
                emit(head)
                continue
            id_, seen = head
            item, scoring = self._started[id_]
            self._copies_left[id_] -= 1
            if not self._copies_left[id_]:
                del self._started[id_]
            outcome = await scoring if scoring else Outcome(None)
            # An item stored by an earlier run keeps the story that it was given then.
            item = outcome.repeat or (outcome.signal.item if outcome.signal else item)
            emit(Analysed(item, seen or outcome.repeat is not None, outcome))

    def _score(self, stored: StoredItem) -> _Scoring:
        """A story's items go one after another, as each is decided by what was told before it."""
        story_id = stored.item.story_id
        ahead = self._last_in_line.get(story_id)

        async def in_turn() -> Outcome:
            if ahead:
                await ahead
            outcome = await self._pipeline.process(stored.item.id)
            if outcome.signal is None:
                await self._store.write(inbox.release, stored.item.id)
            if self._last_in_line[story_id] is scoring:
                del self._last_in_line[story_id]
            return outcome

        scoring = self._last_in_line[story_id] = asyncio.create_task(in_turn())
        return scoring


async def _history(store: Store, prefix: str, arrivals: Sequence[Arrival]) -> list[StoredItem]:
    """What earlier runs stored in the days before this file begins, so that stories go on."""
    if not arrivals:
        return []
    begins, own = min(each.seen_at for each in arrivals), {each.id for each in arrivals}
    earlier = await store.read(items.analysed_between, prefix, begins - HISTORY, begins)
    return [stored for stored in earlier if stored.item.id not in own]


def _arrival(record: NewsRecord, context: AppContext, prefix: str) -> Arrival:
    return Arrival(
        id=analyze_item_id(prefix, record),
        entry=record.entry,
        source=SOURCE_NAME,
        source_kind=record.source_kind,
        seen_at=record.entry.published_at or context.now(),
        timing=Timing.OFFLINE,
    )
