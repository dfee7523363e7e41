"""Items, deliveries and listed companies, as someone browses them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import ColumnElement, Connection, Select, and_, or_, select, true, tuple_

from newsd.core.entry import Listing
from newsd.core.item import Item
from newsd.store.items import ITEM_COLUMNS, StoredItem, stored_from
from newsd.store.records import read_all, rows_among
from newsd.store.tables.alerts import OUTBOX, DeliveryState
from newsd.store.tables.news import ITEMS, ItemState
from newsd.store.watchlist import LISTINGS

_MAX_WORDS = 30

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
    return read_all(connection, Item, query)


def story_members(connection: Connection, story_ids: Sequence[str]) -> dict[str, list[Item]]:
    """Each story's items, the earliest first."""
    members: defaultdict[str, list[Item]] = defaultdict(list)
    query = select(*ITEM_COLUMNS).order_by(ITEMS.c.published_at)
    for row in rows_among(connection, query, ITEMS.c.story_id, list(set(story_ids))):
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
    return read_all(connection, Listing, query)


def find(connection: Connection, text: str, limit: int) -> list[StoredItem]:
    """Items that match an id, a link or a title, newest first. The most exact match wins."""
    query = select(ITEMS).order_by(ITEMS.c.published_at.desc()).limit(limit)
    return _best_matches(connection, query, text)


def set_aside(connection: Connection, text: str | None) -> list[StoredItem]:
    """The dead-letter items that match `text`, or all of them."""
    query = select(ITEMS).where(ITEMS.c.state == ItemState.SET_ASIDE).order_by(ITEMS.c.rank)
    return _best_matches(connection, query, text)


def _best_matches(connection: Connection, query: Select[Any], text: str | None) -> list[StoredItem]:
    for condition in [true()] if text is None else _search_conditions(text):
        if rows := connection.execute(query.where(condition)).mappings().all():
            return [stored_from(row) for row in rows]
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
