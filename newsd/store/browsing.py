"""Items, deliveries and listed companies, as someone browses them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, or_, select, tuple_

from newsd.core.entry import Listing
from newsd.core.item import Item
from newsd.store.items import ITEM_COLUMNS
from newsd.store.sql import in_chunks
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
    fits = or_(
        LISTINGS.c.ticker == text.upper(),
        LISTINGS.c.name.istartswith(text, autoescape=True),
        LISTINGS.c.name.icontains(f" {text}", autoescape=True),
    )
    exact_first = (LISTINGS.c.ticker == text.upper()).desc()
    query = select(LISTINGS).where(fits).order_by(exact_first, LISTINGS.c.name).limit(limit)
    return [Listing.model_validate(row) for row in connection.execute(query).mappings()]
