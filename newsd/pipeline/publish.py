"""The transactions that store a signal with its alerts, and later its pick."""

from sqlalchemy import Connection

from newsd.alerts.routing import queue_alerts
from newsd.core.signal import Pick, Signal
from newsd.learning.feedback import consult
from newsd.pipeline.context import AppContext
from newsd.pipeline.repeats import resolve_repeats
from newsd.pipeline.skip_approval import audit
from newsd.store import inbox, signals, stories
from newsd.store.engine.sql import lock
from newsd.store.feedback import note_proposal
from newsd.store.items import StoredItem
from newsd.store.tables.news import ItemState
from newsd.stories.changes import Change
from newsd.stories.sharing import mark_repeat_or_update


def publish(
    connection: Connection,
    context: AppContext,
    stored: StoredItem,
    signal: Signal,
    state: ItemState,
    *,
    with_extras: bool,
) -> Signal | None:
    """Write a signal and its alerts together, and return it as written. None if it exists.

    The extras, which an alert can do without, are the user's feedback and the pick's audit.
    """
    item = stored.item
    lock(connection, [item.story_id])
    change = Change.model_validate(stored.change) if stored.change else None
    signal = mark_repeat_or_update(signal, stories.tiers_told(connection, item.story_id), change)
    if with_extras:
        signal = consult(connection, context.settings.feedback, signal)
    if not signals.add(connection, signal):
        return None
    adjustment = signal.feedback.adjustment if signal.feedback else None
    queue_alerts(connection, context.settings, signal, context.now(), adjustment)
    if with_extras:
        note_proposal(connection, signal)
        audit(connection, context, signal)
    inbox.move(connection, item.id, state)
    resolve_repeats(connection, stored.repeats or item.id)
    return signal


def record_pick(connection: Connection, context: AppContext, signal: Signal, pick: Pick) -> None:
    signals.set_pick(connection, signal.id, pick)
    audit(connection, context, signal.with_pick(pick))
