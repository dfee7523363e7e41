"""A round of an address that holds `{symbol}`: one request for each watched ticker."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from newsd.core.errors import BlockedError, FetchError, UnreachableError
from newsd.sources.kind import Batch, Cursors, Source
from newsd.watchlist.symbols import dashed_symbol

if TYPE_CHECKING:
    from newsd.sources.poll import Parser, Poll

_FAILURES_THAT_END_A_ROUND = 5
_UNKNOWN_SYMBOL = (400, 404)
_TICKERS_TO_NAME = 10
_LONGEST_GAP_S = 5
# A round that fills its interval exactly would miss the start of the next.
_SHARE_OF_INTERVAL = 0.8


async def read_each_ticker(poll: "Poll", parse: "Parser") -> AsyncIterator[Batch]:
    tickers = longest_waiting_first(poll.watchlist.tickers, poll.cursors)
    gap_s = 0 if poll.first else gap_between_requests_s(poll.source, len(tickers))
    failures: dict[str, FetchError] = {}
    answered, failures_in_a_row, next_turn = False, 0, 0.0
    for ticker in tickers:
        await asyncio.sleep(next_turn - time.monotonic())
        next_turn = time.monotonic() + gap_s
        try:
            batch = await _read_one(poll, ticker, parse)
        except FetchError as error:
            if _concerns_every_ticker(error):
                raise
            failures[ticker] = error
            is_unknown = error.status in _UNKNOWN_SYMBOL
            yield Batch(cursors=_turn_taken(poll, ticker, has_news=False if is_unknown else None))
            failures_in_a_row += not is_unknown
            if failures_in_a_row >= _FAILURES_THAT_END_A_ROUND:
                break
        else:
            answered, failures_in_a_row = True, 0
            yield batch
    if failures:
        cause = next(iter(failures.values()))
        if not answered:
            raise cause
        yield Batch(problem=f"no news for {', '.join(list(failures)[:_TICKERS_TO_NAME])}: {cause}")


def longest_waiting_first(tickers: Sequence[str], cursors: Cursors) -> list[str]:
    """Tickers by when they were last read, so new ones go first and a cut-short round resumes."""
    return sorted(tickers, key=lambda ticker: cursors.get(_key(ticker), {}).get("at", ""))


def gap_between_requests_s(source: Source, tickers: int) -> float:
    """The gap that spreads a round over the interval, at no more than half the rate limit."""
    even_gap_s = source.every_s * _SHARE_OF_INTERVAL / max(tickers, 1)
    return max(min(even_gap_s, _LONGEST_GAP_S), 2 / source.requests_per_s)


def has_news_of(ticker: str, cursors: Cursors) -> bool:
    """False once the address has been asked about this ticker and has never had an item."""
    return cursors.get(_key(ticker), {}).get("has_news") is not False


async def _read_one(poll: "Poll", ticker: str, parse: "Parser") -> Batch:
    url = poll.source.url.replace("{symbol}", quote(dashed_symbol(ticker), safe=""))
    batch = await poll.read(url, parse)
    # Hint the queried ticker only where the entry has no hints of its own.
    hinted = [replace(entry, hints=entry.hints or (ticker,)) for entry in batch.entries]
    turn = _turn_taken(poll, ticker, has_news=bool(hinted))
    return replace(batch, entries=hinted, cursors={**batch.cursors, **turn})


def _concerns_every_ticker(error: FetchError) -> bool:
    return isinstance(error, BlockedError | UnreachableError) or bool(error.retry_after_s)


def _turn_taken(poll: "Poll", ticker: str, *, has_news: bool | None) -> Cursors:
    had_news = poll.cursors.get(_key(ticker), {}).get("has_news")
    known = had_news if has_news is None else had_news or has_news
    return {_key(ticker): {"at": poll.now().isoformat(), "has_news": known}}


def _key(ticker: str) -> str:
    return f"ticker:{ticker}"
