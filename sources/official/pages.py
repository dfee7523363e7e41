"""Releases whose news is only on the page that the feed links to."""

import asyncio
import re
from urllib.parse import urlsplit

from newsd.core.entry import Entry
from newsd.core.errors import FetchError
from newsd.core.files import MEGABYTE, decode_leniently
from newsd.core.text import shorten
from newsd.sources.poll import Poll
from newsd.sources.text import plain_text

# After this a release goes on without its page's text, so that a rate decision is not late.
_DEADLINE_S = 6
_MAX_PAGE_BYTES = MEGABYTE
_MAX_TEXT_CHARS = 8000
_MIN_PARAGRAPH_CHARS = 40

# Each title, with words that its page has and a block page or an error page has not.
_EXPECTED_WORDS = {
    r"^(?:federal reserve issues )?fomc statement": r"Committee|federal funds",
    r"^monetary policy decisions": r"Governing Council",
    r"^personal income and outlays": r"PCE|[Pp]ersonal income",
}
_CONTENT_STARTS = (r"""\sid=["']article["']""", r"<main\b", r"<article\b", r"<body\b")
_CONTENT_END = re.compile(r"""</main>|<footer\b|<div id=["']lastUpdate""", re.IGNORECASE)
_PARAGRAPH_START = re.compile(r"<p(?:\s[^<>]*+)?>", re.IGNORECASE)
_PARAGRAPH_END = re.compile(r"</p>|</?(?:div|ul|table)\b", re.IGNORECASE)
_NOT_THE_TEXT = ("For release at", "For media inquiries", "Implementation Note")


def needs_its_page(entry: Entry) -> bool:
    return _expected_words(entry) is not None


async def page_text(poll: Poll, entry: Entry) -> str | None:
    """The linked page's text, or None. A link to another site is not followed."""
    if not entry.url or _site(entry.url) != _site(poll.source.url):
        return None
    try:
        async with asyncio.timeout(_DEADLINE_S):
            response = await poll.request(entry.url, max_bytes=_MAX_PAGE_BYTES, truncate=True)
        response.raise_for_status()
    except (FetchError, TimeoutError):
        return None
    text = await asyncio.to_thread(article_text, decode_leniently(response.body))
    return text if re.search(_expected_words(entry) or "", text) else None


def article_text(page: str) -> str:
    """The page's own paragraphs, without its menus and footer."""
    starts = (re.search(start, page, re.IGNORECASE) for start in _CONTENT_STARTS)
    if start := next(filter(None, starts), None):
        page = page[start.end() :].partition(">")[2]
    content = _CONTENT_END.split(page, maxsplit=1)[0]
    opened = _PARAGRAPH_START.split(content)[1:]
    marked_up = [_PARAGRAPH_END.split(each, maxsplit=1)[0] for each in opened] or [content]
    paragraphs = [
        text
        for text in map(plain_text, marked_up)
        if len(text) >= _MIN_PARAGRAPH_CHARS and not text.startswith(_NOT_THE_TEXT)
    ]
    return shorten(" ".join(paragraphs), _MAX_TEXT_CHARS)


def _expected_words(entry: Entry) -> str | None:
    fitting = (
        words for title, words in _EXPECTED_WORDS.items() if re.match(title, entry.title, re.I)
    )
    return next(fitting, None)


def _site(url: str) -> str:
    """The host without `www.` or `apps.`, as BEA's feed is on one and its pages on the other."""
    return re.sub(r"^(?:www|apps)\.", "", urlsplit(url).hostname or "")
