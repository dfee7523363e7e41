"""The pipeline on a file's records, for `newsd analyze` and `newsd eval`. Nothing is ever sent."""

import asyncio
import gc
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Protocol

from sqlalchemy import Connection

from newsd.agents.case import Case
from newsd.alerts.routing import would_interrupt
from newsd.core.item import Item
from newsd.core.quota import MemoryQuota, Quota
from newsd.core.reply import Reply
from newsd.core.source_state import SourceState
from newsd.pipeline.batch_arrivals import Arrivals, Occurrence
from newsd.pipeline.batch_memory import SIGNALS_KEPT, MemoryRunner
from newsd.pipeline.batch_stored import StoredRunner
from newsd.pipeline.context import AppContext
from newsd.pipeline.dispatch import items_at_once
from newsd.pipeline.ingest import HISTORY
from newsd.pipeline.process import Outcome, Pipeline
from newsd.pipeline.score import open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.pipeline.triage import Triage
from newsd.pipeline.watchlist_cache import WatchlistCache, watched_companies
from newsd.sources.records import BadRecord, NewsRecord
from newsd.store import items, ledger, quotas, skip_approvals, sources
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.scratch import scratch_store
from newsd.store.engine.spill import SpillingDict
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.skip_approvals import SkipApproval
from newsd.stories.open_story import REMEMBERED
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.rules import Rules, current_rules
from newsd.watchlist.watchlist import Watched

# With no model to wait for, larger chunks make better use of the CPU's cache.
_LOCAL_CHUNK = 128

_Result = Outcome | asyncio.Task[Outcome]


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


class _Runner(Protocol):
    """Takes items from triage to their outcomes, on a database or in memory."""

    relevance: RelevanceIndex

    async def start(self, admitted: Sequence[tuple[StoredItem, Case | None]]) -> Sequence[_Result]:
        """One result for each item, decided as if they came one by one."""


@dataclass(frozen=True)
class _Installation:
    """The watchlist, rules and lane settings that a run reads from the user's database."""

    watched: Sequence[Watched]
    states: Mapping[str, SourceState] = field(default_factory=dict)
    approval: SkipApproval | None = None
    rules: Rules | None = None
    """None if only the config's rules apply."""


async def analyse(
    context: AppContext,
    arrivals: Arrivals,
    emit: Emit,
    *,
    store: bool,
    stop: asyncio.Event,
) -> None:
    """Emit one result for each record, in order, until the end or until `stop` is set.

    Unless `store`, the user's database is only read, if it exists.
    """
    real = None
    async with AsyncExitStack() as stack:
        installation = _Installation([Watched(ticker) for ticker in sorted(context.tickers)])
        if store or database_exists(context.database):
            database = stack.enter_context(Database(context.database))
            real = await stack.enter_async_context(Store(database))
            installation = await real.read(_read_installation, context)
        if store and real:
            runner = await stack.enter_async_context(_stored_runner(context, real, installation))
            triage = await real.read(_triage_with_history, context, runner, arrivals)
        else:
            used = await real.read(quotas.used_on, context.now().date()) if real else {}
            opening = _temporary_runner(context, installation, MemoryQuota(used), evidence=real)
            runner = await stack.enter_async_context(opening)
            triage = _new_triage(context, runner)
        await _Run(context, runner, triage, emit).through(arrivals, stop)


async def analyse_in_isolation(
    context: AppContext,
    records: Sequence[NewsRecord],
    watched: Sequence[Watched],
    emit: Emit,
    quota: Quota,
) -> list[Reply]:
    """As `analyse`, for a new installation that watches `watched`. Returns the replies paid for."""
    started = context.now()
    async with _temporary_runner(context, _Installation(watched), quota) as runner:
        run = _Run(context, runner, _new_triage(context, runner), emit)
        await run.through(Arrivals(records, context), asyncio.Event())
        if not isinstance(runner, StoredRunner):
            return []
        return [call.reply for call in await runner.store.read(ledger.calls_since, started)]


@asynccontextmanager
async def _stored_runner(
    context: AppContext, store: Store, installation: _Installation
) -> AsyncIterator[_Runner]:
    async with (
        open_shared_semaphore(context.settings, store) as semaphore,
        open_scorer(context, quotas.StoredQuota(store), semaphore) as scorer,
    ):
        relevance = context.relevance_of(installation.watched, installation.rules)
        watchlist = WatchlistCache(store, context, relevance)
        pipeline = Pipeline(context, store, watchlist, scorer)
        yield StoredRunner(store, pipeline, watchlist.relevance, context.now)


