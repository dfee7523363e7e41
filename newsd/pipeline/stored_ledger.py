"""One item's ledger in the database."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection

from newsd.core.clock import Clock
from newsd.core.reply import Reply
from newsd.store import inbox, ledger
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem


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
