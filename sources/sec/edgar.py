"""Requests to EDGAR, and the ways in which it refuses them."""

import math
from urllib.parse import urlsplit, urlunsplit

from newsd.core.errors import BlockedError
from newsd.net.response import MAX_BODY_BYTES, Response
from newsd.sources.poll import Poll

# A block lifts after ten minutes under the limit: https://www.sec.gov/os/accessing-edgar-data
BLOCK_S = 600
_BLOCK_PAGES = {
    b"request rate threshold exceeded": "SEC has blocked this address for too many requests",
    b"undeclared automated tool": "SEC refuses the User-Agent: check `contact` in the config",
}
_BLOCK_PAGE_BYTES = 20_000


async def fetch(
    poll: Poll, url: str, *, first_bytes: int | None = None, timeout_s: float = math.inf
) -> Response:
    """A good answer, or as much of it as `first_bytes`. Anything else is a `FetchError`."""
    response = await poll.request(
        url,
        max_bytes=first_bytes or MAX_BODY_BYTES,
        truncate=first_bytes is not None,
        timeout_s=timeout_s,
    )
    reason = _reason_on_block_page(response.body)
    try:
        response.raise_for_status()
    except BlockedError as error:
        raise BlockedError(
            f"{reason} (HTTP {error.status})" if reason else str(error),
            status=error.status,
            retry_after_s=max(error.retry_after_s, BLOCK_S) if error.retry_after_s else None,
        ) from None
    if reason:
        raise BlockedError(reason)
    return response


def edgar_url(poll: Poll, path: str) -> str:
    """The URL of `path` on the source's own origin, wherever the list's links point."""
    origin = urlsplit(poll.source.url)
    return urlunsplit((origin.scheme, origin.netloc, path, "", ""))


def _reason_on_block_page(body: bytes) -> str | None:
    page = body[:_BLOCK_PAGE_BYTES].lower()
    if b"<sec-document>" in page or b"<feed" in page:
        return None  # a filing may quote anything
    return next((reason for sign, reason in _BLOCK_PAGES.items() if sign in page), None)
