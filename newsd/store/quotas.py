"""Daily allowances, shared by every process on the database and kept over restarts."""

from datetime import date

from sqlalchemy import Connection, Update, select, update

from newsd.core.quota import Dial
from newsd.store.engine.sql import insert_missing
from newsd.store.engine.writer import Store
from newsd.store.tables.quotas import METERS


class StoredMeter:
    def __init__(self, store: Store) -> None:
        self._store = store.apart("meters")

    async def take(self, dial: Dial, amount: float, cap: float) -> bool:
        return await self._store.insist(_take, dial, amount, cap)

    async def correct(self, dial: Dial, amount: float) -> None:
        await self._store.insist(lambda connection: connection.execute(_adding(dial, amount)))


def readings(connection: Connection, day: date) -> dict[Dial, float]:
    rows = connection.execute(select(METERS).where(METERS.c.day == day))
    return {Dial(row.name, day): row.used for row in rows}


def _take(connection: Connection, dial: Dial, amount: float, cap: float) -> bool:
    insert_missing(connection, METERS, [{**dial._asdict(), "used": 0.0}])
    # Checked and added in one statement, so two processes cannot both take the last of it.
    within_cap = _adding(dial, amount).where(METERS.c.used + amount <= cap)
    return bool(connection.execute(within_cap).rowcount)


def _adding(dial: Dial, amount: float) -> Update:
    this_dial = update(METERS).where(METERS.c.day == dial.day, METERS.c.name == dial.name)
    return this_dial.values(used=METERS.c.used + amount)
