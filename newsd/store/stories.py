"""Reading stories, and items as members of them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, literal, or_, select, tuple_, update

from newsd.core.signal import Timing
from newsd.core.story import Story
from newsd.core.urgency import ALERT_TIERS, Urgency
from newsd.store.items import story_members
from newsd.store.records import rows_among
from newsd.store.signals import TOLD_AS
from newsd.store.tables import ITEMS, SIGNALS, STORIES, STORY_TICKERS, ItemState

_FOLLOWERS = (
    select(*ITEMS.c["id", "timing", "local_impact", "topics", "change", "state", "rank"])
    # By `repeats` alone, lest the planner choose the index on state.
    .where(ITEMS.c.repeats == bindparam("lead_id"))
)
_TIERS = (
    select(TOLD_AS, ITEMS.c.timing)
    .join_from(ITEMS, SIGNALS, SIGNALS.c.item_id == ITEMS.c.id)
    .where(ITEMS.c.story_id == bindparam("story_id"))
)


@dataclass(frozen=True, kw_only=True)
class StoryFilter:
    """The defaults let everything through."""

    tickers: Sequence[str] = ()
    min_urgency: Urgency = Urgency.FYI
    max_urgency: Urgency = Urgency.FLASH
    since: datetime | None = None
    until: datetime | None = None
    """With `since`, the period in which it began."""

    @property
    def tiers(self) -> list[Urgency]:
        return [t for t in Urgency if self.min_urgency.rank <= t.rank <= self.max_urgency.rank]


class Headline(NamedTuple):
    id: str
    title: str
    urgency: Urgency
    first_at: datetime


class Follower(NamedTuple):
    id: str
    timing: Timing
    local_impact: float
    topics: Sequence[str]
    restates: bool


def by_ids(connection: Connection, story_ids: Sequence[str]) -> dict[str, Story]:
    """Those that exist, in the order asked for, with their items but without `facts`."""
    ids = list(dict.fromkeys(story_ids))
    rows = {row["id"]: row for row in rows_among(connection, select(STORIES), STORIES.c.id, ids)}
    members = story_members(connection, list(rows))
    return {
        id_: Story.model_validate({**rows[id_], "items": members.get(id_, ())})
        for id_ in ids
        if id_ in rows
    }


def lead_id(connection: Connection, story_id: str) -> str | None:
    found: str | None = connection.scalar(select(STORIES.c.lead_id).where(STORIES.c.id == story_id))
    return found


def earliest_at(connection: Connection) -> datetime | None:
    """When the oldest stored story began. Each tier is one look at an index."""
    firsts = (select(func.min(STORIES.c.first_at)).where(STORIES.c.urgency == t) for t in Urgency)
    return min(filter(None, map(connection.scalar, firsts)), default=None)


def newest(
    connection: Connection,
    wanted: StoryFilter,
    limit: int | None,
    before: tuple[datetime, str] | None = None,
) -> list[Story]:
    """The latest to begin first. `before` is the `first_at` and id of the last page's last story.

    Each tier of each ticker is one range of an index, of which SQLite reads only the newest end.
    """
    source = STORY_TICKERS if wanted.tickers else STORIES
    time, id_ = source.c.first_at, source.c.story_id if wanted.tickers else source.c.id
    keys: set[tuple[datetime, str]] = set()
    for tier in wanted.tiers:
        scan = select(time, id_).where(source.c.urgency == tier)
        scan = (
            scan.where(source.c.ticker.in_(wanted.tickers)).distinct() if wanted.tickers else scan
        )
        scan = scan.where(time >= wanted.since) if wanted.since else scan
        scan = scan.where(time < wanted.until) if wanted.until else scan
        if before:
            scan = scan.where(time <= before[0], tuple_(time, id_) < before)
        rows = connection.execute(scan.order_by(time.desc(), id_.desc()).limit(limit))
        keys.update((at, story_id) for at, story_id in rows)
    page = sorted(keys, reverse=True)[:limit]
    return list(by_ids(connection, [story_id for _, story_id in page]).values())


def outline(connection: Connection, ticker: str, since: datetime) -> tuple[list[Headline], int]:
    """A ticker's alerts since then, with one story a day of each lower tier; and a full count."""
    links = STORY_TICKERS.c
    its_own = links.ticker == ticker, links.first_at >= since
    alerts = select(links.story_id, literal(1)).where(links.urgency.in_(ALERT_TIERS), *its_own)
    daily = (
        select(func.max(links.story_id), func.count())
        .where(links.urgency.in_(set(Urgency) - set(ALERT_TIERS)), *its_own)
        .group_by(links.urgency, func.date(links.first_at))
    )
    counts = dict(connection.execute(alerts.union_all(daily)).all())
    rows = rows_among(connection, select(*STORIES.c[Headline._fields]), STORIES.c.id, list(counts))
    found = [Headline(r["id"], r["title"], Urgency(r["urgency"]), r["first_at"]) for r in rows]
    return found, sum(counts.values())


def followers_of(connection: Connection, lead_id: str) -> list[Follower]:
    """The repeats that still wait on this item, the most pressing first."""
    rows = connection.execute(_FOLLOWERS, {"lead_id": lead_id})
    waiting = sorted((r for r in rows if r.state == ItemState.FOLLOWING), key=lambda r: r.rank)
    return [
        Follower(row.id, Timing(row.timing), row.local_impact, row.topics, bool(row.change))
        for row in waiting
    ]


def analysed_for(connection: Connection, lead_id: str) -> dict[str, ItemState]:
    """The lead, and those of its repeats that it could not spare an analysis."""
    query = select(ITEMS.c.id, ITEMS.c.state).where(
        or_(ITEMS.c.id == lead_id, ITEMS.c.repeats == lead_id)
    )
    states = {id_: ItemState(state) for id_, state in connection.execute(query)}
    spared = (ItemState.FOLLOWING, ItemState.REPEAT)
    return {id_: state for id_, state in states.items() if state not in spared}


def attach(connection: Connection, item_id: str, signal_item_id: str) -> None:
    values = {"state": ItemState.REPEAT, "shares_signal_of": signal_item_id}
    connection.execute(update(ITEMS).where(ITEMS.c.id == item_id).values(values))


def tiers_told_before(
    connection: Connection, story_ids: Sequence[str], end: datetime, timings: Sequence[Timing]
) -> defaultdict[str, list[Urgency]]:
    """By story, the urgency of each earlier signal with one of these timings."""
    query = (
        select(ITEMS.c.story_id, TOLD_AS)
        .join_from(ITEMS, SIGNALS, SIGNALS.c.item_id == ITEMS.c.id)
        .where(SIGNALS.c.created_at < end, ITEMS.c.timing.in_(timings))
    )
    told: defaultdict[str, list[Urgency]] = defaultdict(list)
    for row in rows_among(connection, query, ITEMS.c.story_id, story_ids):
        told[row["story_id"]].append(Urgency(row["told_as"]))
    return told


def tiers_told(connection: Connection, story_id: str, timing: Timing) -> list[Urgency]:
    """The urgency of each of the story's signals that counts as told, for an item of `timing`."""
    rows = connection.execute(_TIERS, {"story_id": story_id})
    return [Urgency(urgency) for urgency, earlier in rows if Timing(earlier).tells(timing)]
