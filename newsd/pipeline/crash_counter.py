"""Finding the item that crashes the process, among all that were in hand when it died.

Each attempt is counted on disk before it begins, and any progress clears the count.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from newsd.core.errors import StoreError
from newsd.store import inbox
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem

SUSPECT_FROM = 2
MAX_CRASHES = 6


class CrashCounter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._one_suspect = asyncio.Lock()
        # An attempt that ended in a database error is not a crash, so its retry adds no count.
        self._counted: set[str] = set()

    @asynccontextmanager
    async def counting(self, stored: StoredItem) -> AsyncIterator[None]:
        """Count an attempt. Suspects go one at a time, so that a crash counts against one only.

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
