"""Finding the item that kills the process, among those that were merely there when it died.

A try is counted on disk before it begins, and the count is cleared by any progress.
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
        # A try that the database cut short is no death, though it could not be taken back.
        self._counted: set[str] = set()

    @asynccontextmanager
    async def counting(self, stored: StoredItem) -> AsyncIterator[None]:
        """Suspects go one at a time, so that one's death is not counted against the others.

        As this is a write, nothing is bought while the database could not keep the answer.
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