@asynccontextmanager
async def _temporary_runner(
    context: AppContext, installation: _Installation, quota: Quota, evidence: Store | None = None
) -> AsyncIterator[_Runner]:
    """In memory, unless a model's ledger or a skip approval's audit needs a scratch database."""
    async with open_scorer(context, quota) as scorer:
        relevance = context.relevance_of(installation.watched, installation.rules)
        if context.settings.llm is None and installation.approval is None:
            with _without_cycle_collection():
                yield MemoryRunner(context, scorer, relevance, installation.states)
            return
        with scratch_store() as store:
            await store.write(_copy_lane_settings, installation)
            watchlist = WatchlistCache(store, context, relevance)
            pipeline = Pipeline(context, store, watchlist, scorer, evidence)
            yield StoredRunner(store, pipeline, watchlist.relevance, context.now)


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A run in memory leaves almost no cycles, and looking for them takes 5% of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _read_installation(connection: Connection, context: AppContext) -> _Installation:
    watched = watched_companies(connection, context.tickers)
    states, approval = sources.states(connection), skip_approvals.latest(connection)
    return _Installation(watched, states, approval, current_rules(connection, context.rules))


def _copy_lane_settings(scratch: Connection, installation: _Installation) -> None:
    """Copy what decides which lanes run: the sources' pauses and the skip approval."""
    for state in installation.states.values():
        if state.paused is not None:
            sources.set_paused(scratch, state.name, state.paused)
    if installation.approval:
        skip_approvals.grant(scratch, installation.approval)


class _Run:
    """Puts chunks of records through triage and a runner, and emits their results in order."""

    def __init__(self, context: AppContext, runner: _Runner, triage: Triage, emit: Emit) -> None:
        self._runner, self._triage, self._emit = runner, triage, emit
        self._width = items_at_once(context.settings) if context.settings.llm else _LOCAL_CHUNK
        self._started: dict[str, tuple[Item, _Result]] = {}
        self._for_copies = SpillingDict[Analysed](SIGNALS_KEPT)
        self._waiting: deque[Occurrence | BadRecord] = deque()

    async def through(self, arrivals: Arrivals, stop: asyncio.Event) -> None:
        unread = iter(arrivals)
        while chunk := list(islice(unread, self._width)):
            await asyncio.sleep(0)  # a run in memory would never let a stop signal in
            if stop.is_set():
                break
            await self._start(chunk)
            await self._emit_all_but(self._width)
        await self._emit_all_but(0)

    async def _start(self, chunk: Sequence[Occurrence | BadRecord]) -> None:
        self._waiting += chunk
        new = [e.arrival for e in chunk if isinstance(e, Occurrence) and not e.came_before]
        admitted = self._triage.admit_all(new, self._runner.relevance)
        results = await self._runner.start(admitted)
        for (stored, _), result in zip(admitted, results, strict=True):
            self._started[stored.item.id] = stored.item, result

    async def _emit_all_but(self, keep: int) -> None:
        while len(self._waiting) > keep:
            head = self._waiting.popleft()
            self._emit(head if isinstance(head, BadRecord) else await self._result_of(head))

    async def _result_of(self, occurrence: Occurrence) -> Analysed:
        id_ = occurrence.arrival.id
        if occurrence.came_before:
            return self._for_copies[id_]
        item, result = self._started.pop(id_)
        outcome = result if isinstance(result, Outcome) else await result
        # An item stored by an earlier run keeps the story that it was given then.
        item = outcome.repeat or (outcome.signal.item if outcome.signal else item)
        if occurrence.comes_again:
            self._for_copies[id_] = Analysed(item, True, outcome)
        return Analysed(item, outcome.repeat is not None, outcome)


def _new_triage(context: AppContext, runner: _Runner, history: Iterable[StoredItem] = ()) -> Triage:
    stories, is_paid = context.settings.stories.enabled, bool(context.settings.llm)
    return Triage(history, runner.relevance, stories=stories, is_paid=is_paid)


def _triage_with_history(
    connection: Connection, context: AppContext, runner: _Runner, arrivals: Arrivals
) -> Triage:
    """A triage that knows the stories which earlier runs stored before this file begins."""
    prefix, begins = arrivals.id_prefix, arrivals.begins
    if begins is None:
        return _new_triage(context, runner)
    alerts = items.of_alerts_between(connection, begins - REMEMBERED, begins - HISTORY, prefix)
    recent = items.analysed_between(connection, prefix, begins - HISTORY, begins)
    history = (stored for stored in chain(alerts, recent) if not arrivals.has(stored.item.id))
    return _new_triage(context, runner, history)
