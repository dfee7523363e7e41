"""Items: storing them, recognising them by their keys, and listing them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, select

from newsd.core.item import Item
from newsd.core.signal import Timing
from newsd.core.source_kinds import Origin, kinds_with
from newsd.core.urgency import Urgency
from newsd.store import story_updates
from newsd.store.engine.sql import in_chunks, insert_missing
from newsd.store.records import read_all, rows_among
from newsd.store.tables import ITEMS, SEEN_KEYS, SIGNALS, STORIES, ItemState

_MAX_ALERTS_RECALLED = 5_000

ITEM_COLUMNS = [ITEMS.c[name] for name in Item.model_fields]
_OFFICIAL = (
    select(*ITEM_COLUMNS)
    .where(ITEMS.c.source_kind.in_(sa.bindparam("kinds")))
    .where(ITEMS.c.published_at.between(sa.bindparam("start"), sa.bindparam("end")))
    .order_by(ITEMS.c.published_at.desc())
    .limit(sa.bindparam("limit"))
)
_STATES = select(ITEMS.c.id, ITEMS.c.state)
_NO_STORY = (ItemState.UNMATCHED, ItemState.SET_ASIDE)
_ONE = select(ITEMS).where(ITEMS.c.id == sa.bindparam("item_id"))


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredItem:
    item: Item
    timing: Timing
    state: ItemState
    rank: float = 0.0
    """Its place in the inbox; lower goes first."""
    local_impact: float = 0.0
    coverage: Mapping[str, Any] = field(default_factory=dict)
    """The flow of news before it, as the local analyst measured it on arrival."""
    repeats: str | None = None
    """The earlier item whose facts it only repeats."""
    shares_signal_of: str | None = None
    """The item whose signal stands for it: that one, or another of its repeats."""
    change: Mapping[str, Any] | None = None
    """How it changes the facts of the story that it joined."""
    attempts: int = 0
    unended_tries: int = 0
    note: str | None = None
    """Why it was ignored, is waiting or was set aside."""
    claimed_until: datetime | None = None
    stored_at: datetime | None = None
    """Where that is not when it was first seen."""

    @property
    def topics(self) -> Sequence[str]:
        return self.item.topics

    @property
    def restates(self) -> bool:
        """It differs from the item that it repeats, though only in its words."""
        return bool(self.repeats and self.change)


def add(connection: Connection, stored: Sequence[StoredItem]) -> None:
    """Store new items. One that was unmatched before is replaced, as it may match now."""
    ids = [each.item.id for each in stored]
    states = {row["id"]: row["state"] for row in rows_among(connection, _STATES, ITEMS.c.id, ids)}
    replaced = [id_ for id_, state in states.items() if state == ItemState.UNMATCHED]
    for chunk in in_chunks(replaced):
        connection.execute(sa.delete(ITEMS).where(ITEMS.c.id.in_(chunk)))
    new = [e for e in stored if states.get(e.item.id, ItemState.UNMATCHED) == ItemState.UNMATCHED]
    insert_missing(connection, ITEMS, [_to_row(each) for each in new])
    story_updates.add_items(connection, [each.item for each in new if each.state not in _NO_STORY])


def remember_keys(connection: Connection, keys: Sequence[tuple[str, str]]) -> None:
    insert_missing(connection, SEEN_KEYS, [{"key": key, "item_id": id_} for key, id_ in keys])


def by_key(connection: Connection, keys: Sequence[str]) -> dict[str, list[StoredItem]]:
    found: defaultdict[str, list[StoredItem]] = defaultdict(list)
    query = select(SEEN_KEYS.c.key, ITEMS).join(ITEMS)
    for row in rows_among(connection, query, SEEN_KEYS.c.key, keys):
        found[row["key"]].append(stored_from(row))
    return found


def by_id(connection: Connection, ids: Sequence[str]) -> dict[str, StoredItem]:
    rows = rows_among(connection, select(ITEMS), ITEMS.c.id, ids)
    return {row["id"]: stored_from(row) for row in rows}


def one(connection: Connection, item_id: str) -> StoredItem:
    return stored_from(connection.execute(_ONE, {"item_id": item_id}).mappings().one())


def newest(connection: Connection, limit: int | None) -> list[Item]:
    query = select(*ITEM_COLUMNS).where(ITEMS.c.state != ItemState.UNMATCHED).limit(limit)
    return read_all(connection, Item, query.order_by(ITEMS.c.published_at.desc(), ITEMS.c.id))


def polled_since(connection: Connection, start: datetime, limit: int) -> list[StoredItem]:
    """The newest matched items from the sources, oldest first."""
    query = (
        select(ITEMS)
        .where(ITEMS.c.published_at >= start, ITEMS.c.state != ItemState.UNMATCHED)
        .where(ITEMS.c.timing != Timing.OFFLINE)
        .order_by(ITEMS.c.published_at.desc())
        .limit(limit)
    )
    return [stored_from(row) for row in connection.execute(query).mappings()][::-1]


def since(
    connection: Connection, start: datetime, timings: Sequence[Timing]
) -> Iterator[StoredItem]:
    """The unmatched too, in the order of arrival."""
    query = select(ITEMS).where(ITEMS.c.first_seen_at >= start, ITEMS.c.timing.in_(timings))
    rows = connection.execute(query.order_by(*ITEMS.c["first_seen_at", "published_at", "id"]))
    return map(stored_from, rows.mappings())


def analysed_between(
    connection: Connection, id_prefix: str, start: datetime, end: datetime
) -> Iterator[StoredItem]:
    """Matched items from earlier runs of `analyze`, oldest first, one at a time."""
    query = (
        select(ITEMS)
        .where(ITEMS.c.published_at.between(start, end), ITEMS.c.state != ItemState.UNMATCHED)
        .where(_of_run(id_prefix))
        .order_by(ITEMS.c.published_at)
    )
    return map(stored_from, connection.execute(query).mappings())


def of_alerts_between(
    connection: Connection, start: datetime, end: datetime, id_prefix: str | None = None
) -> list[StoredItem]:
    """The latest few thousand items that reached ALERT, oldest first.

    From the sources, or with `id_prefix` from earlier runs of `analyze`.
    """
    told = select(STORIES.c.id).where(
        STORIES.c.urgency.in_((Urgency.ALERT, Urgency.FLASH)),
        STORIES.c.first_at.between(start, end),
    )
    query = (
        select(ITEMS)
        .join(SIGNALS, SIGNALS.c.item_id == ITEMS.c.id)
        .where(ITEMS.c.story_id.in_(told), ITEMS.c.published_at < end)
        .where(SIGNALS.c.urgency.in_((Urgency.ALERT, Urgency.FLASH)))
        .where(_of_run(id_prefix) if id_prefix else ITEMS.c.timing != Timing.OFFLINE)
        .order_by(ITEMS.c.published_at.desc())
        .limit(_MAX_ALERTS_RECALLED)
    )
    return [stored_from(row) for row in connection.execute(query).mappings()][::-1]


def _of_run(id_prefix: str) -> sa.ColumnElement[bool]:
    return sa.and_(ITEMS.c.timing == Timing.OFFLINE, ITEMS.c.id.startswith(id_prefix))


def official_between(
    connection: Connection, start: datetime, end: datetime, limit: int
) -> list[Item]:
    """Newest first, whether or not they passed the filter."""
    return read_all(
        connection,
        Item,
        _OFFICIAL,
        kinds=kinds_with(Origin.AGENCY),
        start=start,
        end=end,
        limit=limit,
    )


def stored_from(row: sa.RowMapping) -> StoredItem:
    return StoredItem(
        item=Item.model_validate(row),
        timing=Timing(row["timing"]),
        state=ItemState(row["state"]),
        rank=row["rank"],
        local_impact=row["local_impact"],
        coverage=row["coverage"],
        repeats=row["repeats"],
        shares_signal_of=row["shares_signal_of"],
        change=row["change"],
        attempts=row["attempts"],
        unended_tries=row["unended_tries"],
        note=row["note"],
        claimed_until=row["claimed_until"],
    )


def _to_row(stored: StoredItem) -> dict[str, Any]:
    reading = stored.item.reading
    return {
        **stored.item.model_dump(),
        "facts": stored.item.facts.model_dump(mode="json", exclude_defaults=True),
        "reading": reading and reading.model_dump(exclude_defaults=True),
        "coverage": dict(stored.coverage),
        "stored_at": stored.stored_at or stored.item.first_seen_at,
        "timing": stored.timing,
        "state": stored.state,
        "rank": stored.rank,
        "local_impact": stored.local_impact,
        "repeats": stored.repeats,
        "change": stored.change,
        "attempts": stored.attempts,
        "note": stored.note,
        "claimed_until": stored.claimed_until,
    }


def matched_items(
    connection: Connection, limit: int, before: tuple[datetime, str] | None
) -> list[Item]:
    """The newest first."""
    query = select(*ITEM_COLUMNS).where(ITEMS.c.state != ItemState.UNMATCHED)
    if before:
        key = sa.tuple_(ITEMS.c.published_at, ITEMS.c.id)
        query = query.where(ITEMS.c.published_at <= before[0], key < before)
    query = query.order_by(ITEMS.c.published_at.desc(), ITEMS.c.id.desc()).limit(limit)
    return read_all(connection, Item, query)


def story_members(connection: Connection, story_ids: Sequence[str]) -> dict[str, list[Item]]:
    """Each story's items, the earliest first."""
    members: defaultdict[str, list[Item]] = defaultdict(list)
    query = select(*ITEM_COLUMNS).order_by(*ITEMS.c["published_at", "first_seen_at", "rank", "id"])
    for row in rows_among(connection, query, ITEMS.c.story_id, list(set(story_ids))):
        members[row["story_id"]].append(Item.model_validate(row))
    return members
