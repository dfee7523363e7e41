"""Signals."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice

from sqlalchemy import Connection, RowMapping, bindparam, func, select, update

from newsd.core.item import Item
from newsd.core.move import PRICES
from newsd.core.signal import MAY_ALERT, PastSignal, Pick, Signal, Summary, Timing
from newsd.core.urgency import ALERT_TIERS, Urgency
from newsd.store import signal_index, story_updates
from newsd.store.engine.sql import insert_missing
from newsd.store.items import ITEM_COLUMNS
from newsd.store.records import read_all
from newsd.store.tables import ITEMS, SIGNAL_TICKERS, SIGNALS, ItemState

RECENT_WINDOW = timedelta(hours=24)
RECENT_LIMIT = 5
_TOLD_WINDOW, _TOLD_LIMIT = timedelta(days=7), 6
# The audit asks the model about one item in ten, however slight the news.
_MOST_LOCAL_TO_ONE_ASKED = 20

_OWN_COLUMNS = {"item", "summary_en", "summary_zh", "orchestrator"}
WITH_ITEM = select(
    *ITEM_COLUMNS, *SIGNALS.c["body", "summary_en", "summary_zh", "orchestrator"]
).join_from(SIGNALS, ITEMS, SIGNALS.c.item_id == ITEMS.c.id)
_LIVE = ITEMS.c.timing.in_(MAY_ALERT)
TOLD_AS = func.coalesce(SIGNALS.c.held_to, SIGNALS.c.urgency).label("told_as")
_FOR_ITEM = WITH_ITEM.where(SIGNALS.c.item_id == bindparam("item_id"))
_UPDATE = update(SIGNALS).where(SIGNALS.c.id == bindparam("signal_id"))
_RECENT = (
    select(ITEMS.c.published_at, ITEMS.c.title, SIGNALS.c.urgency, SIGNALS.c.signal_type)
    .join_from(SIGNAL_TICKERS, SIGNALS)
    .join(ITEMS, SIGNALS.c.item_id == ITEMS.c.id)
    .where(SIGNAL_TICKERS.c.ticker == bindparam("ticker"), ITEMS.c.id != bindparam("item_id"))
    .where(SIGNAL_TICKERS.c.published_at.between(bindparam("start"), bindparam("end")))
    .order_by(SIGNAL_TICKERS.c.published_at.desc())
    .limit(RECENT_LIMIT)
)
_TOLD_HEADLINES = (
    select(*ITEMS.c["story_id", "title", "timing"])
    .join_from(SIGNAL_TICKERS, SIGNALS)
    .join(ITEMS, SIGNALS.c.item_id == ITEMS.c.id)
    .where(SIGNAL_TICKERS.c.ticker.in_(bindparam("tickers", expanding=True)))
    .where(SIGNAL_TICKERS.c.published_at.between(bindparam("start"), bindparam("end")))
    .where(TOLD_AS.in_(ALERT_TIERS), ITEMS.c.source_kind != PRICES)
    .order_by(SIGNAL_TICKERS.c.published_at, ITEMS.c.id)
)


def add(connection: Connection, signal: Signal) -> bool:
    """False if its item already has a signal, which then stands."""
    row = {
        "id": signal.id,
        "item_id": signal.item.id,
        "created_at": signal.created_at,
        "urgency": signal.urgency,
        "held_to": signal.held_to,
        "signal_type": signal.signal_type,
        "summary_en": signal.summary_en,
        "summary_zh": signal.summary_zh,
        "orchestrator": signal.orchestrator and signal.orchestrator.model_dump_json(),
        "body": signal.model_dump_json(exclude=_OWN_COLUMNS),
    }
    if not insert_missing(connection, SIGNALS, [row]):
        return False
    link = {"signal_id": signal.id, "published_at": signal.item.published_at}
    insert_missing(connection, SIGNAL_TICKERS, [{**link, "ticker": t} for t in signal.item.touches])
    texts = signal.item.title, signal.item.summary, signal.summary_en, signal.summary_zh
    signal_index.add(connection, signal.id, *signal.item.tickers, *texts)
    story_updates.add_signal(connection, signal)
    return True


def set_summary(connection: Connection, signal_id: str, summary: Summary) -> None:
    values = {"signal_id": signal_id, "summary_en": summary.en, "summary_zh": summary.zh}
    connection.execute(_UPDATE, values)
    signal_index.extend(connection, signal_id, summary.en, summary.zh)


def set_pick(connection: Connection, signal_id: str, pick: Pick) -> None:
    connection.execute(_UPDATE, {"signal_id": signal_id, "orchestrator": pick.model_dump_json()})


def for_item(connection: Connection, item_id: str) -> Signal | None:
    row = connection.execute(_FOR_ITEM, {"item_id": item_id}).mappings().first()
    return signal_from(row) if row else None


def of_story(connection: Connection, story_id: str) -> list[Signal]:
    """In the order in which they were written."""
    query = WITH_ITEM.where(ITEMS.c.story_id == story_id)
    query = query.order_by(SIGNALS.c.created_at, ITEMS.c.rank, SIGNALS.c.id)
    return [signal_from(row) for row in connection.execute(query).mappings()]


def newest(connection: Connection, limit: int | None) -> list[Signal]:
    query = WITH_ITEM.order_by(SIGNALS.c.created_at.desc(), SIGNALS.c.id).limit(limit)
    return [signal_from(row) for row in connection.execute(query).mappings()]


def recent_on(connection: Connection, item: Item) -> list[PastSignal]:
    """The last few signals on the item's tickers in the day before it."""
    end: datetime = item.published_at
    window = {"item_id": item.id, "start": end - RECENT_WINDOW, "end": end}
    found: list[PastSignal] = []
    for ticker in item.touches:
        found += read_all(connection, PastSignal, _RECENT, ticker=ticker, **window)
    return latest_few(found)


