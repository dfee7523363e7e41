"""RSS and Atom. The only module that imports `feedparser`."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from newsd.core.entry import Entry
from newsd.core.errors import FormatError
from newsd.core.text import shorten
from newsd.sources.dates import parse_date
from newsd.sources.documents import describe_body, repair_xml
from newsd.sources.text import clean_summary, clean_title, clean_url

MAX_FEED_ELEMENTS = 200_000
_TITLE_FROM_SUMMARY_CHARS = 160
_FEED_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|RDF)\b")


@dataclass(frozen=True, slots=True)
class FeedEntry:
    """An entry, with the extras that only some kinds of source read."""

    entry: Entry
    fields: Mapping[str, str]
    """Raw text of its elements; `<dc:language>` is `language`, `<ndaq:Market>` `ndaq_market`."""
    categories: tuple[tuple[str, str], ...]
    """Pairs of domain (or scheme) and term."""


def parse_feed(body: bytes, charset: str | None = None) -> list[FeedEntry]:
    """A feed's entries, or a `FormatError`. It is slow, so call it off the event loop."""
    import feedparser

    xml = repair_xml(body, charset)
    if not _FEED_ROOT.search(xml):
        raise FormatError(f"not a feed: {describe_body(xml)}")
    if xml.count("<") - xml.count("</") > MAX_FEED_ELEMENTS:
        raise FormatError(f"refused: the feed has over {MAX_FEED_ELEMENTS:,} elements")
    try:
        # A stream, because feedparser would open bytes that happen to name a file.
        feed = feedparser.parse(
            io.BytesIO(xml.encode()), sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:
        raise FormatError(f"not a readable feed ({type(error).__name__})") from None
    if not feed.get("version") or (feed.bozo and not feed.entries):
        raise FormatError(f"not a readable feed: {describe_body(xml)}")
    return [found for raw in feed.entries if (found := _read_entry(dict(raw))).entry.title]


def _read_entry(raw: dict[str, Any]) -> FeedEntry:
    fields = {name: value.strip() for name, value in raw.items() if isinstance(value, str)}
    content = raw.get("content") or [{}]
    summary = clean_summary(fields.get("summary") or content[0].get("value", ""))
    title = clean_title(fields.get("title", "")) or shorten(summary, _TITLE_FROM_SUMMARY_CHARS)
    origin = raw.get("source")
    publisher = clean_title(origin.get("title", "")) if isinstance(origin, dict) else ""
    if publisher:
        # Aggregators append the outlet to the title, and repeat both as the summary.
        title = title.removesuffix(f" - {publisher}")
    entry = Entry(
        title=title,
        summary="" if summary in (title, f"{title} {publisher}") else summary,
        url=clean_url(fields.get("link")),
        published_at=parse_date(fields.get("published")) or parse_date(fields.get("updated")),
        publisher=publisher or None,
        guid=fields.get("id") or None,
        ignored="sponsored content" if fields.get("metadata_sponsored") == "true" else None,
    )
    tags = raw.get("tags")
    listed = tags if isinstance(tags, list) else []
    categories = tuple((tag.get("scheme") or "", tag.get("term") or "") for tag in listed)
    return FeedEntry(entry, fields, categories)
