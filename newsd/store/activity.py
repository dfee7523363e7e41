"""How much the pipeline has done lately, and how fast."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, func, select, tuple_

from newsd.core.signal import Timing
from newsd.core.urgency import Urgency
from newsd.store.outbox import OUTBOX, DeliveryState
from newsd.store.tables import ITEMS, SIGNALS, ItemState

SAMPLE = 2000

DeliveryKey = tuple[datetime, str, str]
"""When it was queued, its id and its destination."""


def oldest_waiting_at(connection: Connection) -> datetime | None:
    """When the item that has waited longest for a signal arrived. `analyze` minds its own."""
    query = select(func.min(ITEMS.c.first_seen_at)).where(
        ITEMS.c.state == ItemState.INBOX, ITEMS.c.timing != Timing.OFFLINE
    )
    oldest: datetime | None = connection.scalar(query)
    return oldest


def last_signal_at(connection: Connection) -> datetime | None:
    latest: datetime | None = connection.scalar(select(func.max(SIGNALS.c.created_at)))
    return latest


def waits_since(connection: Connection, start: datetime) -> dict[str, list[float]]:
    """The seconds that the latest live items spent at each stage."""
    scored = connection.execute(
        select(ITEMS.c.published_at, ITEMS.c.first_seen_at, SIGNALS.c.created_at)
        .join_from(SIGNALS, ITEMS, SIGNALS.c.item_id == ITEMS.c.id)
        .where(SIGNALS.c.created_at >= start, ITEMS.c.timing == Timing.LIVE)
        .order_by(SIGNALS.c.created_at.desc())
        .limit(SAMPLE)
    ).all()
    sent = connection.execute(
        select(OUTBOX.c.queued_at, OUTBOX.c.sent_at)
        .where(OUTBOX.c.queued_at >= start, OUTBOX.c.sent_at.is_not(None))
        .where(OUTBOX.c.signal_id.is_not(None))
        .where(OUTBOX.c.urgency.in_([tier for tier in Urgency if tier.is_alert]))
        .order_by(OUTBOX.c.queued_at.desc())
        .limit(SAMPLE)
    ).all()
    return {
        "found": [_seconds(published, seen) for published, seen, _ in scored],
        "scored": [_seconds(seen, created) for _, seen, created in scored],
        "delivered": [_seconds(queued, left) for queued, left in sent],
    }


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


def _seconds(start: datetime, end: datetime) -> float:
    return max((end - start).total_seconds(), 0)
