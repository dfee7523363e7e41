import asyncio

import pytest
from sqlalchemy import text

from newsd.core.errors import StoreError
from newsd.store import sources
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store


async def test_queued_writes_share_a_commit_and_a_bad_one_fails_alone(newsd):
    with Database(newsd.database) as database:
        async with Store(database) as store:
            shared = await asyncio.gather(
                *(store.write(lambda c: c.get_transaction()) for _ in "abc")
            )
            good = asyncio.ensure_future(store.write(sources.set_paused, "feed", True))
            with pytest.raises(StoreError):
                await store.write(
                    lambda connection: connection.execute(text("DELETE FROM nowhere"))
                )
            await good

        assert len(set(shared)) == 1
        assert database.read(sources.states)["feed"].paused
