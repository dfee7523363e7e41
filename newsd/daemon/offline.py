"""The pipeline on a file's records, for `newsd analyze`. Nothing here can send an alert."""

import asyncio
import hashlib
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Protocol

from newsd.agents.case import Case
from newsd.core.item import Item
from newsd.core.signal import PastSignal, Timing
from newsd.daemon.dispatcher import items_at_once
from newsd.daemon.judge import Job, Judge, NoAnswerError, UnkeptJournal, open_judge
from newsd.daemon.pipeline import Outcome, Pipeline
from newsd.daemon.setup import Setup
from newsd.daemon.triage import Arrival, Triage
from newsd.daemon.watching import Watching, watched_companies
from newsd.sources.records import BadRecord, NewsRecord
from newsd.store import inbox, items, sources
from newsd.store.database import Database
from newsd.store.items import StoredItem
from newsd.store.signals import RECENT_LIMIT, RECENT_WINDOW
from newsd.store.writer import Store
from newsd.watchlist.watchlist import Watched, Watchlist

SOURCE_NAME = "analyze"
# Long enough to finish a chunk; after a kill, a daemon takes the items over when it lapses.
CLAIM = timedelta(minutes=15)


@dataclass(frozen=True)
class Analysed:
    item: Item
    duplicate: bool
    outcome: Outcome


class _Desk(Protocol):
    """Where the records' items are kept while they are scored."""

    watchlist: Watchlist

    async def receive(self, chunk: Sequence[StoredItem]) -> None: ...

    async def score(self, stored: StoredItem, case: Case) -> Outcome: ...


async def analyse(
    setup: Setup,
    records: Sequence[NewsRecord | BadRecord],
    emit: Callable[[Analysed | BadRecord], None],
    *,
    store: bool,
    stop: asyncio.Event,
) -> None:
    """Emit one result for each record, in order, until the end or until `stop` is set."""
    triage, width = Triage(), items_at_once(setup.settings)
    salt = _settings_that_shape_a_signal(setup)
    async with open_judge(setup) as judge, (_stored if store else _scratch)(setup, judge) as desk:
        started: dict[str, tuple[Item, asyncio.Task[Outcome] | None]] = {}
        waiting: deque[BadRecord | tuple[str, bool]] = deque()

        async def emit_all_but(keep: int) -> None:
            while len(waiting) > keep:
                head = waiting.popleft()
                if isinstance(head, BadRecord):
                    emit(head)
                else:
                    item, task = started[head[0]]
                    emit(Analysed(item, head[1], await task if task else Outcome(None)))

        for start in range(0, len(records), width):
            if stop.is_set():
                break
            admitted: dict[str, tuple[StoredItem, Case | None]] = {}
            for record in records[start : start + width]:
                if isinstance(record, BadRecord):
                    waiting.append(record)
                    continue
                arrival = _arrival(record, setup, salt)
                seen = arrival.id in started or arrival.id in admitted
                if not seen:
                    admitted[arrival.id] = triage.admit(arrival, desk.watchlist)
                waiting.append((arrival.id, seen))
            await desk.receive([stored for stored, _ in admitted.values()])
            for id_, (stored, case) in admitted.items():
                task = asyncio.create_task(desk.score(stored, case)) if case else None
                started[id_] = stored.item, task
            await emit_all_but(width)
        await emit_all_but(0)


def _settings_that_shape_a_signal(setup: Setup) -> str:
    settings = setup.settings
    server = settings.llm and (settings.llm.model, settings.llm.backup_model)
    return repr((server, settings.lanes, settings.orchestrator, settings.aggregation))


def _arrival(record: NewsRecord, setup: Setup, salt: str) -> Arrival:
    """The same record under the same settings is the same item, so it is never paid for twice."""
    entry = record.entry
    identity = (entry.title, entry.summary, entry.url, entry.published_at, entry.tickers)
    return Arrival(
        id=hashlib.sha256(repr((salt, record.source_kind, identity)).encode()).hexdigest()[:20],
        entry=entry,
        source=SOURCE_NAME,
        source_kind=record.source_kind,
        seen_at=entry.published_at or setup.now(),
        timing=Timing.OFFLINE,
    )


class _StoredDesk:
    def __init__(self, setup: Setup, store: Store, watching: Watching, judge: Judge) -> None:
        self._setup, self._store = setup, store
        self._pipeline = Pipeline(setup, store, watching, judge)
        self.watchlist = watching.watchlist

    async def receive(self, chunk: Sequence[StoredItem]) -> None:
        until = self._setup.now() + CLAIM
        await self._store.write(items.add, [replace(each, claimed_until=until) for each in chunk])

    async def score(self, stored: StoredItem, case: Case) -> Outcome:
        outcome = await self._pipeline.process(stored.item.id)
        if outcome.signal is None:
            await self._store.write(inbox.release, stored.item.id)
        return outcome


class _ScratchDesk:
    def __init__(self, judge: Judge, watchlist: Watchlist, lanes: Sequence[str]) -> None:
        self._judge, self._lanes, self.watchlist = judge, lanes, watchlist
        self._past: defaultdict[str, deque[PastSignal]] = defaultdict(
            lambda: deque(maxlen=RECENT_LIMIT)
        )

    async def receive(self, chunk: Sequence[StoredItem]) -> None:
        """Keeps nothing."""

    async def score(self, stored: StoredItem, case: Case) -> Outcome:
        item = stored.item
        recent = [
            past
            for ticker in item.tickers
            for past in self._past[ticker]
            if timedelta() <= item.published_at - past.published_at <= RECENT_WINDOW
        ]
        job = Job(
            case=case, timing=stored.timing, rank=stored.rank, lanes=self._lanes, recent=recent
        )
        try:
            signal = await self._judge.decide(job, UnkeptJournal())
        except NoAnswerError as error:
            return Outcome(None, str(error))
        past = PastSignal(
            published_at=item.published_at,
            title=item.title,
            urgency=signal.urgency,
            signal_type=signal.signal_type,
        )
        for ticker in item.tickers:
            self._past[ticker].append(past)
        return Outcome(signal)


@asynccontextmanager
async def _stored(setup: Setup, judge: Judge) -> AsyncIterator[_Desk]:
    with Database(setup.database_path) as database:
        async with Store(database) as store:
            watching = Watching(store, setup.tickers)
            await watching.refresh()
            yield _StoredDesk(setup, store, watching, judge)


@asynccontextmanager
async def _scratch(setup: Setup, judge: Judge) -> AsyncIterator[_Desk]:
    companies, states = [Watched(ticker) for ticker in setup.tickers], {}
    if setup.database_path.exists():
        with Database(setup.database_path) as database:
            companies = database.read(watched_companies, setup.tickers)
            states = database.read(sources.states)
    yield _ScratchDesk(judge, Watchlist(companies), setup.enabled_lanes(states))
