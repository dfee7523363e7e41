"""Alerts, digests and notices, and whether each destination has received them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Index,
    RowMapping,
    bindparam,
    case,
    func,
    select,
    update,
)

from newsd.core.paging import WHOLE, Excerpt, Window
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.store.engine.sql import in_chunks, insert_missing
from newsd.store.records import define_table, read_excerpt
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables import ITEMS, SIGNALS

REQUESTED = "requested"
"""The `reason` of a muted alert that the user has since asked for."""
_FAILING_FROM_TRIES = 5


class DeliveryState(StrEnum):
    WAITING = "waiting"
    FOR_DIGEST = "for_digest"
    """Goes inside a digest, and counts as sent when that is."""
    SENT = "sent"
    FAILED = "failed"


class DeliveryKind(StrEnum):
    SIGNAL = "signal"
    NOTICE = "notice"
    DIGEST = "digest"
    TEXT = "text"
    REPLY = "reply"
    """Text that the user has just asked for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """One thing to tell one destination, which is named here and addressed only in the config."""

    id: str
    """For a signal, the signal's."""
    destination: str
    kind: DeliveryKind
    title: str
    queued_at: datetime
    next_try_at: datetime
    body: str | None = None
    """What is to be said, as JSON. An alert has none until it is sent and may be edited."""
    state: DeliveryState = DeliveryState.WAITING
    urgency: Urgency = Urgency.ALERT
    tickers: tuple[str, ...] = ()
    hard_rule: bool = False
    official: bool = False
    """Its hard rule rests on a filing or a halt."""
    late: bool = False
    updates_story: bool = False
    reason: str | None = None
    """`snoozed`, `muted`, `raised`, `requested` or `ticker_rule`, if it does not go as scored."""
    attempts: int = 0
    last_error: str | None = None
    rejected: bool = False
    """The service objected to a message that held it, so it is now tried alone."""
    parts_sent: int = 0
    sent_at: datetime | None = None
    sent_in: str | None = None
    """The digest that carries it, or the first alert of its message."""
    edit_reference: str | None = None
    """The service's name for the message, for as long as it may be filled in."""
    has_summary: bool = False

    @property
    def is_signal(self) -> bool:
        return self.kind is DeliveryKind.SIGNAL

    @property
    def must_get_through(self) -> bool:
        """Neither quiet hours, a snooze nor a mute may keep it back."""
        return self.urgency is Urgency.FLASH or self.official or self.is_asked_for

    @property
    def is_asked_for(self) -> bool:
        return self.kind is DeliveryKind.REPLY or self.reason == REQUESTED


@dataclass(frozen=True)
class Backlog:
    destination: str
    state: str
    count: int
    last_error: str | None
    most_attempts: int
    last_queued_at: datetime

    @property
    def keeps_failing(self) -> bool:
        return self.state == DeliveryState.WAITING and self.most_attempts >= _FAILING_FROM_TRIES


OUTBOX = define_table(
    "outbox",
    Delivery,
    signal_id=str | None,
    primary_key=["id", "destination"],
    indexed=["signal_id", "queued_at", "sent_in", "edit_reference"],
    deleted_with={"signal_id": "signals.id"},
    not_stored=["has_summary"],
)
Index("ix_outbox_state_destination", OUTBOX.c.state, OUTBOX.c.destination)
Index("ix_outbox_destination_sent_at", OUTBOX.c.destination, OUTBOX.c.sent_at)
_STORED = [field.name for field in fields(Delivery) if field.name in OUTBOX.c]
_ALL = select(OUTBOX, SIGNALS.c.summary_en.is_not(None).label("has_summary")).outerjoin(SIGNALS)
_HERE = _ALL.where(OUTBOX.c.destination == bindparam("destination"))
_IS_WAITING = OUTBOX.c.state == DeliveryState.WAITING
_UNDELIVERED = OUTBOX.c.state.in_((DeliveryState.WAITING, DeliveryState.FAILED))
_IS_REFUSED = _UNDELIVERED & OUTBOX.c.last_error.is_not(None)
_RANK = case({tier.value: tier.rank for tier in Urgency}, value=OUTBOX.c.urgency)
_IS_NOTICE = OUTBOX.c.kind == DeliveryKind.NOTICE
_NOTICES = _HERE.where(_IS_WAITING, _IS_NOTICE).order_by(OUTBOX.c.queued_at, OUTBOX.c.id)
_WAITING = (
    _HERE.where(_IS_WAITING, OUTBOX.c.next_try_at <= bindparam("due_by"), ~_IS_NOTICE)
    .where(OUTBOX.c.id.not_in(bindparam("skip", expanding=True)))
    .order_by(_RANK.desc(), OUTBOX.c.attempts, OUTBOX.c.queued_at, OUTBOX.c.id)
    .limit(bindparam("limit"))
)
_TOLD = _HERE.where(
    OUTBOX.c.sent_at.between(bindparam("start"), bindparam("end")),
    OUTBOX.c.kind == DeliveryKind.SIGNAL,
    ~OUTBOX.c.sent_in.startswith(DeliveryKind.DIGEST),
)
_OWN_ITEM, _MEMBER = ITEMS.alias("own"), ITEMS.alias("member")
_STORY_SIZE = (
    select(func.count())
    .join_from(_OWN_ITEM, _MEMBER, _MEMBER.c.story_id == _OWN_ITEM.c.story_id)
    .where(_OWN_ITEM.c.id == SIGNALS.c.item_id)
    .scalar_subquery()
)
_IS_ALERT = (OUTBOX.c.kind == DeliveryKind.SIGNAL) & (Urgency.ALERT.rank <= _RANK)
# A range, as not every database uses an index for IS NOT NULL.
_EDITABLE = _ALL.where(OUTBOX.c.edit_reference > "").add_columns(
    _STORY_SIZE.label("story_size"), SIGNALS.c.summary_en
)


