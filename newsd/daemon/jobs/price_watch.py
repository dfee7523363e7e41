"""The price watch: quotes in, and an item for each large move out."""

import asyncio
import time
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts.routing import timing_of
from newsd.core.entry import Entry
from newsd.core.item import Facts, Item
from newsd.core.market import MarketSession
from newsd.core.move import PRICES, Move, MoveReport
from newsd.daemon.controls import Controls
from newsd.market.listings import Asset, listing_of, market_benchmark
from newsd.market.moves import Round, Told, moves_in
from newsd.market.quotes import QuoteFetcher
from newsd.market.sessions import load_calendars_for, session_of
from newsd.market.thresholds import LEAST_PCT, USUAL_DAYS, scaled_threshold, usual_range
from newsd.pipeline.move_signal import move_summary
from newsd.portfolio.valuation import symbols_to_quote
from newsd.store import moves, signals
from newsd.store.moves import RecentItem
from newsd.stories.causes import BEFORE_THE_CLOSE, in_a_told_story, likely_cause, with_own_news
from newsd.stories.move_headlines import SAME_MOVE
from newsd.stories.move_wording import summary_of, title_of
from newsd.watchlist.companies import known_companies, known_company

# Longer than any market closure, so a move after hours is still known at the next open.
_REMEMBERED = timedelta(days=6)
_WHILE_CLOSED_S = 3600
_WAIT_FOR_NEWS_S, _LOOK_AGAIN_S = 10, 0.1
_NOT_A_SECTOR = ("", "funds")


