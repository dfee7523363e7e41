"""Stocktwits' stream for each symbol."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

from newsd.config.values import Count
from newsd.net.response import Response
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting, parse_json
from newsd.sources.kind import Batch
from newsd.sources.poll import Poll
from newsd.sources.social.posts import Post, PostPage, Side
from newsd.sources.social.rollup import TalkOptions, read_talk, social_kind
from newsd.sources.text import clean_title

STREAM = "https://api.stocktwits.com/api/2/streams/symbol/{symbol}.json"

_PAGE_SIZE = 30
_REQUESTS_AT_ONCE = 15
_SIDES = {"Bullish": Side.BULLISH, "Bearish": Side.BEARISH}


class StocktwitsOptions(TalkOptions):
    requests_per_h: Count = 180
    """An address is reported to be allowed about 200."""


def read_stream(response: Response) -> PostPage:
    response.raise_for_status()
    stream = parse_json(response.body)
    with expecting("a Stocktwits stream"):
        symbol = (stream.get("symbol") or {}).get("symbol")
        posts = [post for message in stream["messages"] if (post := _post(message, symbol))]
        return PostPage(posts, len(posts) >= _PAGE_SIZE, symbol)


def _post(message: Mapping[str, Any], symbol: str | None) -> Post | None:
    if (at := parse_date(message["created_at"])) is None:
        return None
    number, user = int(message["id"]), message.get("user") or {}
    sentiment = (message.get("entities") or {}).get("sentiment") or {}
    tags = tuple(dict.fromkeys(each["symbol"] for each in message.get("symbols") or ()))
    return Post(
        id=str(number),
        at=at,
        author=str(user.get("id") or user.get("username") or ""),
        title=clean_title(message.get("body") or ""),
        url=f"https://stocktwits.com/message/{number}",
        tags=tags or ((symbol,) if symbol else None),
        side=_SIDES.get(sentiment.get("basic", ""), Side.NONE),
    )


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    url, allowed = poll.source.url, poll.source.options_as(StocktwitsOptions).requests_per_h
    return read_talk(poll, url, read_stream, requests_per_h=allowed, at_once=_REQUESTS_AT_ONCE)


STOCKTWITS = social_kind(
    name="stocktwits",
    poll=_poll,
    url=STREAM,
    every_s=300,
    options=StocktwitsOptions,
    blocked_wait_s=900,
)
