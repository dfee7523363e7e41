"""Yahoo Finance's news for each watched ticker, from its RSS feed or its search API."""

from collections.abc import AsyncIterator
from typing import Any

from newsd.core.entry import Entry
from newsd.net.response import Response
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting, looks_like_json, parse_json
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.rss import read_news
from newsd.sources.text import clean_title, clean_url

HEADLINES = "https://feeds.finance.yahoo.com/rss/2.0/headline?s={symbol}&region=US&lang=en-US"


def read_yahoo(response: Response) -> list[Entry]:
    if not looks_like_json(response.body):
        return read_news(response)
    with expecting("a Yahoo search result"):
        return [_story(news) for news in parse_json(response.body)["news"] if news.get("title")]


def _story(news: dict[str, Any]) -> Entry:
    return Entry(
        title=clean_title(news["title"]),
        url=clean_url(news.get("link")),
        published_at=parse_date(str(news.get("providerPublishTime"))),
        publisher=clean_title(news.get("publisher") or "") or None,
        guid=news.get("uuid"),
        hints=tuple(map(str, news.get("relatedTickers") or ())),
    )


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    return poll.read_all(read_yahoo)


YAHOO = Kind(name="yahoo", poll=_poll, url=HEADLINES, every_s=300, blocked_wait_s=900)
