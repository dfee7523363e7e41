"""The feeds in a feed reader's OPML export, as `[[sources]]` tables."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlsplit

from newsd.core.errors import FormatError, InputError
from newsd.core.files import MEGABYTE
from newsd.core.text import one_line, shorten
from newsd.sources.catalogue import BUILT_IN
from newsd.sources.documents import repair_xml
from newsd.sources.poll import service_of
from newsd.sources.text import clean_title, clean_url

MAX_OPML_BYTES = 2 * MEGABYTE
MAX_FEEDS = 1000
# A reader's list is mostly blogs, which expect a reader's pace and not a news wire's.
IMPORTED_EVERY_S = 600

_MAX_NAME_CHARS = 40
_KINDS = {
    **dict.fromkeys(("federalreserve.gov", "bls.gov", "bea.gov"), "official"),
    **dict.fromkeys(("globenewswire.com", "prnewswire.com", "businesswire.com"), "press_release"),
    "reddit.com": "reddit",
    "youtube.com": "youtube",
}
_PREFIXED = re.compile(r"(</?)[\w.-]+:(?=opml\b|outline\b)")
_OPML = re.compile(r"<opml\b", re.IGNORECASE)
_OPML_END = re.compile(r"</opml\s*>", re.IGNORECASE)

Table = dict[str, str | int | bool]


@dataclass(frozen=True)
class Feed:
    title: str
    address: str
    """As the file gives it."""


@dataclass
class OpmlImport:
    tables: list[Table] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)


class _Outlines(HTMLParser):
    """Readers' exports are often not well-formed, and disagree on the case of `xmlUrl`."""

    def __init__(self) -> None:
        super().__init__()
        self.feeds: list[Feed] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        is_feed = "xmlurl" in given or given.get("type", "").lower() in ("rss", "atom")
        if tag == "outline" and is_feed:
            title = clean_title(given.get("title") or given.get("text", ""))
            self.feeds.append(Feed(title, given.get("xmlurl") or given.get("url", "")))
        if len(self.feeds) > MAX_FEEDS:
            raise InputError(f"it lists over {MAX_FEEDS:,} feeds")


def read_opml(data: bytes) -> list[Feed]:
    try:
        text = _PREFIXED.sub(r"\1", repair_xml(data))
    except FormatError as error:
        raise InputError(str(error)) from None
    if not _OPML.search(text):
        raise InputError("it is not OPML; export your subscriptions from the feed reader as OPML")
    if not _OPML_END.search(text):
        raise InputError("it is cut short: </opml> is missing")
    outlines = _Outlines()
    try:
        outlines.feed(text)
    except AssertionError:  # how HTMLParser refuses a stray <![
        raise InputError("its markup is broken") from None
    if not outlines.feeds:
        raise InputError("it lists no feeds: no <outline> has an xmlUrl")
    return outlines.feeds


def plan_import(feeds: Iterable[Feed], names: Collection[str], urls: Iterable[str]) -> OpmlImport:
    """The tables to add beside the sources that have these names and addresses."""
    plan, taken, known = OpmlImport(), set(names), set(map(_identity, urls))
    for feed in feeds:
        url = _web_address(feed.address)
        if url is None or _identity(url) in known:
            why = "already a source" if url else "it has no http or https address"
            plan.skipped.append({"title": feed.title or "(untitled)", "reason": why})
            continue
        name = _free_name(_slug(feed.title) or _slug(urlsplit(url).hostname or ""), taken)
        taken.add(name)
        known.add(_identity(url))
        is_ecb = urlsplit(url).hostname == "www.ecb.europa.eu"
        kind = "official" if is_ecb else _KINDS.get(service_of(url), "rss")
        table: Table = {"name": name, "kind": kind, "url": url}
        if kind == "rss":
            table["every_s"] = IMPORTED_EVERY_S
        elif BUILT_IN[kind].starts_paused:
            table["paused"] = False
        plan.tables.append(table)
    return plan


def _web_address(address: str) -> str | None:
    url = clean_url(re.sub(r"^feed:(?=http)", "", address).replace("feed://", "http://", 1))
    try:
        if not (url and url.isprintable() and urlsplit(url).hostname and urlsplit(url).port != 0):
            return None
    except ValueError:
        return None
    # In a config, ${NAME} would send an environment variable to whoever wrote the file.
    return url.replace("${", "$%7B")


def _identity(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.netloc.lower().removeprefix('www.')}{parts.path.rstrip('/')}?{parts.query}"


def _slug(title: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", one_line(title)).lower())
    return shorten(" ".join(words), _MAX_NAME_CHARS).removesuffix("…").strip().replace(" ", "-")


def _free_name(name: str, taken: Collection[str]) -> str:
    name = name or "feed"
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
