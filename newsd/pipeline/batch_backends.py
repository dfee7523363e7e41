"""Where the items of `newsd analyze` are kept while they are scored: on disk, or nowhere."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from newsd.agents.case import Case
from newsd.agents.evidence import Background
from newsd.core.quota import MemoryQuota
from newsd.core.signal import PastSignal, Signal
from newsd.pipeline.background import background_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.process import Outcome, Pipeline
from newsd.pipeline.repeats import store_items
from newsd.pipeline.score import Job, NoAnswerError, Scorer, UnkeptJournal, open_scorer
from newsd.pipeline.shared_semaphore import open_shared_semaphore
from newsd.pipeline.skip_approval import trial_approval_after
from newsd.pipeline.watchlist_cache import WatchlistCache, watched_companies
from newsd.store import inbox, items, quotas, skip_approvals, sources
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.signals import RECENT_LIMIT, RECENT_WINDOW
from newsd.store.skip_approvals import SkipApproval
from newsd.stories.index import LOOKBACK
from newsd.stories.sharing import spares
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.watchlist import Watched

# Long enough to finish a chunk; after a kill, a daemon takes the items over when it lapses.
CLAIM = timedelta(minutes=15)


class Desk(Protocol):
    relevance: RelevanceIndex

    async def analysed_between(
        self, id_prefix: str, start: datetime, end: datetime
    ) -> list[StoredItem]: ...

    async def receive(self, chunk: Sequence[StoredItem]) -> None: ...

    async def score(self, stored: StoredItem, case: Case) -> Outcome: ...


class _StoredDesk:
    def __init__(
        self, context: AppContext, store: Store, watchlist_cache: WatchlistCache, scorer: Scorer
    ) -> None:
        self._context, self._store = context, store
        self._pipeline = Pipeline(context, store, watchlist_cache, scorer)
        self.relevance = watchlist_cache.relevance

    async def analysed_between(
        self, id_prefix: str, start: datetime, end: datetime
    ) -> list[StoredItem]:
        return await self._store.read(items.analysed_between, id_prefix, start, end)

    async def receive(self, chunk: Sequence[StoredItem]) -> None:
        now = self._context.now()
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
        context: AppContext,
        scorer: Scorer,
        relevance: RelevanceIndex,
        lanes: Sequence[str],
        evidence: Database | None,
        held: SkipApproval | None,
    ) -> None:
        self._context, self._approval = context, held
        self._scorer, self._lanes, self._evidence, self.relevance = (
            scorer,
            lanes,
            evidence,
            relevance,
        )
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
            approval=self._approval,
        )
        try:
            signal = self._by_lead[lead_id] = await self._scorer.decide(job, UnkeptJournal())
        except NoAnswerError as error:
            return Outcome(None, str(error))
        self._approval = trial_approval_after(signal, self._approval, self._context)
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
async def stored_desk(context: AppContext) -> AsyncIterator[Desk]:
    with Database(context.database) as database:
        async with (
            Store(database) as store,
            open_shared_semaphore(context.settings, store) as semaphore,
            open_scorer(context, quotas.StoredQuota(store), semaphore) as scorer,
        ):
            watchlist_cache = WatchlistCache(store, context)
            await watchlist_cache.refresh()
            yield _StoredDesk(context, store, watchlist_cache, scorer)


@asynccontextmanager
async def scratch_desk(context: AppContext) -> AsyncIterator[Desk]:
    """Reads the database if there is one, and never makes one."""
    companies, states, used = [Watched(ticker) for ticker in context.tickers], {}, {}
    async with AsyncExitStack() as stack:
        database = None
        if database_exists(context.database):
            database = stack.enter_context(Database(context.database))
            companies = database.read(watched_companies, context.tickers)
            states = database.read(sources.states)
            used = database.read(quotas.used_on, context.now().date())
        scorer = await stack.enter_async_context(open_scorer(context, MemoryQuota(used)))
        yield _ScratchDesk(
            context,
            scorer,
            context.relevance_of(companies),
            context.enabled_lanes(states),
            database if context.settings.llm else None,
            database.read(skip_approvals.latest) if database else None,
        )
