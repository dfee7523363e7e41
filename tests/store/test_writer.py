import asyncio
import sqlite3
from contextlib import closing
from unittest import mock

import pytest
from sqlalchemy import text

from newsd.core.errors import StoreError, StoreUnavailableError
from newsd.store import sources
from newsd.store.engine import sqlite, writer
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


@pytest.mark.on_sqlite
async def test_a_locked_database_costs_one_time_out_for_the_whole_batch(newsd, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_TIMEOUT_S", 0.01)
    with Database(newsd.database) as database, closing(sqlite3.connect(newsd.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        with mock.patch.object(database, "write", wraps=database.write) as tries:
            async with Store(database) as store:
                writes = (store.write(sources.set_paused, str(n), True) for n in range(10))
                errors = await asyncio.gather(*writes, return_exceptions=True)

    assert [type(error) for error in errors] == [StoreUnavailableError] * 10
    assert tries.call_count == 1


@pytest.mark.on_sqlite
async def test_closing_does_not_wait_out_a_lock(newsd, monkeypatch):
    monkeypatch.setattr(sqlite, "_BUSY_SLICE_S", 0.01)
    monkeypatch.setattr(sqlite, "BUSY_TIMEOUT_S", 3600)
    monkeypatch.setattr(writer, "DOWN_AFTER_S", 0)
    with Database(newsd.database) as database, closing(sqlite3.connect(newsd.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        async with Store(database) as store:
            writing = asyncio.ensure_future(store.write(sources.set_paused, "feed", True))
            assert not (await asyncio.wait([writing], timeout=0.1))[0]
        with pytest.raises(StoreUnavailableError, match="locked"):
            await writing
