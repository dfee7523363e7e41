"""Lists of documents that give a day but no time: the Federal Register's and FRED's."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

from newsd.core.clock import NEW_YORK, as_utc
from newsd.core.entry import Entry
from newsd.core.item import Facts
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting
from newsd.sources.econ_calendar import major_release
from newsd.sources.text import clean_summary, clean_title, clean_url

_REGISTER_APPEARS = time(6)
_DATA_APPEARS = time(8, 30)
# Trade measures name countries and products, never the companies that they hit.
_TRADE_MEASURE = re.compile(
    r"\b(?:tariffs?|export controls?|entity list|section (?:232|301)|adjusting imports"
    r"|(?:imposing|additional) (?:\w+ )?(?:duties|sanctions)|advanced computing"
    r"|outbound investment|foreign[- ]produced direct product)\b",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(
    r"information collection|\bmeetings?\b|\bcorrections?\b|tariff[- ]rate quota|tariff filing"
    r"|^continuation of",
    re.IGNORECASE,
)


def read_register(document: Any, now: datetime) -> list[Entry]:
    """Published documents, or those on public inspection. With none, `results` is left out."""
    with expecting("a list of Federal Register documents"):
        return [_document(row, now) for row in document.get("results") or () if row.get("title")]


def read_release_dates(document: Any, now: datetime) -> list[Entry]:
    """An entry for each major release that is out. FRED also lists minor and future ones."""
    today = now.astimezone(NEW_YORK).date()
    with expecting("a list of FRED releases"):
        listed = [
            (clean_title(row["release_name"]), date.fromisoformat(row["date"]), row["release_id"])
            for row in document["release_dates"]
        ]
        return [
            Entry(
                title=f"FRED has new data for {name}",
                url=f"https://fred.stlouisfed.org/release?rid={int(number)}",
                published_at=at,
                publisher="FRED",
                key=f"release {number}|{day}",
                match_text=False,
                facts=Facts(market_wide=True),
            )
            for name, day, number in listed
            if day <= today and major_release(name) == name
            if (at := as_utc(datetime.combine(day, _DATA_APPEARS, NEW_YORK))) <= now
        ]


def _document(row: Mapping[str, Any], now: datetime) -> Entry:
    title = clean_title(row["title"])
    names = (agency.get("name") or agency.get("raw_name") for agency in row.get("agencies") or ())
    origin = ", ".join(filter(None, [row.get("type"), *names]))
    abstract = row.get("abstract") or ""
    filed_at = parse_date(row.get("filed_at"))
    is_trade_measure = bool(_TRADE_MEASURE.search(title) and not _PAPERWORK.search(title))
    return Entry(
        title=title,
        summary=clean_summary(f"{abstract} ({origin})" if origin else abstract),
        url=clean_url(row.get("html_url")),
        published_at=filed_at or _published_at(row.get("publication_date"), now),
        publisher="Federal Register",
        # The same on inspection and in print, so that a document is told once.
        key=f"register|{row['document_number']}",
        facts=Facts(market_wide=is_trade_measure),
    )


def _published_at(day: str | None, now: datetime) -> datetime | None:
    """When a past day's document appeared. None for today's, which would look hours old."""
    published = date.fromisoformat(day) if day else None
    if published is None or published >= now.astimezone(NEW_YORK).date():
        return None
    return as_utc(datetime.combine(published, _REGISTER_APPEARS, NEW_YORK))
