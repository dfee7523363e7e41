"""What `process` writes: each paid reply, the signal with its alerts, and later the pick."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from newsd.alerts.routing import queue_alerts, with_effect_of_feedback
from newsd.core.clock import Clock
from newsd.core.reply import Reply
from newsd.core.signal import Pick, Signal
from newsd.core.urgency import Urgency
from newsd.learning.feedback import consult
from newsd.pipeline.context import AppContext
from newsd.pipeline.repeats import resolve_repeats
from newsd.pipeline.skip_approval import audit
from newsd.store import inbox, ledger, signals, stories
from newsd.store.engine.sql import lock
from newsd.store.engine.writer import Store
from newsd.store.feedback import note_proposal
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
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
    told = stories.tiers_told(connection, item.story_id, signal.timing)
    signal = in_its_story(signal, stored, told)
    if with_extras:
        signal = consult(connection, context.settings.feedback, signal)
        signal = with_effect_of_feedback(connection, context.settings, signal)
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


def in_its_story(signal: Signal, stored: StoredItem, told: Sequence[Urgency]) -> Signal:
    """The signal, marked by what it adds to a story that was told at these tiers."""
    change = Change.model_validate(stored.change) if stored.change else None
    return mark_repeat_or_update(signal, told, change)


def record_pick(connection: Connection, context: AppContext, signal: Signal, pick: Pick) -> None:
    signals.set_pick(connection, signal.id, pick)
    audit(connection, context, signal.with_pick(pick))


@dataclass(frozen=True)
class StoredLedger:
    """Commits each reply as it arrives, so that none is bought twice."""

    store: Store
    stored: StoredItem
    replies: defaultdict[str, list[Reply]]
    now: Clock

    def saved(self, caller: str) -> list[Reply]:
        return self.replies[caller]

    async def save(self, caller: str, reply: Reply) -> None:
        self.replies[caller].append(reply)
        item_id, number, now = self.stored.item.id, len(self.replies[caller]), self.now()

        def save(connection: Connection) -> None:
            ledger.save(connection, item_id, caller, number, reply, now)
            if self.stored.unended_tries:  # progress clears the count of earlier crashes
                inbox.set_unended_tries(connection, item_id, 1)

        await self.store.write_with_retry(save)
