"""One company: its price, its signals, its filings and who it trades with."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import NamedTuple

from pydantic import Field
from sqlalchemy import Connection

from newsd.core.record import Record
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.ops.watchlist import current_watchlist
from newsd.pipeline.context import AppContext
from newsd.research.facts.key_facts import key_facts
from newsd.store import prices, signal_queries
from newsd.store.prices import Bar, DayMove
from newsd.watchlist.supply_chain import Relation
from newsd.web.cards import cards_of
from newsd.web.inputs import Input, Ticker
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

SPANS = {"1m": 31, "3m": 92, "6m": 183, "1y": 366}
_MARKS_PER_TIER = 60
_CARDS = 15
_FILINGS = 10
_DATE_LABELS = 4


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


def quotes_of(connection: Connection, context: AppContext) -> list[Quote]:
    watched, now = current_watchlist(connection, context), context.now()
    return [
        Quote(ticker=t, name=watched.name_of(t), move=prices.latest_move(connection, t, now))
        for t in watched.tickers
    ]


@routes.api("GET", "/quotes")
async def list_quotes(site: Site) -> list[Quote]:
    """The last stored price of each watched company."""
    return await site.read(quotes_of, site.context)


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
        marked = [
            signal
            for tiers in ([Urgency.FYI], [Urgency.DIGEST], [Urgency.ALERT, Urgency.FLASH])
            for signal in newest(_MARKS_PER_TIER, replace(on_it, urgencies=tiers, since=start))
        ]
        return {
            "chart": price_chart(prices.bars(connection, ticker, start), marked),
            "cards": cards_of(connection, newest(_CARDS, on_it)),
            "filings": newest(_FILINGS, replace(on_it, source_kind="sec", since=year_ago)),
        }

    return {
        **await site.read(view),
        "facts": await site.read(key_facts, ticker),
        "company": await get_company(site, ticker),
        "days": query.days,
        "spans": SPANS,
        "prices_on": site.context.settings.prices.enabled,
    }


class Label(NamedTuple):
    at: float
    text: str


class Mark(NamedTuple):
    x: float
    y: float
    signal: Signal
    """The gravest of its day."""
    others: int


@dataclass(frozen=True)
class PriceChart:
    points: str
    marks: list[Mark]
    prices: list[Label]
    dates: list[Label]
    change_pct: float


def price_chart(bars: Sequence[Bar], signals: Sequence[Signal]) -> PriceChart | None:
    """Lay out the line, marks and labels, in percentages so that they fit any width.

    Each signal sits on the first close after its news, or on the last close there is.
    """
    if len(bars) < 2:
        return None
    closes, last = [bar.close for bar in bars], len(bars) - 1
    ticks, decimals = _round_numbers(min(closes), max(closes))

    def x(index: int) -> float:
        return round(100 * index / last, 2)

    def y(price: float) -> float:
        return round(100 * (ticks[-1] - price) / (ticks[-1] - ticks[0]), 2)

    by_bar: dict[int, list[Signal]] = {}
    for signal in signals:
        index = min(bisect_left(bars, signal.item.published_at, key=lambda bar: bar.at), last)
        by_bar.setdefault(index, []).append(signal)
    marks = [
        Mark(x(index), y(closes[index]), max(of_day, key=_severity), len(of_day) - 1)
        for index, of_day in by_bar.items()
    ]
    dated = {round(last * (n + 0.5) / _DATE_LABELS) for n in range(_DATE_LABELS)}
    return PriceChart(
        points=" ".join(f"{x(index)},{y(close)}" for index, close in enumerate(closes)),
        marks=sorted(marks, key=lambda mark: mark.x),
        prices=[Label(y(tick), f"{tick:,.{decimals}f}") for tick in ticks],
        dates=[Label(x(n), f"{bars[n].day:%b} {bars[n].day.day}") for n in sorted(dated)],
        change_pct=(closes[-1] / closes[0] - 1) * 100,
    )


def _severity(signal: Signal) -> tuple[int, float]:
    return signal.urgency.rank, signal.impact_score


def _round_numbers(low: float, high: float) -> tuple[list[float], int]:
    """A few that span the range, and how many decimals they need."""
    rough = max(high - low, high / 100) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10, 20) if power * times >= rough)
    steps = range(math.floor(low / step), math.floor(high / step) + 2)
    return [n * step for n in steps], max(-math.floor(math.log10(step)), 0)
