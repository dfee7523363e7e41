"""Invented news and prices of invented companies, served on loopback, for `newsd demo`."""

import asyncio
import json
import random
import tomllib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from email.utils import format_datetime
from importlib.resources import files
from xml.sax.saxutils import escape

from aiohttp import web

from newsd.core.clock import NEW_YORK, Clock
from newsd.market.chart import Chart
from newsd.market.sessions import trading_day, trading_days

_LABEL = "[DEMO]"
_WIRE = "Company release"
_TICKER_MAP = json.dumps({"0": {"cik_str": 1, "ticker": "ORBIX", "title": "Orbixa Freight Inc"}})
_CONFIG = """
contact = "Demo demo@example.com"
sources = [
    {{ name = "demo-news", kind = "rss", url = "{origin}/news.xml", every_s = 5 }},
    {{ name = "demo-wire", kind = "press_release", url = "{origin}/wire.xml" }},
    {{ name = "demo-filings", kind = "sec", url = "{origin}/filings.atom" }},
    {{ name = "demo-calendar", kind = "econ_calendar", url = "{origin}/calendar.json" }},
]
destinations = [{{ name = "demo-webhook", url = "{origin}/hook", secret = "whsec_ZGVtby1vbmx5" }}]
network = {{ allow_hosts = ["127.0.0.1"] }}
web = {{ port = {port} }}
earnings = {{ enabled = {is_full}, url = "{origin}/earnings", requests_per_s = 100 }}
facts = {{ enabled = false }}
prices = {{ url = "{origin}/chart/{{symbol}}", cnbc_url = "", spark_url = "", requests_per_s = 50 }}
topics = [{{ name = "sodium batteries", terms = ["sodium-ion"], urgency = "ALERT" }}]
"""
_FOR_THE_DASHBOARD = """
[supply_chain]
suppliers = {{ QUILL = ["TERRO", "ORBIX"], LUMEX = ["QUILL"] }}
"""
_BAR = timedelta(minutes=5)
_DAYS = 366
_STEP_PCT = {"SPY": 0.05}
_STOCK_STEP_PCT = 0.13


@dataclass(frozen=True, kw_only=True)
class _ScriptedNews:
    title: str
    summary: str = ""
    outlet: str = "Harbor Wire"
    also_in: Sequence[str] = ()
    days_ago: int = 0
    minutes_ago: int = 0
    in_s: int = 0
    second_poll: bool = False
    moves: dict[str, float] = field(default_factory=dict)

    def published_at(self, start: datetime) -> datetime:
        ago = timedelta(days=self.days_ago, minutes=self.minutes_ago)
        return start - ago + timedelta(seconds=self.in_s)


@dataclass
class DemoWorld:
    """The demo's companies, holdings and config, and what its webhook has received."""

    companies: dict[str, str]
    shares: dict[str, float]
    config_toml: str = ""
    webhooks: list[dict[str, str]] = field(default_factory=list)
    """The headers of each POST received."""
    is_second_poll: bool = False
    """From then on, the news that was held back for it is out."""


@asynccontextmanager
async def demo_world(now: Clock, dashboard_port: int | None) -> AsyncIterator[DemoWorld]:
    """Serve the demo's sources. A dashboard also gets earlier news, prices and later news."""
    script = tomllib.loads(files("newsd.demo").joinpath("news.toml").read_text("utf-8"))
    world, start = DemoWorld(script["companies"], script["shares"]), now()
    is_full = dashboard_port is not None
    news = [_ScriptedNews(**each) for each in script["news"] if is_full or "minutes_ago" in each]

    def out() -> list[_ScriptedNews]:
        due = (each for each in news if each.published_at(start) <= now())
        return [each for each in due if world.is_second_poll or not each.second_poll]

    async def serve(request: web.Request) -> web.Response:
        site = str(request.url.origin())
        pages = {
            "news.xml": _feed([each for each in out() if each.outlet != _WIRE], start, site),
            "wire.xml": _feed([each for each in out() if each.outlet == _WIRE], start, site),
            "article": f"{_LABEL} The article is invented too, and has no text.",
            "filings.atom": _filings(start),
            "calendar.json": _calendar(start),
            "files/company_tickers.json": _TICKER_MAP,
        }
        page = pages.get(request.match_info["page"])
        return web.Response(text=page, status=200 if page else 404)

    async def quote(request: web.Request) -> web.Response:
        ticker, daily = request.match_info["ticker"], request.query.get("interval") == "1d"
        if ticker not in (*world.companies, "SPY"):
            return web.Response(status=404)
        jumps = [(n.published_at(start), n.moves[ticker]) for n in news if ticker in n.moves]
        is_quote = request.query.get("range") == "1d"
        chart = await asyncio.to_thread(_chart, ticker, jumps, start, daily or is_quote)
        if is_quote:
            today = sum(each.moves.get(ticker, 0) for each in out() if not each.days_ago)
            today = today or script["drift"].get(ticker, 0)
            chart = _quote(chart, today, now())
        return web.json_response({"chart": {"result": [chart], "error": None}})

    async def earnings(request: web.Request) -> web.Response:
        due = script["reports_in_days"].items()
        days = {
            ticker: next(trading_days(ticker, start.date() + timedelta(days=n)))
            for ticker, n in due
        }
        reporting = (t for t, each in days.items() if str(each.day) == request.query["date"])
        rows = [{"symbol": ticker, "time": "time-after-hours"} for ticker in reporting]
        return web.json_response({"data": {"rows": rows}})

    async def receive(request: web.Request) -> web.Response:
        world.webhooks.append(dict(request.headers))
        return web.Response(status=204)

    app = web.Application()
    app.router.add_post("/hook", receive)
    app.router.add_get("/chart/{ticker}", quote)
    app.router.add_get("/earnings", earnings)
    app.router.add_get("/{page:.+}", serve)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        config = _CONFIG + (_FOR_THE_DASHBOARD if is_full else "")
        origin = f"http://127.0.0.1:{runner.addresses[0][1]}"
        world.config_toml = config.format(
            origin=origin, port=dashboard_port or 0, is_full=json.dumps(is_full)
        )
        yield world
    finally:
        await runner.cleanup()


