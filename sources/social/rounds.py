"""Reading a service that is asked about one ticker at a time and counts the requests."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from urllib.parse import quote

from newsd.core.errors import FetchError
from newsd.core.item import Record
from newsd.sources.kind import Batch
from newsd.sources.poll import Poll
from newsd.sources.social.posts import PostPage
from newsd.sources.social.rollup import roll_up
from newsd.watchlist.symbols import market_suffix

Fetch = Callable[[str], Awaitable[PostPage]]

_TURN = "turn"


class RoundCursor(Record):
    """The last ticker asked and the allowance left. It is stored before each request is made."""

    ticker: str = ""
    at: float = 0
    requests_left: float = 0


async def read_talk(
    poll: Poll, url: str, fetch: Fetch, *, requests_per_h: float, at_once: int
) -> AsyncIterator[Batch]:
    """One page or, if the address holds `{symbol}`, those of the tickers whose turn has come."""
    if "{symbol}" not in url:
        yield await asyncio.to_thread(roll_up, poll, await fetch(url))
        return
    turn, now = RoundCursor.model_validate(poll.cursors.get(_TURN, {})), poll.now().timestamp()
    left = min(turn.requests_left + max(now - turn.at, 0) * requests_per_h / 3600, at_once)
    tickers = [ticker for ticker in poll.watchlist.tickers if not market_suffix(ticker)]
    next_up = bisect_right(tickers, turn.ticker)
    due = [*tickers[next_up:], *tickers[:next_up]][: int(left)]

    failures: dict[str, FetchError] = {}
    for asked, ticker in enumerate(due, start=1):
        taken = RoundCursor(ticker=ticker, at=now, requests_left=left - asked)
        yield Batch(cursors={_TURN: taken.model_dump()})
        try:
            page = await fetch(url.replace("{symbol}", quote(ticker, safe="")))
        except FetchError as error:
            if error.status != 404:  # only an unknown symbol is this ticker's own fault
                raise
            failures[ticker] = error
        else:
            yield await asyncio.to_thread(roll_up, poll, replace(page, symbol=ticker))
    if failures:
        cause = next(iter(failures.values()))
        if len(failures) == len(due):
            raise cause
        yield Batch(problem=f"no posts for {', '.join(failures)}: {cause}")