def queue(connection: Connection, deliveries: Sequence[Delivery]) -> int:
    """Add those whose ids are new to their destinations, and say how many that was."""
    rows = [
        {name: getattr(each, name) for name in _STORED}
        | {"signal_id": each.id if each.is_signal else None}
        for each in deliveries
    ]
    return insert_missing(connection, OUTBOX, rows)


def waiting(
    connection: Connection, destination: str, due_by: datetime, limit: int, skip: Sequence[str] = ()
) -> list[Delivery]:
    """All but notices, the most urgent first."""
    values = {"destination": destination, "due_by": due_by, "limit": limit, "skip": list(skip)}
    return _deliveries(connection, _WAITING, values)


def waiting_notices(connection: Connection, destination: str) -> list[Delivery]:
    """In the order in which they must arrive."""
    return _deliveries(connection, _NOTICES, {"destination": destination})


def told(
    connection: Connection, destination: str, start: datetime, end: datetime
) -> list[Delivery]:
    """The alerts that interrupted this destination in that time."""
    return _deliveries(connection, _TOLD, {"destination": destination, "start": start, "end": end})


def alerts_sent(connection: Connection, destination: str, since: datetime) -> list[Delivery]:
    """The alerts that reached this destination, whether at once or in a digest."""
    query = _HERE.where(OUTBOX.c.sent_at >= since, _IS_ALERT)
    return _deliveries(connection, query, {"destination": destination})


def alerts_of_story(connection: Connection, story_id: str) -> list[Delivery]:
    """To any destination, and in any state."""
    own = select(SIGNALS.c.id).join(ITEMS).where(ITEMS.c.story_id == story_id).correlate(None)
    return _deliveries(connection, _ALL.where(OUTBOX.c.signal_id.in_(own), _IS_ALERT))


def editable(connection: Connection, destination: str) -> list[tuple[Delivery, int]]:
    """The alerts whose messages may be filled in, each with a hash of what there is to tell."""
    rows = (r for r in connection.execute(_EDITABLE).mappings() if r["destination"] == destination)
    return [(_delivery(r), hash((r["story_size"], r["summary_en"]))) for r in rows]


def last_digest_at(connection: Connection, destination: str) -> datetime | None:
    """When the latest digest was put together."""
    query = select(func.max(OUTBOX.c.queued_at)).where(
        OUTBOX.c.destination == destination, OUTBOX.c.kind == DeliveryKind.DIGEST
    )
    latest: datetime | None = connection.scalar(query)
    return latest


def for_next_digest(connection: Connection, destination: str) -> list[Delivery]:
    query = _HERE.where(OUTBOX.c.state == DeliveryState.FOR_DIGEST, OUTBOX.c.sent_in.is_(None))
    return _deliveries(connection, query, {"destination": destination})


def newest(
    connection: Connection,
    window: Window = WHOLE,
    *,
    destination: str | None = None,
    states: Sequence[DeliveryState] = (),
    ids: Sequence[str] = (),
    is_refused: bool | None = None,
) -> Excerpt[Delivery]:
    """`is_refused` keeps only those that were tried and have not arrived, or only the others."""
    query = _ALL.where(*_chosen(destination, ids))
    if states:
        query = query.where(OUTBOX.c.state.in_(states))
    if is_refused is not None:
        query = query.where(_IS_REFUSED if is_refused else ~_IS_REFUSED)
    query = query.order_by(OUTBOX.c.queued_at.desc(), OUTBOX.c.id, OUTBOX.c.destination)
    return read_excerpt(connection, query, window).map(_delivery)


