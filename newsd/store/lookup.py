"""Finding an item from whatever the user has of it: an id, a link or some words."""

import re
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, and_, or_, select, true

from newsd.store.items import StoredItem, stored_from
from newsd.store.tables.news import ITEMS, ItemState

_MAX_WORDS = 30


def find(connection: Connection, text: str, limit: int) -> list[StoredItem]:
    """Newest first, by the most exact reading of `text` that finds anything."""
    for fits in _readings(text):
        query = select(ITEMS).where(fits).order_by(ITEMS.c.published_at.desc()).limit(limit)
        if found := [stored_from(row) for row in connection.execute(query).mappings()]:
            return found
    return []


def set_aside(connection: Connection, text: str | None) -> list[StoredItem]:
    """Those that `text` may mean, or all of them."""
    query = select(ITEMS).where(ITEMS.c.state == ItemState.SET_ASIDE).order_by(ITEMS.c.rank)
    for fits in [true()] if text is None else _readings(text):
        if found := [stored_from(row) for row in connection.execute(query.where(fits)).mappings()]:
            return found
    return []


def _readings(text: str) -> list[ColumnElement[bool]]:
    readings = [or_(ITEMS.c.id == text.removeprefix("sig_"), ITEMS.c.story_id == text)]
    if page := _page_of(text):
        # A link as pasted seldom has the feed's scheme or tracking parameters.
        return [ITEMS.c.url == text, ITEMS.c.url.icontains(page, autoescape=True)]
    readings.append(ITEMS.c.title.icontains(text, autoescape=True))
    if words := re.findall(r"\w+", text)[:_MAX_WORDS]:
        readings.append(and_(*(ITEMS.c.title.icontains(word, autoescape=True) for word in words)))
    return readings


def _page_of(text: str) -> str | None:
    if not re.match(r"https?://", text, re.IGNORECASE):
        return None
    try:
        parts = urlsplit(text)
    except ValueError:
        return None
    return parts.netloc.removeprefix("www.") + parts.path.rstrip("/")
