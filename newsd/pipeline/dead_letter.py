"""Dead letters: items that raise an error or crash the process, set aside until retried."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from datetime import timedelta

from sqlalchemy import Connection

from newsd.alerts import notices, phrases
from newsd.core.errors import StoreError
from newsd.core.text import shorten
from newsd.pipeline.context import AppContext
from newsd.pipeline.repeats import resolve_repeats
from newsd.store import inbox, incidents, items, signals
from newsd.store.engine.sql import lock
from newsd.store.engine.writer import Store
from newsd.store.incidents import Incident
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState

SUSPECT_FROM = 2
MAX_CRASHES = 6
_KEY = "set_aside:"
# A bug that every item triggers must not bring a notice every few seconds.
_MAX_NOTICES_AN_HOUR = 4


def dead_letter(connection: Connection, stored: StoredItem, why: str) -> None:
    lock(connection, [stored.item.story_id])
    inbox.move(connection, stored.item.id, ItemState.SET_ASIDE, why)
    resolve_repeats(connection, stored.repeats or stored.item.id)


def requeue(connection: Connection, ids: Sequence[str]) -> None:
    """Put dead letters back. Each goes on from where it stood, with its saved answers."""
    found = [s for s in items.by_id(connection, ids).values() if s.state is ItemState.SET_ASIDE]
    lock(connection, [stored.item.story_id for stored in found])
    for stored in found:
        has_signal = signals.for_item(connection, stored.item.id)
        inbox.move(
            connection, stored.item.id, ItemState.FINISHING if has_signal else ItemState.INBOX
        )
        inbox.release(connection, stored.item.id)
        incidents.close(connection, _KEY + stored.item.id)


def unannounced(connection: Connection) -> list[str]:
    """The ids of the dead letters that no notice has covered."""
    announced = incidents.all_open(connection)
    return [id_ for id_ in inbox.set_aside_ids(connection) if _KEY + id_ not in announced]


def announce(connection: Connection, context: AppContext, ids: Sequence[str]) -> None:
    """Queue one notice for these dead letters, unless there have been too many this hour."""
    now, first = context.now(), items.one(connection, ids[0])
    announced = (
        each for each in incidents.all_open(connection).values() if each.key.startswith(_KEY)
    )
    this_hour = {each.since for each in announced if abs(now - each.since) < timedelta(hours=1)}
    if len(this_hour) >= _MAX_NOTICES_AN_HOUR:
        return
    more = f" (+{len(ids) - 1})" if ids[1:] else ""
    text = phrases.SET_ASIDE.filled(title=shorten(first.item.title, 120), more=more, why=first.note)
    notices.open_incident(connection, context.settings, _KEY + ids[0], text, now)
    for id_ in ids[1:]:
        incidents.save(connection, Incident(key=_KEY + id_, since=now))


class CrashCounter:
    """Finds the item that crashes the process. Any progress clears an item's count."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._one_suspect = asyncio.Lock()
        # An attempt that ended in a database error is not a crash, so its retry adds no count.
        self._counted: set[str] = set()

    @asynccontextmanager
    async def counting(self, stored: StoredItem) -> AsyncIterator[None]:
        """Count an attempt on disk. Suspects run one at a time, so a crash blames only one.

        As this is a write, nothing is bought while the database could not save the answer.
        """
        item_id, before = stored.item.id, stored.unended_tries
        async with self._one_suspect if before >= SUSPECT_FROM else nullcontext():
            tries = before if item_id in self._counted else before + 1
            try:
                await self._store.write(inbox.set_unended_tries, item_id, tries)
                self._counted.add(item_id)
                yield
            except asyncio.CancelledError:
                with suppress(StoreError):
                    await self._store.write(inbox.set_unended_tries, item_id, before)
                self._counted.discard(item_id)
                raise
            self._counted.discard(item_id)
