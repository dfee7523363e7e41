"""The watchlist in force: the config's, joined with what `newsd watch` added."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from newsd.core.errors import StoreError
from newsd.core.source_state import SourceState
from newsd.market.listings import dashed_symbol, is_mainland_stock
from newsd.pipeline.context import AppContext
from newsd.pipeline.ids import watchlist_version
from newsd.sources.kind import Source
from newsd.store import quotes, sources
from newsd.store import watchlist as stored
from newsd.store.engine.writer import Store
from newsd.store.watchlist import Watch
from newsd.watchlist.companies import known_company
from newsd.watchlist.local_names import without_marks
from newsd.watchlist.quoted import is_resized, quoted_name, quoted_value
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.rules import Rules, current_rules
from newsd.watchlist.watchlist import Watched, Watchlist


def watched_companies(connection: Connection, configured: Sequence[str]) -> list[Watched]:
    watches = {ticker: Watch(ticker=ticker) for ticker in configured} | stored.watches(connection)
    listings = stored.listings_of(connection, [dashed_symbol(ticker) for ticker in watches])
    local = sources.local_names(connection, list(filter(is_mainland_stock, watches)))
    latest, companies = quotes.latest(connection, list(watches)), []
    for ticker, watch in sorted(watches.items()):
        listing, quote = listings.get(dashed_symbol(ticker)), latest.get(ticker)
        learned_name = None if known_company(ticker) else quoted_name(quote)
        companies.append(
            Watched(
                ticker=ticker,
                name=watch.name,
                aliases=(*watch.aliases, *filter(None, [without_marks(local.get(ticker, ""))])),
                cik=listing.cik if listing else None,
                registered_name=listing.name if listing else learned_name,
                market_value=quoted_value(quote),
            )
        )
    return companies


def current_sources(connection: Connection, context: AppContext) -> list[Source]:
    tickers = stored.watched_tickers(connection, context.tickers)
    return context.sources_with(current_rules(connection, context.rules), tickers)


def sources_and_states(
    connection: Connection, context: AppContext
) -> list[tuple[Source, SourceState | None]]:
    states = sources.states(connection)
    return [(source, states.get(source.name)) for source in current_sources(connection, context)]


class WatchlistCache:
    """Keeps a running daemon in step with `newsd watch` and `newsd topics`."""

    def __init__(
        self, store: Store, context: AppContext, first: RelevanceIndex | None = None
    ) -> None:
        """It holds `first` until it is refreshed."""
        self._store, self._context = store, context
        self._refreshing = asyncio.Lock()
        self.relevance = first or context.relevance_of(())
        self.sources = context.sources_with(self.rules, self.watchlist.tickers)
        self.version = ""
        self._values: dict[str, float | None] = {}

    @property
    def watchlist(self) -> Watchlist:
        return self.relevance.watchlist

    @property
    def rules(self) -> Rules:
        return self.relevance.rules

    async def follow_changes(self) -> None:
        """Refresh if a rule or a ticker has changed. It is cheap enough to run every second."""
        with suppress(StoreError):  # the monitor tells of it
            if await self._store.read(self._has_changed):
                await self.refresh()

    def _has_changed(self, connection: Connection) -> bool:
        tickers = set(stored.watched_tickers(connection, self._context.tickers))
        rules = current_rules(connection, self._context.rules)
        return rules != self.rules or tickers != set(self.watchlist.tickers)

    async def refresh(self) -> None:
        async with self._refreshing:
            companies = await self._store.read(watched_companies, self._context.tickers)
            rules = await self._store.read(current_rules, self._context.rules)
            version = watchlist_version(companies, rules.topics)
            values = {each.ticker: each.market_value for each in companies}
            has_new_size = any(is_resized(self._values.get(t), now) for t, now in values.items())
            if version != self.version or rules != self.rules or has_new_size:
                self.relevance = await asyncio.to_thread(
                    self._context.relevance_of, companies, rules
                )
                self.sources = self._context.sources_with(rules, self.watchlist.tickers)
                self.version = version
                self._values = values
