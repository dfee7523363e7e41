"""Items, deliveries and listed companies, as someone browses them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, and_, or_, select, true, tuple_

from newsd.core.entry import Listing
from newsd.core.item import Item
from newsd.store.engine.sql import in_chunks
from newsd.store.items import ITEM_COLUMNS, StoredItem, stored_from
from newsd.store.tables.alerts import OUTBOX, DeliveryState
from newsd.store.tables.news import ITEMS, ItemState
from newsd.store.tables.watchlist import LISTINGS

DeliveryKey = tuple[datetime, str, str]
"""When it was queued, its id and its destination."""


def matched_items(
    connection: Connection, limit: int, before: tuple[datetime, str] | None
) -> list[Item]:
    """The newest first."""
    query = select(*ITEM_COLUMNS).where(ITEMS.c.state != ItemState.UNMATCHED)
    if before:
        key = tuple_(ITEMS.c.published_at, ITEMS.c.id)
        query = query.where(ITEMS.c.published_at <= before[0], key < before)
    query = query.order_by(ITEMS.c.published_at.desc(), ITEMS.c.id.desc()).limit(limit)
    return [Item.model_validate(row) for row in connection.execute(query).mappings()]


def story_members(connection: Connection, story_ids: Sequence[str]) -> dict[str, list[Item]]:
    """Each story's items, the earliest first."""
    members: defaultdict[str, list[Item]] = defaultdict(list)
    for chunk in in_chunks(list(set(story_ids))):
        query = select(*ITEM_COLUMNS).where(ITEMS.c.story_id.in_(chunk))
        for row in connection.execute(query.order_by(ITEMS.c.published_at)).mappings():
            members[row["story_id"]].append(Item.model_validate(row))
    return members


def delivery_keys(
    connection: Connection, states: Sequence[DeliveryState], limit: int, before: DeliveryKey | None
) -> list[DeliveryKey]:
    """The newest first."""
    key = OUTBOX.c.queued_at, OUTBOX.c.id, OUTBOX.c.destination
    query = select(*key).order_by(*(column.desc() for column in key)).limit(limit)
    if states:
        query = query.where(OUTBOX.c.state.in_(states))
    if before:
        query = query.where(OUTBOX.c.queued_at <= before[0], tuple_(*key) < before)
    return [(queued_at, id_, name) for queued_at, id_, name in connection.execute(query)]


def listings_like(connection: Connection, text: str, limit: int) -> list[Listing]:
    condition = or_(
        LISTINGS.c.ticker == text.upper(),
        LISTINGS.c.name.istartswith(text, autoescape=True),
        LISTINGS.c.name.icontains(f" {text}", autoescape=True),
    )
    exact_first = (LISTINGS.c.ticker == text.upper()).desc()
    query = select(LISTINGS).where(condition).order_by(exact_first, LISTINGS.c.name).limit(limit)
    return [Listing.model_validate(row) for row in connection.execute(query).mappings()]


_MAX_WORDS = 30


def find(connection: Connection, text: str, limit: int) -> list[StoredItem]:
    """Items that match an id, a link or a title, newest first. The most exact match wins."""
    for condition in _search_conditions(text):
        query = select(ITEMS).where(condition).order_by(ITEMS.c.published_at.desc()).limit(limit)
        if found := [stored_from(row) for row in connection.execute(query).mappings()]:
            return found
    return []


def set_aside(connection: Connection, text: str | None) -> list[StoredItem]:
    """The dead-letter items that match `text`, or all of them."""
    query = select(ITEMS).where(ITEMS.c.state == ItemState.SET_ASIDE).order_by(ITEMS.c.rank)
    for condition in [true()] if text is None else _search_conditions(text):
        if found := [
            stored_from(row) for row in connection.execute(query.where(condition)).mappings()
        ]:
            return found
    return []


def _search_conditions(text: str) -> list[ColumnElement[bool]]:
    conditions = [or_(ITEMS.c.id == text.removeprefix("sig_"), ITEMS.c.story_id == text)]
    if page := _host_and_path(text):
        # A link as pasted seldom has the feed's scheme or tracking parameters.
        return [ITEMS.c.url == text, ITEMS.c.url.icontains(page, autoescape=True)]
    conditions.append(ITEMS.c.title.icontains(text, autoescape=True))
    if words := re.findall(r"\w+", text)[:_MAX_WORDS]:
        conditions.append(and_(*(ITEMS.c.title.icontains(word, autoescape=True) for word in words)))
    return conditions


def _host_and_path(text: str) -> str | None:
    if not re.match(r"https?://", text, re.IGNORECASE):
        return None
    try:
        parts = urlsplit(text)
    except ValueError:
        return None
    return parts.netloc.removeprefix("www.") + parts.path.rstrip("/")
