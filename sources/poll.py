"""What a source may use while it polls."""

import asyncio
import hashlib
import math
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from newsd.core.clock import Clock
from newsd.core.entry import CalendarEvent, Entry
from newsd.net.limiter import RateLimiter
from newsd.net.response import MAX_BODY_BYTES, Response
from newsd.sources.kind import Batch, Cursors, Source
from newsd.sources.per_ticker import read_each_ticker
from newsd.watchlist.watchlist import Watchlist

if TYPE_CHECKING:
    from newsd.net.client import HttpClient

# Some servers answer 304 for ever, so every so often we ask without validators.
CONDITIONAL_POLLS_IN_A_ROW = 7
# These count every request from a machine, whichever source makes it and whatever its settings.
# SEC's limit is 10 a second (https://www.sec.gov/os/accessing-edgar-data), and 9.8 was blocked.
_REQUESTS_PER_S_IN_ALL = {"sec.gov": 5}

Limiters = defaultdict[tuple[str, str], RateLimiter]
Parser = Callable[[Response], Sequence[Entry]]


async def _none_stored(_: Sequence[Entry]) -> list[Entry]:
    return []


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
    stored: Callable[[Sequence[Entry]], Awaitable[list[Entry]]] = _none_stored
    """Which of these entries are items already, and so not worth another request."""

    async def request(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        max_bytes: int = MAX_BODY_BYTES,
        truncate: bool = False,
        timeout_s: float = math.inf,
    ) -> Response:
        """One request within the source's rate limit and deadline, whatever its status."""
        source, service = self.source, service_of(url)
        in_all = _REQUESTS_PER_S_IN_ALL.get(service)
        limiter = self.limiters["" if in_all else source.kind.name, service]
        await limiter.wait(1 / min(source.requests_per_s, in_all or math.inf))
        identity = {"User-Agent": source.user_agent} if source.user_agent else {}
        return await self.http.request(
            method,
            url,
            timeout_s=min(timeout_s, source.timeout_s),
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

    async def read(self, url: str, parse: Parser) -> Batch:
        """The entries at `url` if it has changed. `parse` runs off the event loop."""
        download = await self.download(url)
        if download.response is None:
            return download.batch
        return replace(download.batch, entries=await asyncio.to_thread(parse, download.response))

    async def read_all(self, parse: Parser) -> AsyncIterator[Batch]:
        """Read the source's address, once for each watched ticker if it holds `{symbol}`."""
        if self.source.is_per_ticker:
            async for batch in read_each_ticker(self, parse):
                yield batch
        else:
            yield await self.read(self.source.url, parse)


def service_of(url: str) -> str:
    """The domain that a rate limit is kept for: www.sec.gov and data.sec.gov share one."""
    return ".".join((urlsplit(url).hostname or "").split(".")[-2:])


def _validators(cursor: Mapping[str, Any]) -> dict[str, str]:
    if cursor.get("conditional", 0) >= CONDITIONAL_POLLS_IN_A_ROW:
        return {}
    pairs = (("If-None-Match", cursor.get("etag")), ("If-Modified-Since", cursor.get("modified")))
    return {header: value for header, value in pairs if value and value.isascii()}


def _digest(data: bytes) -> str:
    """A short hash. Cursors hold it in place of an address, which may contain a token."""
    return hashlib.sha256(data).hexdigest()[:24]
