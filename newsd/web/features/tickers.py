"""One company: its price, its signals, its filings and who it trades with."""

from dataclasses import replace
from datetime import timedelta

from pydantic import Field
from sqlalchemy import Connection

from newsd.core.record import Record
from newsd.core.signal import Signal
from newsd.ops.lookups import prices_by_ticker
from newsd.ops.rules import rule_sources
from newsd.ops.watchlist import current_watchlist
from newsd.research.facts.key_facts import key_facts
from newsd.store import prices, signal_queries, stories
from newsd.store.prices import Bar, DayMove
from newsd.watchlist.supply_chain import Relation
from newsd.web.cards import signal_cards
from newsd.web.chart import REACH_PX, price_chart
from newsd.web.inputs import Input, Ticker
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

SPANS = {"1m": 31, "3m": 92, "6m": 183, "1y": 366}
_CARDS = 15
_FILINGS = 10


class Quote(Record):
    ticker: str
    name: str | None
    move: DayMove | None
    """The last stored price against the close before it. It is not a live quote."""


class Partner(Record):
    ticker: str
    name: str | None
    tie: Relation
    watched: bool


class CompanyProfile(Quote):
    watched: bool
    in_config: bool
    """Listed in the config file, from which only an editor can remove it."""
    partners: list[Partner]


class ChartQuery(Input):
    days: int = Field(92, ge=2, le=366)


@routes.api("GET", "/quotes")
async def list_quotes(site: Site) -> list[Quote]:
    """The last stored price of each watched company."""

    def read(connection: Connection) -> list[Quote]:
        watched, now = current_watchlist(connection, site.context), site.context.now()
        return [
            Quote(ticker=t, name=watched.name_of(t), move=prices.latest_move(connection, t, now))
            for t in watched.tickers
        ]

    return await site.read(read)


@routes.api("GET", "/tickers/{ticker}")
async def get_company(site: Site, ticker: Ticker) -> CompanyProfile:
    """A company with its suppliers, customers and competitors.

    Its signals are at `/signals?ticker=…`; add `source_kind=sec` for its filings.
    """
    watched = await site.read(current_watchlist, site.context)
    return CompanyProfile(
        ticker=ticker,
        name=watched.name_of(ticker),
        move=await site.read(prices.latest_move, ticker, site.context.now()),
        watched=ticker in watched,
        in_config=ticker in site.context.tickers,
        partners=[
            Partner(ticker=other, name=watched.name_of(other), tie=tie, watched=other in watched)
            for other, tie in sorted(site.context.supply_chain.ties_of(ticker).items())
        ],
    )


@routes.api("GET", "/tickers/{ticker}/prices")
async def list_prices(site: Site, ticker: Ticker) -> list[Bar]:
    """Up to a year of daily closes, the oldest first."""
    return await site.read(prices.bars, ticker)


@routes.page("/tickers/{ticker}", "ticker.html")
async def ticker_page(site: Site, ticker: Ticker, query: ChartQuery) -> View:
    now = site.context.now()
    start, year_ago = now - timedelta(days=query.days), now - timedelta(days=366)

    def view(connection: Connection) -> View:
        def newest(limit: int, wanted: signal_queries.Filter) -> list[Signal]:
            return [each.signal for each in signal_queries.newest(connection, wanted, limit)]

        on_it = signal_queries.Filter(tickers=[ticker])
        bars = prices.bars(connection, ticker, start)
        marked, story_count = stories.outline(connection, ticker, bars[0].at if bars else now)
        return {
            "price": prices_by_ticker(connection, [ticker], now).get(ticker),
            "chart": price_chart(bars, marked),
            "story_count": story_count,
            "rule": rule_sources(connection, site.context, ticker),
            "cards": signal_cards(connection, newest(_CARDS, on_it)),
            "filings": newest(_FILINGS, replace(on_it, source_kind="sec", since=year_ago)),
        }

    return {
        **await site.read(view),
        "facts": await site.read(key_facts, ticker),
        "company": await get_company(site, ticker),
        "days": query.days,
        "spans": SPANS,
        "reach_px": REACH_PX,
        "prices_on": site.context.settings.prices.enabled,
    }
