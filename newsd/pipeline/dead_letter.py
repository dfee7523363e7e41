"""Taking an item that cannot be scored out of the way, and giving it another try."""

from collections.abc import Sequence

from sqlalchemy import Connection

from newsd.core.text import one_line, shorten
from newsd.pipeline.context import AppContext
from newsd.pipeline.repeats import resolve_repeats
from newsd.store import inbox, items, signals
from newsd.store.engine.sql import lock
from newsd.store.items import StoredItem
from newsd.store.tables.news import ItemState

_MAX_NOTE_CHARS = 300


def describe_crash(error: Exception, context: AppContext) -> str:
    return shorten(one_line(context.redact(f"{type(error).__name__}: {error}")), _MAX_NOTE_CHARS)


def dead_letter(connection: Connection, stored: StoredItem, why: str) -> None:
    lock(connection, [stored.item.story_id])
    inbox.move(connection, stored.item.id, ItemState.SET_ASIDE, why)
    resolve_repeats(connection, stored.repeats or stored.item.id)


def requeue(connection: Connection, ids: Sequence[str]) -> None:
    """Each goes on from where it stood, with the answers that were bought for it."""
    found = [s for s in items.by_id(connection, ids).values() if s.state is ItemState.SET_ASIDE]
    lock(connection, [stored.item.story_id for stored in found])
    for stored in found:
        has_signal = signals.for_item(connection, stored.item.id)
        inbox.move(
            connection, stored.item.id, ItemState.FINISHING if has_signal else ItemState.INBOX
        )
        inbox.release(connection, stored.item.id)