def _feed(news: Sequence[_ScriptedNews], start: datetime, site: str) -> str:
    entries = "".join(e for each in news for e in _entries(each, each.published_at(start), site))
    return f"<rss version='2.0'><channel><title>Invented news</title>{entries}</channel></rss>"


def _entries(news: _ScriptedNews, first_at: datetime, site: str) -> Iterator[str]:
    for later, outlet in enumerate((news.outlet, *news.also_in)):
        published_at = first_at + timedelta(minutes=later)
        yield (
            f"<item><title>{escape(news.title)} {_LABEL}</title>"
            f"<description>{escape(news.summary)}</description><source>{outlet}</source>"
            f"<link>{site}/article?n={published_at.timestamp():.0f}</link>"
            f"<guid isPermaLink='false'>{published_at.timestamp()}</guid>"
            f"<pubDate>{format_datetime(published_at)}</pubDate></item>"
        )


def _filings(now: datetime) -> str:
    filed_at = (now - timedelta(minutes=12)).isoformat()
    return (
        "<feed xmlns='http://www.w3.org/2005/Atom'><title>Invented filings</title><entry>"
        "<title>8-K - Orbixa Freight Inc (0000000001) (Filer)</title>"
        f"<id>accession-number=0000000001-00-000001</id><updated>{filed_at}</updated>"
        f"<summary>Item 1.05: Material Cybersecurity Incidents {_LABEL}</summary></entry></feed>"
    )


def _calendar(now: datetime) -> str:
    events = (
        ("CPI m/m", timedelta(minutes=10), {"forecast": "0.3%", "previous": "0.2%"}),
        ("Federal Funds Rate", timedelta(days=2), {"forecast": "4.25%", "previous": "4.25%"}),
        ("Non-Farm Employment Change", timedelta(days=4), {"forecast": "160K", "previous": "142K"}),
    )
    common = {"country": "USD", "impact": "High"}
    return json.dumps(
        [
            {"title": f"{title} {_LABEL}", "date": (now + wait).isoformat(), **common, **figures}
            for title, wait, figures in events
        ]
    )


def _chart(ticker: str, jumps: list[tuple[datetime, float]], now: datetime, daily: bool) -> Chart:
    """A seeded random walk with jumps of so many percent, in the shape of Yahoo's chart."""
    rng, ahead = random.Random(ticker), sorted(jumps)
    price, closes = rng.uniform(40, 240), {}
    days = (trading_day(now.date() - timedelta(days=back)) for back in range(_DAYS, -1, -1))
    for day in filter(None, days):
        for bar in range((min(day.closes, now) - day.opens) // _BAR):
            start = day.opens + bar * _BAR
            price *= 1 + rng.gauss(0, _STEP_PCT.get(ticker, _STOCK_STEP_PCT)) / 100
            while ahead and ahead[0][0] < start:
                price *= 1 + ahead.pop(0)[1] / 100
            closes[int((day.opens if daily else start).timestamp())] = round(price, 2)
    return {
        "meta": {"currency": "USD", "exchangeTimezoneName": "America/New_York"},
        "timestamp": list(closes),
        "indicators": {"quote": [{"close": list(closes.values())}]},
    }


def _quote(daily: Chart, percent: float, now: datetime) -> Chart:
    """A trade made just now, whatever the hour, so that the demo always has a move to show."""
    midnight = datetime.combine(now.astimezone(NEW_YORK), time(), NEW_YORK).timestamp()
    closes = zip(daily["timestamp"], daily["indicators"]["quote"][0]["close"], strict=True)
    close = [close for stamp, close in closes if stamp < midnight][-1]
    return {
        "meta": {**daily["meta"], "previousClose": close, "dataGranularity": "5m"},
        "timestamp": [int(now.timestamp())],
        "indicators": {"quote": [{"close": [round(close * (1 + percent / 100), 2)]}]},
    }