def already_told(connection: Connection, item: Item, timing: Timing) -> list[str]:
    """The headlines that alerted on the item's companies in the last week, oldest first.

    One for each story. Its own story is left out, as code decides what is new in that, and so
    are price moves, whose cause may be just what the item brings.
    """
    span = {"start": item.published_at - _TOLD_WINDOW, "end": item.first_seen_at}
    rows = connection.execute(_TOLD_HEADLINES, {"tickers": item.named, **span})
    first: dict[str, str] = {}
    for story_id, title, earlier in rows:
        if story_id != item.story_id and Timing(earlier).tells(timing):
            first.setdefault(story_id, title)
    return list(first.values())[-_TOLD_LIMIT:]


def latest_few(found: Iterable[PastSignal]) -> list[PastSignal]:
    """The oldest first, and once each though it was found under several tickers."""
    by_key = {(past.published_at, past.title): past for past in found}
    return [by_key[key] for key in sorted(by_key)[-RECENT_LIMIT:]]


def signal_from(row: RowMapping) -> Signal:
    own_columns = {
        "item": Item.model_validate(row),
        "summary_en": row["summary_en"],
        "summary_zh": row["summary_zh"],
        "orchestrator": row["orchestrator"] and json.loads(row["orchestrator"]),
    }
    return Signal.model_validate(json.loads(row["body"]) | own_columns)


def newest_live(connection: Connection, limit: int) -> list[Signal]:
    """The newest first, without what never reached the model: old news, moves and `local_only`."""
    query = WITH_ITEM.where(_LIVE, ITEMS.c.source_kind != PRICES)
    query = query.order_by(SIGNALS.c.created_at.desc()).limit(limit * _MOST_LOCAL_TO_ONE_ASKED)
    found = map(signal_from, connection.execute(query).mappings().all())
    return list(islice((signal for signal in found if not signal.is_local_only), limit))


def since(connection: Connection, start: datetime, timings: Sequence[Timing]) -> Iterator[Signal]:
    """The oldest first."""
    query = WITH_ITEM.where(ITEMS.c.timing.in_(timings), SIGNALS.c.created_at >= start)
    query = query.order_by(SIGNALS.c.created_at, ITEMS.c.published_at, ITEMS.c.rank, ITEMS.c.id)
    return map(signal_from, connection.execute(query).mappings())


def told_as(
    connection: Connection,
    tiers: Sequence[Urgency],
    start: datetime,
    limit: int,
    until: datetime | None = None,
) -> list[Signal]:
    """Those written since `start` that the tickers' rules leave at these tiers, latest first."""
    query = WITH_ITEM.where(TOLD_AS.in_(tiers), SIGNALS.c.created_at >= start)
    if until:
        query = query.where(SIGNALS.c.created_at < until)
    query = query.order_by(SIGNALS.c.created_at.desc()).limit(limit)
    return [signal_from(row) for row in connection.execute(query).mappings()]


def count_since(connection: Connection, start: datetime) -> int:
    return connection.scalar(select(func.count()).where(SIGNALS.c.created_at >= start)) or 0


def why_unanswered(connection: Connection) -> str | None:
    """If any item waits in the inbox because no lane answered, the reason."""
    query = select(func.max(ITEMS.c.note)).where(
        ITEMS.c.state == ItemState.INBOX, ITEMS.c.attempts > 0, _LIVE
    )
    why: str | None = connection.scalar(query)
    return why


def between(connection: Connection, after: datetime, until: datetime) -> Iterator[Signal]:
    """One at a time."""
    query = WITH_ITEM.where(SIGNALS.c.created_at > after, SIGNALS.c.created_at <= until)
    return map(signal_from, connection.execute(query).mappings())


def count_set_aside(connection: Connection, after: datetime, until: datetime) -> int:
    in_period = ITEMS.c.first_seen_at > after, ITEMS.c.first_seen_at <= until
    query = select(func.count()).where(ITEMS.c.state == ItemState.SET_ASIDE, *in_period)
    return connection.scalar(query) or 0
