"""A worker's own session with PostgreSQL, which shows that it is alive and may make it the leader.

The server ends a session that falls silent, and the locks go with it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg

from newsd.config.paths import PostgresUrl
from newsd.core.errors import StoreError
from newsd.store.engine.lock import OWNERSHIP, PRESENCE, session_name
from newsd.store.engine.postgres import conninfo

BEAT_S = 0.5


class LeaderLock:
    def __init__(self, session: psycopg.AsyncConnection[Any], patience_s: float) -> None:
        self._session, self._patience_s = session, patience_s

    async def join(self) -> None:
        """Register as a worker, once no command needs the database to itself."""
        while True:
            if await self._is_true("SELECT pg_try_advisory_lock_shared(%s, %s)", *PRESENCE):
                return
            await asyncio.sleep(BEAT_S)

    async def try_acquire(self) -> bool:
        """Become the leader, unless another worker is."""
        if won := await self._is_true("SELECT pg_try_advisory_lock(%s, %s)", *OWNERSHIP):
            await self._ask("LISTEN newsd_owner")
        return won

    async def confirm(self) -> None:
        await self._ask("SELECT true")

    async def wait_for_work(self) -> bool:
        """Wait a moment, and say whether a worker queued an alert or forwarded an item."""
        calls = self._session.notifies(timeout=BEAT_S, stop_after=1)
        return bool([call async for call in calls])

    async def _is_true(self, query: str, *values: object) -> bool:
        return await (await self._ask(query, *values)).fetchone() == (True,)

    async def _ask(self, query: str, *values: object) -> psycopg.AsyncCursor[Any]:
        asking = asyncio.ensure_future(self._session.execute(query, values))
        try:
            # Cancelling a query waits for the server, which is the very thing in doubt.
            async with asyncio.timeout(self._patience_s):
                return await asyncio.shield(asking)
        finally:
            asking.cancel()


@asynccontextmanager
async def open_leader_lock(url: PostgresUrl, failover_s: float) -> AsyncIterator[LeaderLock]:
    """Raises `StoreError` when the session is lost, before the server would free its locks."""
    details = conninfo(url, application_name=session_name())
    try:
        session = await psycopg.AsyncConnection.connect(details, autocommit=True)
        try:
            limit_ms = str(round(failover_s * 1000))
            await session.execute(
                "SELECT set_config('idle_session_timeout', %s, false)", [limit_ms]
            )
            yield LeaderLock(session, failover_s / 2)
        finally:
            await session.close()
    except (psycopg.Error, TimeoutError) as error:
        cause = str(error).partition("\n")[0] or "it does not answer"
        raise StoreError(f"database {url}: {cause}") from None
