"""What a source may use while it polls."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from newsd.core.clock import Clock
from newsd.core.entry import CalendarEvent, Entry
from newsd.core.errors import BlockedError, FetchError, UnreachableError
from newsd.net.limiter import RateLimiter
from newsd.net.response import MAX_BODY_BYTES, Response
from newsd.sources.kind import Batch, Cursors, Source
from newsd.watchlist.symbols import dashed_symbol
from newsd.watchlist.watchlist import Watchlist

if TYPE_CHECKING:
    from newsd.net.client import HttpClient

# Some servers answer 304 for ever, so every so often we ask without validators.
CONDITIONAL_POLLS_IN_A_ROW = 7
_FAILURES_THAT_END_A_ROUND = 5

Limiters = defaultdict[tuple[str, str], RateLimiter]


@dataclass(frozen=True)
class Download:
    response: Response | None
    """None if the address holds what it held last time."""
    batch: Batch
    """Empty, but with the cursor that marks this download as read."""


@dataclass(frozen=True, kw_only=True)
class Poll:
    source: Source
    watchlist: Watchlist
    http: "HttpClient"
    now: Clock
    cursors: Cursors = field(default_factory=dict)
    """As they stood when the poll began."""
    last_ok_at: datetime | None = None
    first: bool = True
    """The first poll since this process started, for which someone may be waiting."""
    calendar: Sequence[CalendarEvent] = ()
    """Events due within a day either way, with their forecasts."""
    watchlist_version: str = ""
    limiters: Limiters = field(default_factory=lambda: defaultdict(RateLimiter))

    async def request(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        max_bytes: int = MAX_BODY_BYTES,
        truncate: bool = False,
    ) -> Response:
        """One request within the source's rate limit and deadline, whatever its status."""
        source = self.source
        await self.limiters[source.kind.name, _service(url)].wait(1 / source.requests_per_s)
        identity = {"User-Agent": source.user_agent} if source.user_agent else {}
        return await self.http.request(
            method,
            url,
            timeout_s=source.timeout_s,
            headers={**identity, **(headers or {})},
            body=body,
            max_bytes=max_bytes,
            truncate=truncate,
        )

    async def download(self, url: str) -> Download:
        """A conditional GET."""
        key, started = _digest(url.encode()), self.now()
        last = self.cursors.get(key, {})
        # After the watchlist changes the same page can hold new matches.
        known = last if last.get("watchlist") == self.watchlist_version else {}
        validators = _validators(known)
        response = await self.request(url, headers=validators)
        cursor = {**last, "at": started.isoformat(), "watchlist": self.watchlist_version}
        cursor["conditional"] = known.get("conditional", 0) + 1 if validators else 0
        if not (response.status == 304 and last):
            response.raise_for_status()
            cursor["etag"] = response.headers.get("etag")
            cursor["modified"] = response.headers.get("last-modified")
            cursor["digest"] = _digest(response.body)
        changed = response.ok and cursor["digest"] != known.get("digest")
        read_before_at = datetime.fromisoformat(last["at"]) if last else None
        batch = Batch(cursors={key: cursor}, read_before_at=read_before_at)
        return Download(response if changed else None, batch)

    async def read(self, url: str, parse: Callable[[Response], Sequence[Entry]]) -> Batch:
        """The entries at `url` if it has changed. `parse` runs off the event loop."""
        download = await self.download(url)
        if download.response is None:
            return download.batch
        return replace(download.batch, entries=await asyncio.to_thread(parse, download.response))

    async def read_all(self, parse: Callable[[Response], Sequence[Entry]]) -> AsyncIterator[Batch]:
        """Read the source's address, once for each watched ticker if it holds `{symbol}`."""
        if "{symbol}" not in self.source.url:
            yield await self.read(self.source.url, parse)
            return
        failures: dict[str, FetchError] = {}
        answered = False
        for ticker in self.watchlist.tickers:
            url = self.source.url.replace("{symbol}", quote(dashed_symbol(ticker), safe=""))
            try:
                batch = await self.read(url, parse)
            except (BlockedError, UnreachableError):
                raise
            except FetchError as error:
                failures[ticker] = error
                if not answered and len(failures) >= _FAILURES_THAT_END_A_ROUND:
                    break
            else:
                answered = True
                hinted = [replace(entry, hints=(*entry.hints, ticker)) for entry in batch.entries]
                yield replace(batch, entries=hinted)
        if failures:
            cause = next(iter(failures.values()))
            if not answered:
                raise cause
            yield Batch(problem=f"no news for {', '.join(list(failures)[:10])}: {cause}")


def _validators(cursor: Mapping[str, Any]) -> dict[str, str]:
    if cursor.get("conditional", 0) >= CONDITIONAL_POLLS_IN_A_ROW:
        return {}
    pairs = (("If-None-Match", cursor.get("etag")), ("If-Modified-Since", cursor.get("modified")))
    return {header: value for header, value in pairs if value and value.isascii()}


def _service(url: str) -> str:
    """Hosts such as www.sec.gov and data.sec.gov share one allowance."""
    return ".".join((urlsplit(url).hostname or "").split(".")[-2:])


def _digest(data: bytes) -> str:
    """Cursors are keyed by a digest because an address may hold a token."""
    return hashlib.sha256(data).hexdigest()[:24]
