"""Central banks and statistical agencies."""

import re
from collections.abc import AsyncIterator

from newsd.core.entry import Entry
from newsd.net.response import Response
from newsd.sources.central_banks import market_wide
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.rss import read_news

FEDERAL_RESERVE = "https://www.federalreserve.gov/feeds/press_monetary.xml"
ECB = "https://www.ecb.europa.eu/rss/press.html"

_MARKET_WIDE = re.compile(
    r"\b(?:fomc|federal open market|monetary policy decision|(?:interest|policy|funds) rates?"
    r"|(?:cuts|raises|lowers|holds) rates|consumer price|gross domestic product|payroll)",
    re.IGNORECASE,
)


def read_releases(response: Response) -> list[Entry]:
    return [
        market_wide(entry) if _MARKET_WIDE.search(entry.title) else entry
        for entry in read_news(response)
    ]


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    return poll.read_all(read_releases)


OFFICIAL = Kind(name="official", poll=_poll, url=FEDERAL_RESERVE, every_s=30)
