"""A brief before any markup. Every string in it is plain text."""

from datetime import datetime

from newsd.core.item import Record


class Entry(Record):
    """A paragraph, or a point in a list."""

    text: str
    url: str | None = None
    label: str = ""
    """What the link is called."""


class Block(Record):
    """Shown in this order; any part may be empty."""

    heading: str = ""
    text: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    points: tuple[Entry, ...] = ()


class Section(Record):
    title: str
    blocks: tuple[Block, ...]


class Brief(Record):
    title: str
    start: datetime
    end: datetime
    opening: str
    sections: tuple[Section, ...]
    notice: str = "This brief informs. It is not advice to buy or sell anything."