def signals_of(connection: Connection, deliveries: Sequence[Delivery]) -> dict[str, Signal]:
    found = (
        signal_from(row)
        for chunk in in_chunks([each.id for each in deliveries if each.is_signal])
        for row in connection.execute(WITH_ITEM.where(SIGNALS.c.id.in_(chunk))).mappings()
    )
    return {signal.id: signal for signal in found}


def change(connection: Connection, deliveries: Sequence[Delivery], /, **values: object) -> None:
    """Set these columns on deliveries that share a destination."""
    for chunk in in_chunks(deliveries):
        chosen = _chosen(chunk[0].destination, [each.id for each in chunk])
        connection.execute(update(OUTBOX).where(*chosen).values(**values))


def record_sent(
    connection: Connection, together: Sequence[Delivery], now: datetime, **editing: str
) -> None:
    """These went in one message, and so did whatever a digest among them carried."""
    first, sent = together[0], {"state": DeliveryState.SENT, "sent_at": now, "last_error": None}
    how = {"sent_in": first.id, "next_try_at": now, **editing}
    change(connection, together, attempts=OUTBOX.c.attempts + 1, **sent, **how)
    if first.kind is DeliveryKind.DIGEST:
        carried = (OUTBOX.c.sent_in == first.id, OUTBOX.c.destination == first.destination)
        connection.execute(update(OUTBOX).where(*carried).values(**sent))


def record_failure(
    connection: Connection,
    delivery: Delivery,
    error: str,
    next_try_at: datetime | None,
    *,
    rejected: bool = False,
) -> None:
    """With no next try the delivery has failed for good."""
    outcome = {"next_try_at": next_try_at} if next_try_at else {"state": DeliveryState.FAILED}
    cause = {"last_error": error, "rejected": rejected or delivery.rejected}
    change(connection, [delivery], attempts=OUTBOX.c.attempts + 1, **cause, **outcome)


def make_all_due(connection: Connection, now: datetime) -> None:
    """At a start, as whatever was wrong may have been mended in the config."""
    connection.execute(update(OUTBOX).where(_IS_WAITING).values(next_try_at=now, rejected=False))


def retry(
    connection: Connection, now: datetime, destination: str | None = None, ids: Sequence[str] = ()
) -> int:
    """Give a fresh start to what has failed or is waiting to be tried again. Returns how many."""
    return connection.execute(
        update(OUTBOX)
        .where(*_chosen(destination, ids), _IS_REFUSED)
        .values(state=DeliveryState.WAITING, next_try_at=now, attempts=0, rejected=False)
    ).rowcount


def backlog(connection: Connection) -> list[Backlog]:
    """What has not arrived, by destination."""
    column = OUTBOX.c
    query = (
        select(column.destination, column.state, func.count(), func.max(column.last_error))
        .add_columns(func.max(column.attempts), func.max(column.queued_at))
        .where(_UNDELIVERED)
        .group_by(column.destination, column.state)
    )
    return [Backlog(*row) for row in connection.execute(query)]


def failed_before_last_success(connection: Connection, stuck: Backlog) -> bool:
    """What failed for good before the destination's latest success says nothing about today."""
    sent_at = last_sent_at(connection, stuck.destination)
    return stuck.state == DeliveryState.FAILED and bool(sent_at and sent_at > stuck.last_queued_at)


def last_sent_at(connection: Connection, destination: str) -> datetime | None:
    query = select(func.max(OUTBOX.c.sent_at)).where(OUTBOX.c.destination == destination)
    latest: datetime | None = connection.scalar(query)
    return latest


def messages_since(connection: Connection, destination: str, start: datetime) -> int:
    """How many alert messages went, counting a roll-up once."""
    query = select(func.count()).where(
        OUTBOX.c.destination == destination,
        OUTBOX.c.sent_at >= start,
        OUTBOX.c.sent_in == OUTBOX.c.signal_id,
    )
    return connection.scalar(query) or 0


def _chosen(destination: str | None, ids: Sequence[str]) -> list[ColumnElement[bool]]:
    conditions = [OUTBOX.c.destination == destination] if destination else []
    return [*conditions, OUTBOX.c.id.in_(ids)] if ids else conditions


def _deliveries(connection: Connection, query: Any, values: Any = None) -> list[Delivery]:
    return list(map(_delivery, connection.execute(query, values).mappings()))


def _delivery(row: RowMapping) -> Delivery:
    values = {name: row[name] for name in _STORED}
    values |= {
        "kind": DeliveryKind(row["kind"]),
        "state": DeliveryState(row["state"]),
        "urgency": Urgency(row["urgency"]),
        "tickers": tuple(row["tickers"]),
    }
    return Delivery(**values, has_summary=bool(row["has_summary"]))
