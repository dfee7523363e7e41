"""A worker's own session with PostgreSQL, which shows that it is alive and may make it the owner.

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
        """Waits for any command that needs the database to itself."""
        await self._keep_asking("SELECT pg_try_advisory_lock_shared(%s, %s)", *PRESENCE)

    async def win(self) -> None:
        """Waits for as long as another worker is the owner."""
        await self._keep_asking("SELECT pg_try_advisory_lock(%s, %s)", *OWNERSHIP)
        await self._ask("LISTEN newsd_owner")

    async def confirm(self) -> None:
        await self._ask("SELECT true")

    async def wait_for_call(self) -> bool:
        """Whether some worker has left something for the owner."""
        calls = self._session.notifies(timeout=BEAT_S, stop_after=1)
        return bool([call async for call in calls])

    async def _keep_asking(self, query: str, *values: object) -> None:
        while True:
            if await (await self._ask(query, *values)).fetchone() == (True,):
                return
            await asyncio.sleep(BEAT_S)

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
    """Raises `StoreError` when the seat is lost: sooner than the server would give it away."""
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
