"""Keeping watched companies' facts fresh: once at first, then whenever a report arrives."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import structlog
from sqlalchemy import Connection

from newsd.config.settings import SourceSettings
from newsd.core.clock import NEW_YORK
from newsd.core.errors import BlockedError, ConfigError, FetchError, InputError
from newsd.market.listings import Asset, dashed_symbol, listing_of
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.research.facts.loading import LoadResult
from newsd.research.facts.report import PERIODIC_FORMS
from newsd.research.facts.sync import sync
from newsd.sources.catalogue import resolve_sources
from newsd.sources.poll import Limiters, Poll, service_of
from newsd.sources.sec.edgar import BLOCK_S
from newsd.sources.sec.poller import SEC
from newsd.sources.sec.ticker_map import refresh_ticker_map
from newsd.store import facts, sources, watchlist
from newsd.store.engine.writer import Store
from newsd.store.facts import Filer
from newsd.watchlist.companies import known_company
from newsd.watchlist.watchlist import Watchlist

log = structlog.get_logger()

_DOWNLOAD_S = 120
# companyfacts trails a filing, so it is asked again until the filing shows in it.
_ASK_AGAIN_AFTER = timedelta(hours=1)
_TRAILS_AT_MOST = timedelta(days=2)
# Catches a report that was filed while the daemon was off.
_STALE_AFTER = timedelta(days=30)
_AFTER_NO_FACTS = timedelta(days=1)


def is_due(filer: Filer | None, report_at: datetime | None, now: datetime) -> bool:
    if not filer or not filer.synced_at or now - filer.synced_at > _STALE_AFTER:
        return True
    if not report_at or filer.last_filed >= report_at.astimezone(NEW_YORK).date():
        return False
    return filer.synced_at < report_at or now - filer.synced_at >= _ASK_AGAIN_AFTER


class FactsJob:
    def __init__(
        self, context: AppContext, store: Store, http: HttpClient, limiters: Limiters
    ) -> None:
        self._context, self._store = context, store
        self._source = next((each for each in context.sources if each.kind is SEC), None)
        alone = context.settings.model_copy(
            update={"sources": [SourceSettings(name="sec", kind="sec")]}
        )
        source = replace(self._source or resolve_sources(alone)[0], timeout_s=_DOWNLOAD_S)
        self._poll = Poll(
            source=source, watchlist=Watchlist([]), http=http, now=context.now, limiters=limiters
        )
        self._failed_until: dict[str, datetime] = {}
        self._blocked_until: datetime | None = None

    async def run_round(self) -> None:
        if not await self._may_run():
            return
        now = self._context.now()
        filers = await self._store.read(facts.filers)
        reports = await self._store.read(facts.reports_since, PERIODIC_FORMS, now - _TRAILS_AT_MOST)
        for ticker, cik in (await self._store.read(self._ciks, await self.watched())).items():
            is_resting = now < self._failed_until.get(ticker, now)
            if is_resting or not is_due(filers.get(ticker), reports.get(ticker), now):
                continue
            try:
                await sync(self._store, self._poll, self._context.settings.facts, ticker, cik)
            except (FetchError, InputError) as error:
                log.warning("Cannot refresh facts", ticker=ticker, error=str(error))
                if isinstance(error, BlockedError):
                    self._blocked_until = now + timedelta(seconds=BLOCK_S)
                    return
                has_none = isinstance(error, FetchError) and error.status == 404
                rest = _AFTER_NO_FACTS if has_none else _ASK_AGAIN_AFTER
                self._failed_until[ticker] = now + rest

    async def watched(self) -> list[str]:
        return await self._store.read(watchlist.watched_tickers, self._context.tickers)

    async def sync_now(self, ticker: str) -> LoadResult:
        if (asset := listing_of(ticker).asset) is not Asset.STOCK:
            raise FetchError(f"SEC has no facts on this {asset}", status=404)
        if self._poll.source.off:
            raise ConfigError(f"SEC {self._poll.source.off}")
        ciks = await self._store.read(self._ciks, [ticker])
        if not ciks:
            async for batch in refresh_ticker_map(self._poll):
                self._poll = replace(self._poll, cursors=batch.cursors, first=False)
                if batch.listings:
                    await self._store.write(watchlist.replace_listings, batch.listings)
            ciks = await self._store.read(self._ciks, [ticker])
        if not ciks:
            raise FetchError("SEC lists no company under this ticker", status=404)
        return await sync(
            self._store, self._poll, self._context.settings.facts, ticker, ciks[ticker]
        )

    async def _may_run(self) -> bool:
        """It needs a healthy SEC source. One that points at a mirror also needs `[facts]`."""
        settings, source, now = self._context.settings, self._source, self._context.now()
        if not source or not settings.facts.enabled or now < (self._blocked_until or now):
            return False
        state = (await self._store.read(sources.states)).get(source.name)
        is_wanted = "facts" in settings.model_fields_set or service_of(source.url) == "sec.gov"
        return is_wanted and source.is_active(state) and not (state and state.failures)

    @staticmethod
    def _ciks(connection: Connection, tickers: list[str]) -> Mapping[str, int]:
        listings = watchlist.listings_of(connection, [dashed_symbol(each) for each in tickers])
        filers, ciks = facts.filers(connection), {}
        for ticker in tickers:
            known = filers.get(ticker), listings.get(dashed_symbol(ticker)), known_company(ticker)
            if cik := next((each.cik for each in known if each and each.cik), None):
                ciks[ticker] = cik
        return ciks
