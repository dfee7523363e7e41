"""What a source hands over: news before the filter, and events on the calendar."""

from dataclasses import dataclass, field
from datetime import datetime

from newsd.core.item import Facts
from newsd.core.record import Record

ECONOMY = "economy"
LOCAL_NAME_CURSOR = "company:"
"""Followed by a ticker, the key of a cursor whose `name` is what its own exchange calls it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """One piece of news as its source told it, in plain text."""

    title: str
    summary: str = ""
    url: str | None = None
    published_at: datetime | None = None
    written_date: str = ""
    """As a feed gave it, for when it could not be read."""
    publisher: str | None = None
    guid: str | None = None
    """The publisher's id. Often unstable, so it is only one cue to identity."""
    key: str | None = None
    """An id that can be trusted alone, such as an accession number. Unique within the kind."""
    follows: str | None = None
    """The key of an earlier entry that this one completes, as a filing's text does its listing."""
    tickers: tuple[str, ...] = ()
    """Companies that the source itself identifies, by CIK or exchange tag."""
    hints: tuple[str, ...] = ()
    """Tickers that the source filed it under, rightly or not."""
    match_text: bool = True
    """False when `tickers` is the whole truth and names in the text would mislead."""
    ignored: str | None = None
    """Why this is not news, such as an advert. It is kept only to explain the silence."""
    facts: Facts = field(default_factory=Facts)


class CalendarEvent(Record):
    title: str
    country: str
    due_at: datetime
    impact: str
    """`high`, `medium`, `low` or `holiday`."""
    forecast: str | None = None
    previous: str | None = None


class Measurement(Record):
    """The latest value of something that is evidence for the lanes, whether or not it is news."""

    subject: str
    """A ticker, or `ECONOMY`."""
    name: str
    at: datetime
    figures: dict[str, float]


class Listing(Record):
    """A row of SEC's ticker map."""

    ticker: str
    cik: int
    name: str
