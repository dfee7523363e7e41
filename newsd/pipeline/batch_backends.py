"""Where the items of `newsd analyze` are kept while they are scored: on disk, or nowhere."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from newsd.agents.case import Case
from newsd.agents.evidence import Background
from newsd.core.quota import MemoryMeter
from newsd.core.signal import PastSignal, Signal
from newsd.pipeline.background import background_of
from newsd.pipeline.context import Setup
from newsd.pipeline.process import Outcome, Pipeline
from newsd.pipeline.repeats import store_items
from newsd.pipeline.score import Job, Judge, NoAnswerError, UnkeptJournal, open_judge
from newsd.pipeline.shared_semaphore import open_slots
from newsd.pipeline.skip_approval import trial_licence_after
from newsd.pipeline.watchlist_cache import Watching, watched_companies
from newsd.store import inbox, items, quotas, skip_approvals, sources
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.signals import RECENT_LIMIT, RECENT_WINDOW
from newsd.store.skip_approvals import Licence
from newsd.stories.index import LOOKBACK
from newsd.stories.sharing import spares
from newsd.watchlist.relevance import Reach
from newsd.watchlist.watchlist import Watched

# Long enough to finish a chunk; after a kill, a daemon takes the items over when it lapses.
CLAIM = timedelta(minutes=15)


class Desk(Protocol):
    reach: Reach

    async def analysed_between(
        self, id_prefix: str, start: datetime, end: datetime
    ) -> list[StoredItem]: ...

    async def receive(self, chunk: Sequence[StoredItem]) -> None: ...

    async def score(self, stored: StoredItem, case: Case) -> Outcome: ...


class _StoredDesk:
    def __init__(self, setup: Setup, store: Store, watching: Watching, judge: Judge) -> None:
        self._setup, self._store = setup, store
        self._pipeline = Pipeline(setup, store, watching, judge)
        self.reach = watching.reach

    async def analysed_between(
        self, id_prefix: str, start: datetime, end: datetime
    ) -> list[StoredItem]:
        return await self._store.read(items.analysed_between, id_prefix, start, end)

    async def receive(self, chunk: Sequence[StoredItem]) -> None:
        now = self._setup.now()
        await self._store.write(
            store_items, [replace(one, claimed_until=now + CLAIM, stored_at=now) for one in chunk]
        )

    async def score(self, stored: StoredItem, case: Case) -> Outcome:
        outcome = await self._pipeline.process(stored.item.id)
        if outcome.signal is None:
            await self._store.write(inbox.release, stored.item.id)
        return outcome


class _ScratchDesk:
    def __init__(
        self,
        setup: Setup,
        judge: Judge,
        reach: Reach,
        lanes: Sequence[str],
        evidence: Database | None,
        held: Licence | None,
    ) -> None:
        self._setup, self._licence = setup, held
        self._judge, self._lanes, self._evidence, self.reach = judge, lanes, evidence, reach
        self._past: defaultdict[str, deque[PastSignal]] = defaultdict(
            lambda: deque(maxlen=RECENT_LIMIT)
        )
        self._by_lead: OrderedDict[str, Signal] = OrderedDict()

    async def analysed_between(
        self, id_prefix: str, start: datetime, end: datetime
    ) -> list[StoredItem]:
        return []

    async def receive(self, chunk: Sequence[StoredItem]) -> None:
        """Keeps nothing."""

    async def score(self, stored: StoredItem, case: Case) -> Outcome:
        item, lead_id = stored.item, stored.repeats or stored.item.id
        earlier = self._by_lead.get(lead_id)
        if earlier and spares(earlier, stored.timing, stored.local_impact):
            return Outcome(earlier, repeat=item)
        recent = [
            past
            for ticker in item.touches
            for past in self._past[ticker]
            if timedelta() <= item.published_at - past.published_at <= RECENT_WINDOW
        ]
        job = Job(
            case=case,
            timing=stored.timing,
            rank=stored.rank,
            lanes=self._lanes,
            recent=recent,
            background=self._evidence.read(background_of, item) if self._evidence else Background(),
            licence=self._licence,
        )
        try:
            signal = self._by_lead[lead_id] = await self._judge.decide(job, UnkeptJournal())
        except NoAnswerError as error:
            return Outcome(None, str(error))
        self._licence = trial_licence_after(signal, self._licence, self._setup)
        self._forget_before(item.published_at - 2 * LOOKBACK)
        past = PastSignal(
            published_at=item.published_at,
            title=item.title,
            urgency=signal.urgency,
            signal_type=signal.signal_type,
        )
        for ticker in item.touches:
            self._past[ticker].append(past)
        return Outcome(signal)

    def _forget_before(self, moment: datetime) -> None:
        """Nothing can repeat a story that the index has let go."""
        while self._by_lead and next(iter(self._by_lead.values())).item.published_at < moment:
            self._by_lead.popitem(last=False)


@asynccontextmanager
async def stored_desk(setup: Setup) -> AsyncIterator[Desk]:
    with Database(setup.database) as database:
        async with (
            Store(database) as store,
            open_slots(setup.settings, store) as slots,
            open_judge(setup, quotas.StoredMeter(store), slots) as judge,
        ):
            watching = Watching(store, setup)
            await watching.refresh()
            yield _StoredDesk(setup, store, watching, judge)


@asynccontextmanager
async def scratch_desk(setup: Setup) -> AsyncIterator[Desk]:
    """Reads the database if there is one, and never makes one."""
    companies, states, used = [Watched(ticker) for ticker in setup.tickers], {}, {}
    async with AsyncExitStack() as stack:
        database = None
        if database_exists(setup.database):
            database = stack.enter_context(Database(setup.database))
            companies = database.read(watched_companies, setup.tickers)
            states = database.read(sources.states)
            used = database.read(quotas.readings, setup.now().date())
        judge = await stack.enter_async_context(open_judge(setup, MemoryMeter(used)))
        yield _ScratchDesk(
            setup,
            judge,
            setup.reach_of(companies),
            setup.enabled_lanes(states),
            database if setup.settings.llm else None,
            database.read(skip_approvals.latest) if database else None,
        )
