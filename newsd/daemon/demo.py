"""Invented news about invented companies, served on loopback, for `newsd demo`."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from email.utils import format_datetime
from xml.sax.saxutils import escape

from aiohttp import web

COMPANIES = {"QUILL": "Quillon Semiconductor", "VERDA": "Verdantis Bio", "ORBIX": "Orbixa Freight"}

_LABEL = "[DEMO]"
_HEADLINES = (
    "Quillon Semiconductor withdraws its full-year forecast as orders collapse",
    "Verdantis Bio says its lead drug failed a late-stage trial",
    "Broker upgrades Orbixa Freight to buy, raises price target",
    "3 reasons Quillon Semiconductor could crash, or soar, next year",
    "Village bakery wins a prize for its rye loaf",
)

_CONFIG = """
contact = "Demo demo@example.com"
sources = [
    {{ name = "demo-news", kind = "rss", url = "{origin}/news.xml" }},
    {{ name = "demo-filings", kind = "sec", url = "{origin}/filings.atom" }},
    {{ name = "demo-calendar", kind = "econ_calendar", url = "{origin}/calendar.json" }},
]
destinations = [{{ name = "demo-webhook", url = "{origin}/hook", secret = "whsec_ZGVtby1vbmx5" }}]
network = {{ allow_hosts = ["127.0.0.1"] }}
"""


@dataclass
class DemoWorld:
    config_toml: str = ""
    webhooks: list[dict[str, str]] = field(default_factory=list)
    """The headers of each POST received."""


@asynccontextmanager
async def demo_world(now: datetime) -> AsyncIterator[DemoWorld]:
    world = DemoWorld()
    pages = {"news.xml": _news(now), "filings.atom": _filings(now), "calendar.json": _calendar(now)}

    async def serve(request: web.Request) -> web.Response:
        page = pages.get(request.match_info["page"])
        return web.Response(text=page, status=200 if page else 404)

    async def receive(request: web.Request) -> web.Response:
        world.webhooks.append(dict(request.headers))
        return web.Response(status=204)

    app = web.Application()
    app.add_routes([web.post("/hook", receive), web.get("/{page}", serve)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        world.config_toml = _CONFIG.format(origin=f"http://127.0.0.1:{runner.addresses[0][1]}")
        yield world
    finally:
        await runner.cleanup()


def _news(now: datetime) -> str:
    entries = "".join(
        f"<item><title>{_LABEL} {escape(title)}</title><guid isPermaLink='false'>{age}</guid>"
        f"<pubDate>{format_datetime(now - timedelta(minutes=age))}</pubDate></item>"
        for age, title in enumerate(_HEADLINES, 1)
    )
    return f"<rss version='2.0'><channel><title>Invented news</title>{entries}</channel></rss>"


def _filings(now: datetime) -> str:
    return (
        "<feed xmlns='http://www.w3.org/2005/Atom'><title>Invented filings</title><entry>"
        "<title>8-K - Orbixa Freight Inc (0000000001) (Filer)</title>"
        f"<id>accession-number=0000000001-00-000001</id><updated>{now.isoformat()}</updated>"
        f"<summary>Item 1.05: Material Cybersecurity Incidents {_LABEL}</summary></entry></feed>"
    )


def _calendar(now: datetime) -> str:
    due = (now + timedelta(minutes=10)).isoformat()
    event = {"title": f"CPI m/m {_LABEL}", "country": "USD", "date": due, "impact": "High"}
    return json.dumps([{**event, "forecast": "0.3%", "previous": "0.2%"}])
