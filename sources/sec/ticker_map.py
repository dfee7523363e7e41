"""SEC's map from tickers to CIKs, the numbers under which companies file."""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime, timedelta

import structlog

from newsd.core.entry import Listing
from newsd.core.errors import BlockedError, FetchError, FormatError, UnreachableError
from newsd.sources.documents import expecting, parse_json
from newsd.sources.kind import Batch, Cursors, Source
from newsd.sources.poll import Poll
from newsd.sources.sec.edgar import edgar_url, fetch
from newsd.sources.text import clean_title
from newsd.watchlist.companies import known_company
from newsd.watchlist.watchlist import Watched

log = structlog.get_logger()

_PATH = "/files/company_tickers.json"
_CURSOR = "ticker_map"
_FRESH_FOR = timedelta(days=1)
_RETRY_AFTER = timedelta(minutes=10)
# The list of filings waits for the map, so a stalled download must not last long.
_DEADLINE_S = 8


async def refresh_ticker_map(poll: Poll) -> AsyncIterator[Batch]:
    """Download the map when it is due. Without it, the built-in table and names still serve."""
    last, now = poll.cursors.get(_CURSOR), poll.now()
    if last:
        age = abs(now - datetime.fromisoformat(last["at"]))
        if age < _FRESH_FOR if last["ok"] else age < _RETRY_AFTER and not poll.first:
            return
    try:
        response = await fetch(poll, edgar_url(poll, _PATH), timeout_s=_DEADLINE_S)
        listings = await asyncio.to_thread(read_ticker_map, response.body)
    except (BlockedError, UnreachableError):
        raise
    except FetchError as error:
        if not last or last["ok"]:
            log.warning("SEC's ticker map is unavailable", error=str(error))
        listings = None
    yield Batch(listings=listings, cursors={_CURSOR: {"at": now.isoformat(), "ok": bool(listings)}})


def read_ticker_map(body: bytes) -> list[Listing]:
    with expecting("SEC's ticker map"):
        listings = {
            row["ticker"]: Listing(
                ticker=row["ticker"], cik=int(row["cik_str"]), name=clean_title(row["title"])
            )
            for row in parse_json(body).values()
            if row["ticker"]
        }
    if not listings:
        raise FormatError("SEC's ticker map is empty")
    return list(listings.values())


def files_with_sec(_: Source, company: Watched, __: Cursors) -> bool:
    known = known_company(company.ticker)
    return bool(company.cik or (known and known.cik))
