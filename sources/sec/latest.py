"""EDGAR's list of latest filings: reading a page of it, and how far back to read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

from newsd.core.entry import Entry
from newsd.core.errors import FormatError
from newsd.core.item import Facts
from newsd.core.record import Record
from newsd.sources.feed import parse_feed

# Forms hold spaces and hyphens and names hold brackets, so the title is anchored on the right.
_TITLE = re.compile(r"(?P<form>.+?) - (?P<name>.+) \((?P<cik>\d{10})\) \((?P<role>[^()]+)\)")
_ACCESSION = re.compile(r"\d{10}-\d{2}-\d{6}")
_INDEX_PAGE = re.compile(r"(/Archives/[\w/-]+)-index\.html?")
_ITEM = re.compile(r"Item (\d\.\d\d):? ?(.*?)(?= Item \d\.\d\d|$)")
_FORM_IN_TEXT = re.compile(r"\b(?:[68]-K|10-[KQ]|(?:SCHEDULE|SC) 13[DG])(?:/A)?\b", re.IGNORECASE)
# The other roles are insiders and holders: the filing is by them, not about them.
_ROLES_OF_THE_COMPANY = ("Filer", "Issuer", "Subject")

# The list ends here, about two business days back.
LAST_START = 5000


@dataclass(frozen=True)
class ListedFiling:
    """One party's line in the list. A filing has one line for each party."""

    form: str
    name: str
    cik: int
    role: str
    accession: str
    items: dict[str, str]
    line: Entry

    @property
    def is_about_this_party(self) -> bool:
        return self.role in _ROLES_OF_THE_COMPANY

    @property
    def key(self) -> str:
        return f"{self.accession}|{self.cik}"

    @property
    def base_form(self) -> str:
        return self.form.removesuffix("/A")

    @property
    def submission_path(self) -> str | None:
        """Where the whole filing is, exhibits included, in one file."""
        if index_page := _INDEX_PAGE.fullmatch(urlsplit(self.line.url or "").path):
            return f"{index_page[1]}.txt"
        if not _ACCESSION.fullmatch(self.accession):
            return None
        folder = f"/Archives/edgar/data/{self.cik}/{self.accession.replace('-', '')}"
        return f"{folder}/{self.accession}.txt"


def read_list(body: bytes) -> list[ListedFiling]:
    lines = parse_feed(body)
    filings = [filing for line in lines if (filing := listed_filing(line.entry))]
    if lines and not filings:
        raise FormatError("not EDGAR's list of latest filings: no title names a form and a CIK")
    return filings


def listed_filing(line: Entry) -> ListedFiling | None:
    title = _TITLE.fullmatch(line.title)
    if not title:
        return None
    accession = _ACCESSION.search(f"{line.guid} {line.url} {line.summary}")
    return ListedFiling(
        form=title["form"],
        name=title["name"],
        cik=int(title["cik"]),
        role=title["role"],
        accession=accession[0] if accession else f"{line.guid} {line.url} {line.published_at}",
        items=dict(_ITEM.findall(line.summary)) if title["form"].startswith("8-K") else {},
        line=line,
    )


def facts_in_text(text: str) -> Facts:
    """The form and items of a filing that someone described in words."""
    form = _FORM_IN_TEXT.search(text)
    items = tuple(dict.fromkeys(number for number, _ in _ITEM.findall(text)))
    return Facts(form=form[0].upper() if form else "8-K" if items else None, form_items=items)


class Bookmark(Record):
    """The top of the list when it was last read without a gap."""

    read_at: datetime
    keys: tuple[str, ...] = ()
    newest_at: datetime | None = None
    retried: bool = False
    """The list has already broken off once on the way back to here."""

    def is_reached_by(self, page: Sequence[ListedFiling]) -> bool:
        """Whether the page's last line is back at the bookmark. A late filing may sit higher."""
        last = page[-1]
        accepted_at = last.line.published_at
        since = self.newest_at or self.read_at
        return last.key in self.keys or (accepted_at is not None and accepted_at < since)


def bookmark_of(top: Sequence[ListedFiling], read_at: datetime) -> Bookmark:
    times = [filing.line.published_at for filing in top if filing.line.published_at]
    return Bookmark(
        read_at=read_at,
        keys=tuple(filing.key for filing in top),
        # A date in the future would make every later page look old.
        newest_at=max((time for time in times if time <= read_at), default=None),
    )


def page_url(url: str, lines_to_skip: int) -> str:
    if not lines_to_skip:
        return url
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    first = int(query["start"]) if query.get("start", "").isdecimal() else 0
    return parts._replace(query=urlencode({**query, "start": first + lines_to_skip})).geturl()
