"""Deletes old rows, but never an item that is unfinished, undelivered or voted on."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, select

from newsd.core.urgency import Urgency
from newsd.store.feedback import VOTES
from newsd.store.outbox import OUTBOX, DeliveryState
from newsd.store.quotas import QUOTAS
from newsd.store.tables import ITEMS, SIGNALS, STORIES, ItemState

# Few enough that an alert queued behind the deletion is hardly delayed.
BATCH = 200

_ITS_SIGNAL = SIGNALS.c.item_id == ITEMS.c.id
_ALERTED = exists().where(_ITS_SIGNAL, SIGNALS.c.urgency.in_((Urgency.ALERT, Urgency.FLASH)))
_VOTED_ON = exists().where(_ITS_SIGNAL, VOTES.c.signal_id == SIGNALS.c.id)
_HAS_ITEMS = exists().where(ITEMS.c.story_id == STORIES.c.id)
_UNDELIVERED = exists().where(
    _ITS_SIGNAL, OUTBOX.c.signal_id == SIGNALS.c.id, OUTBOX.c.state != DeliveryState.SENT
)


def delete_unmatched(connection: Connection, before: datetime) -> int:
    """Delete one batch of items that matched no company. Returns how many."""
    return _delete_batch(
        connection, ITEMS.c.state == ItemState.UNMATCHED, ITEMS.c.stored_at < before
    )


def delete_finished(connection: Connection, before: datetime, alerts_before: datetime) -> int:
    """Delete one batch of items, with their signals, replies and deliveries. Returns how many.

    A story goes with its last item.
    """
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
    query = select(ITEMS.c.id, ITEMS.c.story_id).where(*conditions).limit(BATCH)
    if rows := connection.execute(query).all():
        connection.execute(delete(ITEMS).where(ITEMS.c.id.in_([row.id for row in rows])))
        their_stories = STORIES.c.id.in_([row.story_id for row in rows])
        connection.execute(delete(STORIES).where(their_stories, ~_HAS_ITEMS))
    return len(rows)
