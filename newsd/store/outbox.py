"""Alerts and whether each destination has received them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select, update

from newsd.core.signal import Signal
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.sql import insert_missing
from newsd.store.tables.alerts import OUTBOX, DeliveryState
from newsd.store.tables.news import SIGNALS

_WAITING = OUTBOX.c.state == DeliveryState.WAITING


@dataclass(frozen=True, slots=True)
class Delivery:
    signal: Signal
    destination: str
    attempts: int


@dataclass(frozen=True)
class Backlog:
    destination: str
    state: str
    count: int
    last_error: str | None


def queue(
    connection: Connection, signal: Signal, destinations: Sequence[str], now: datetime
) -> None:
    alert = {
        "signal_id": signal.id,
        "state": DeliveryState.WAITING,
        "urgency_rank": signal.urgency.rank,
        "queued_at": now,
        "next_try_at": now,
        "attempts": 0,
    }
    insert_missing(connection, OUTBOX, [{**alert, "destination": name} for name in destinations])


def due(
    connection: Connection, destination: str, now: datetime, limit: int, skip: Collection[str]
) -> list[Delivery]:
    query = (
        WITH_ITEM.add_columns(OUTBOX.c.attempts)
        .join(OUTBOX, OUTBOX.c.signal_id == SIGNALS.c.id)
        .where(_WAITING, OUTBOX.c.destination == destination, OUTBOX.c.next_try_at <= now)
        .where(OUTBOX.c.signal_id.not_in(skip))
        .order_by(OUTBOX.c.urgency_rank.desc(), OUTBOX.c.attempts, OUTBOX.c.queued_at)
        .limit(limit)
    )
    rows = connection.execute(query).mappings()
    return [Delivery(signal_from(row), destination, row["attempts"]) for row in rows]


def make_all_due(connection: Connection, now: datetime) -> None:
    connection.execute(update(OUTBOX).where(_WAITING).values(next_try_at=now))


def record_sent(connection: Connection, delivery: Delivery, now: datetime) -> None:
    _record_attempt(connection, delivery, state=DeliveryState.SENT, sent_at=now, last_error=None)


def record_failure(
    connection: Connection, delivery: Delivery, error: str, next_try_at: datetime | None
) -> None:
    """With no next try the delivery has failed for good."""
    outcome = {"next_try_at": next_try_at} if next_try_at else {"state": DeliveryState.FAILED}
    _record_attempt(connection, delivery, last_error=error, **outcome)


def backlog(connection: Connection) -> list[Backlog]:
    """What has not arrived, by destination."""
    query = (
        select(OUTBOX.c.destination, OUTBOX.c.state, func.count(), func.max(OUTBOX.c.last_error))
        .where(OUTBOX.c.state.in_((DeliveryState.WAITING, DeliveryState.FAILED)))
        .group_by(OUTBOX.c.destination, OUTBOX.c.state)
    )
    return [Backlog(*row) for row in connection.execute(query)]


def _record_attempt(connection: Connection, delivery: Delivery, **values: object) -> None:
    connection.execute(
        update(OUTBOX)
        .where(OUTBOX.c.signal_id == delivery.signal.id)
        .where(OUTBOX.c.destination == delivery.destination)
        .values(attempts=OUTBOX.c.attempts + 1, **values)
    )
