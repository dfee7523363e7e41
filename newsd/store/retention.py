"""Deletes old rows, but never an item that is unfinished, undelivered or voted on."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from newsd.core.urgency import Urgency
from newsd.store.feedback import VOTES
from newsd.store.outbox import OUTBOX, DeliveryState
from newsd.store.quotas import QUOTAS
from newsd.store.tables import ITEMS, SIGNALS, ItemState

# Few enough that an alert queued behind the deletion is hardly delayed.
BATCH = 200

_ITS_SIGNAL = SIGNALS.c.item_id == ITEMS.c.id
_ALERTED = exists().where(_ITS_SIGNAL, SIGNALS.c.urgency.in_((Urgency.ALERT, Urgency.FLASH)))
_VOTED_ON = exists().where(_ITS_SIGNAL, VOTES.c.signal_id == SIGNALS.c.id)
_UNDELIVERED = exists().where(
    _ITS_SIGNAL, OUTBOX.c.signal_id == SIGNALS.c.id, OUTBOX.c.state != DeliveryState.SENT
)


def delete_unmatched(connection: Connection, before: datetime) -> int:
    """Delete one batch of items that matched no company. Returns how many."""
    return _delete_batch(
        connection, ITEMS.c.state == ItemState.UNMATCHED, ITEMS.c.stored_at < before
    )


def delete_finished(connection: Connection, before: datetime, alerts_before: datetime) -> int:
    """Delete one batch of items, with their signals, replies and deliveries. Returns how many."""
    return _delete_batch(
        connection,
        ITEMS.c.state.in_((ItemState.DONE, ItemState.REPEAT)),
        ITEMS.c.stored_at < before,
        (ITEMS.c.stored_at < alerts_before) | ~_ALERTED,
        ~_VOTED_ON,
        ~_UNDELIVERED,
    )


def delete_quotas_and_messages(connection: Connection, before: datetime) -> None:
    connection.execute(delete(QUOTAS).where(QUOTAS.c.day < before.date()))
    sent_messages = (OUTBOX.c.signal_id.is_(None), OUTBOX.c.state == DeliveryState.SENT)
    connection.execute(delete(OUTBOX).where(*sent_messages, OUTBOX.c.queued_at < before))


def _delete_batch(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    ids = connection.scalars(select(ITEMS.c.id).where(*conditions).limit(BATCH)).all()
    if ids:
        connection.execute(delete(ITEMS).where(ITEMS.c.id.in_(ids)))
    return len(ids)