class PriceWatch:
    """What it has told is read back from its own items, so a restart repeats nothing."""

    def __init__(self, daemon: Controls, fetcher: QuoteFetcher) -> None:
        self._daemon, self._fetcher = daemon, fetcher
        self._context, self._store = daemon.context, daemon.store
        self._next_round_at = 0.0
        self._resting_until: dict[str, float] = {}

    async def run_round(self) -> None:
        """Waits for its turn first, so that a slow round does not put off the next."""
        await asyncio.sleep(self._next_round_at - time.monotonic())
        self._next_round_at = time.monotonic() + self._context.settings.moves.every_s
        await self._daemon.watchlist_cache.refresh()
        watched = self._daemon.watchlist_cache.watchlist.tickers
        found = await self._fetch(watched)
        earlier = await self._store.read(moves.since, self._context.now() - _REMEMBERED)
        this_round = await self._store.read(self._round, found, watched, earlier)
        if movers := this_round.movers:
            await self._let_news_go_first(movers)
            await self._tell(this_round, earlier)
        await self._fill_in_causes(earlier)

    async def _fetch(self, watched: Collection[str]) -> dict[str, list[Move]]:
        """A ticker whose market is closed and whose quote stands still is asked for hourly.

        What only the portfolio needs is quoted too, and has no moves.
        """
        held = await self._store.read(symbols_to_quote, self._context.now())
        tickers = {*watched, *filter(None, map(market_benchmark, watched))}
        await load_calendars_for({*tickers, *held}, self._context.now())
        now, clock = self._context.now(), time.monotonic()
        due = [
            ticker
            for ticker in {*tickers, *held}
            if session_of(ticker, now) is not MarketSession.CLOSED
            or self._resting_until.get(ticker, 0) <= clock
        ]
        quotes = await self._fetcher.fetch(due)
        self._resting_until |= {t: 0 if t in quotes else clock + _WHILE_CLOSED_S for t in due}
        max_age_h = self._context.settings.alerts.max_age_h
        return {
            ticker: moves_in(quote)
            for ticker, quote in quotes.items()
            if ticker in tickers and timing_of(quote.traded_at, now, None, max_age_h).may_alert
        }

    def _round(
        self,
        connection: Connection,
        found: Mapping[str, Sequence[Move]],
        watched: Collection[str],
        earlier: Sequence[Item],
    ) -> Round:
        rules, percent = self._daemon.watchlist_cache.rules, self._context.settings.moves.percent
        quoted = [ticker for ticker in watched if ticker in found]
        fixed = {t: chosen for t in quoted if (chosen := rules.of(t).move_percent or percent)}
        scaled = {
            ticker: _scaled_threshold(connection, found[ticker][-1])
            for ticker in quoted
            if ticker not in fixed and any(abs(m.percent) >= LEAST_PCT / 2 for m in found[ticker])
        }
        told = [Told(item.story_id, item.facts.move) for item in earlier if item.facts.move]
        sectors = {ticker: _sector_of(ticker) for ticker in watched}
        return Round(found, fixed | scaled, frozenset(scaled), sectors, told)

    async def _let_news_go_first(self, tickers: Collection[str]) -> None:
        """Wait for news on these tickers to be scored, so the move can join its alert."""
        for _ in range(round(_WAIT_FOR_NEWS_S / _LOOK_AGAIN_S)):
            if not await self._store.read(moves.is_being_scored, tickers):
                return
            await asyncio.sleep(_LOOK_AGAIN_S)

    async def _tell(self, this_round: Round, earlier: Sequence[Item]) -> None:
        now = self._context.now()
        news = await self._news_for([this_round.moves[t][-1] for t in this_round.movers])

        def entries() -> list[Entry]:
            reports = list(this_round.reports(with_own_news(news, now)))
            if self._context.settings.stories.enabled:
                reports = [in_a_told_story(report, news, now) for report in reports]
            return [_entry(self._with_cause(each, news), len(earlier), now) for each in reports]

        await self._daemon.submit_moves(await asyncio.to_thread(entries))

    async def _fill_in_causes(self, earlier: Sequence[Item]) -> None:
        since = self._context.now() - SAME_MOVE
        recent = [(e, e.facts.move) for e in earlier if e.facts.move and e.first_seen_at >= since]
        if not recent:
            return
        news = await self._news_for([report.lead for _, report in recent])
        for item, before in recent:
            report = await asyncio.to_thread(self._with_cause, before, news)
            if report.cause and report.cause != before.cause:
                await self._store.write(_save_cause, item.id, report)

    async def _news_for(self, found: Sequence[Move]) -> list[RecentItem]:
        start = min(min(move.since - BEFORE_THE_CLOSE, move.at - SAME_MOVE) for move in found)
        return await self._store.read(moves.news_since, start)

    def _with_cause(self, report: MoveReport, news: Sequence[RecentItem]) -> MoveReport:
        chain = self._context.supply_chain
        peers = {peer for ticker in report.tickers for peer in chain.ties_of(ticker)}
        sectors = set(filter(None, map(_sector_of, report.tickers)))
        peers |= {t for t, company in known_companies().items() if company.industry in sectors}
        cause = likely_cause(report, news, peers, self._context.now())
        return report.model_copy(update={"cause": cause})


def _scaled_threshold(connection: Connection, move: Move) -> float:
    """From the days before the move, which would otherwise widen its own range."""
    listing = listing_of(move.ticker)
    last_day = (move.since - timedelta(seconds=1)).astimezone(listing.zone).date()
    closes = moves.closes_until(connection, move.ticker, last_day, USUAL_DAYS + 1)
    return scaled_threshold(usual_range(closes), listing.asset)


def _sector_of(ticker: str) -> str | None:
    if listing_of(ticker).asset is Asset.COIN:
        return "crypto"
    company = known_company(ticker)
    return company.industry if company and company.industry not in _NOT_A_SECTOR else None


def _entry(report: MoveReport, number: int, now: datetime) -> Entry:
    """`number` tells apart two items of one quote, such as a turn under an unchanged time."""
    return Entry(
        title=title_of(report),
        summary=summary_of(report, "en"),
        published_at=min(max(move.at for move in report.moves), now),
        key=f"{PRICES} {report.lead.ticker} {report.lead.at.isoformat()} {number}",
        tickers=report.tickers,
        match_text=False,
        facts=Facts(move=report),
    )


def _save_cause(connection: Connection, item_id: str, report: MoveReport) -> None:
    summary = move_summary(report)
    moves.rewrite(connection, item_id, summary.en, Facts(move=report))
    if signal := signals.for_item(connection, item_id):
        signals.set_summary(connection, signal.id, summary)
