"""Polling EDGAR."""

from collections.abc import AsyncIterator

from newsd.core.entry import Entry
from newsd.net.response import Response
from newsd.sources.feed import parse_feed
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.sec.latest import as_news, listed_filing

LATEST_FILINGS = (
    "https://www.sec.gov/cgi-bin/browse-edgar"
    "?action=getcurrent&type=&owner=include&count=100&start=0&output=atom"
)


async def _poll(poll: Poll) -> AsyncIterator[Batch]:
    def watched_filings(response: Response) -> list[Entry]:
        listed = (listed_filing(found.entry) for found in parse_feed(response.body))
        return [
            as_news(filing, tickers)
            for filing in listed
            if filing
            and filing.is_about_this_party
            and (tickers := poll.watchlist.match_registrant(filing.cik, filing.name))
        ]

    yield await poll.read(poll.source.url, watched_filings)


# SEC allows 10 requests a second and lifts a block after 10 minutes:
# https://www.sec.gov/os/accessing-edgar-data
SEC = Kind(
    name="sec",
    poll=_poll,
    url=LATEST_FILINGS,
    every_s=15,
    requests_per_s=5,
    needs_contact=True,
    blocked_wait_s=600,
)
