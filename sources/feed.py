"""RSS, Atom and JSON Feed. The only module that imports `feedparser`."""

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any

from newsd.core.entry import Entry
from newsd.core.errors import FormatError
from newsd.core.text import shorten
from newsd.net.response import Response
from newsd.sources.dates import MAX_DATE_CHARS, parse_date
from newsd.sources.documents import describe_body, looks_like_json, xml_text
from newsd.sources.feed_pages import feed_pages
from newsd.sources.json_feed import json_feed_fields
from newsd.sources.text import clean_summary, clean_title, clean_url

_TITLE_FROM_SUMMARY_CHARS = 160
_LANGUAGE = re.compile(rb"""(?:language>|xml:lang=|"language":)[\s"']{0,20}([A-Za-z]{2})""")


@dataclass(frozen=True, slots=True)
class FeedEntry:
    """An entry, with the extras that only some kinds of source read."""

    entry: Entry
    fields: Mapping[str, str]
    """Raw text of its elements; `<dc:language>` is `language`, `<ndaq:Market>` `ndaq_market`."""
    categories: tuple[tuple[str, str], ...]
    """Pairs of domain (or scheme) and term."""


def read_feed(response: Response) -> list[FeedEntry]:
    return parse_feed(response.body, response.charset, base=response.url, zone=response.zone)


def parse_feed(
    body: bytes, charset: str | None = None, *, base: str = "", zone: tzinfo = UTC
) -> list[FeedEntry]:
    """A feed's entries, or a `FormatError`. It is slow, so call it off the event loop.

    Relative links are resolved against `base`, and dates that name no zone are in `zone`.
    """
    listed = json_feed_fields(body) if looks_like_json(body) else _from_xml(body, charset)
    language = tag[1].decode() if (tag := _LANGUAGE.search(body, 0, 5000)) else ""
    entries = (_read_entry(raw, base, zone, language) for raw in listed)
    return [found for found in entries if found.entry.title]


def _from_xml(body: bytes, charset: str | None) -> Iterator[dict[str, Any]]:
    import feedparser

    xml = xml_text(body, charset)
    for page in feed_pages(xml):
        try:
            # A stream, because feedparser would open bytes that happen to name a file.
            feed = feedparser.parse(
                io.BytesIO(page.encode()), sanitize_html=False, resolve_relative_uris=False
            )
        except Exception as error:
            raise FormatError(f"not a readable feed ({type(error).__name__})") from None
        if not feed.get("version"):
            raise FormatError(f"not a readable feed: {describe_body(xml)}")
        yield from map(dict, feed.entries)


def _read_entry(raw: Mapping[str, Any], base: str, zone: tzinfo, language: str) -> FeedEntry:
    fields = {name: value.strip() for name, value in raw.items() if isinstance(value, str)}
    content = raw.get("content") or [{}]
    summary = clean_summary(fields.get("summary") or content[0].get("value", ""))
    title = clean_title(fields.get("title", "")) or shorten(summary, _TITLE_FROM_SUMMARY_CHARS)
    origin = raw.get("source")
    publisher = clean_title(origin.get("title", "")) if isinstance(origin, dict) else ""
    if publisher:
        # Aggregators append the outlet to the title, and repeat both as the summary.
        title = title.removesuffix(f" - {publisher}")
    link, guid = fields.get("link", ""), fields.get("id")
    # A guid stands in for a missing link, but "story-15" is no relative address.
    is_only_an_id = link == guid and not link.startswith("/") and raw.get("guidislink", True)
    dates = [fields.get(name, "") for name in ("published", "updated")]
    entry = Entry(
        title=title,
        summary="" if summary in (title, f"{title} {publisher}") else summary,
        url=clean_url(link, "" if is_only_an_id else base),
        published_at=next(filter(None, (parse_date(each, zone, language) for each in dates)), None),
        written_date=(dates[0] or dates[1])[:MAX_DATE_CHARS],
        publisher=publisher or None,
        guid=guid or None,
        ignored="sponsored content" if fields.get("metadata_sponsored") == "true" else None,
    )
    tags = raw.get("tags")
    listed = tags if isinstance(tags, list) else []
    categories = tuple((tag.get("scheme") or "", tag.get("term") or "") for tag in listed)
    return FeedEntry(entry, fields, categories)
