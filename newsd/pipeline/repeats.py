"""Repeats: each shares the signal of the item that it repeats, as soon as that is written."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from newsd.core.signal import Signal
from newsd.store import inbox, items, signals, stories
from newsd.store.engine.sql import lock
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from newsd.stories.sharing import can_reuse


def store_items(connection: Connection, new: Sequence[StoredItem]) -> None:
    # No other writer knows of a story that begins here.
    joined = (each.item for each in new if each.item.story_id != f"story_{each.item.id}")
    lock(connection, [item.story_id for item in joined])
    items.add(connection, new)
    for lead_id in dict.fromkeys(each.repeats for each in new if each.repeats):
        resolve_repeats(connection, lead_id)


def resolve_repeats(connection: Connection, lead_id: str) -> None:
    """Give each waiting repeat a signal that can stand for it. If none can come, score it.

    The caller holds the story's lock, or a repeat and its signal could each miss the other.
    """
    followers = stories.followers_of(connection, lead_id)
    if not followers:
        return
    analysed = stories.analysed_for(connection, lead_id)
    pending = ItemState.INBOX in analysed.values()
    written = [signal for id_ in analysed if (signal := signals.for_item(connection, id_))]
    for follower in followers:
        if signal := signal_to_share(written, follower):
            stories.attach(connection, follower.id, signal.item.id)
        elif not pending:
            inbox.move(connection, follower.id, ItemState.INBOX)
            pending = True


def signal_to_share(
    written: Iterable[Signal], repeat: stories.Follower | StoredItem
) -> Signal | None:
    """The signal that the repeat can share: the most urgent that fits, then the earliest.

    A restatement shares only an alert: if the lanes missed one wording, they may catch the next.
    """
    if repeat.restates:
        written = (each for each in written if each.urgency.is_alert)
    on_its_topics = (each for each in written if set(repeat.topics) <= set(each.item.topics))
    fit = (each for each in on_its_topics if can_reuse(each, repeat.timing, repeat.local_impact))
    return min(fit, key=lambda s: (-s.urgency.rank, s.item.first_seen_at, s.id), default=None)
