"""Daily allowances, shared by every process on the database and kept over restarts."""

from datetime import date

from sqlalchemy import Connection, Update, select, update

from newsd.core.quota import QuotaKey
from newsd.store.engine.sql import insert_missing
from newsd.store.engine.writer import Store
from newsd.store.records import define_table

QUOTAS = define_table("meters", QuotaKey, used=float, primary_key=["day", "name"])


class StoredQuota:
    def __init__(self, store: Store) -> None:
        self._store = store.dedicated_writer("meters")

    async def take(self, key: QuotaKey, amount: float, cap: float) -> bool:
        return await self._store.write_with_retry(_take, key, amount, cap)

    async def correct(self, key: QuotaKey, amount: float) -> None:
        await self._store.write_with_retry(
            lambda connection: connection.execute(_adding(key, amount))
        )


def used_on(connection: Connection, day: date) -> dict[QuotaKey, float]:
    rows = connection.execute(select(QUOTAS).where(QUOTAS.c.day == day))
    return {QuotaKey(row.name, day): row.used for row in rows}


def _take(connection: Connection, key: QuotaKey, amount: float, cap: float) -> bool:
    insert_missing(connection, QUOTAS, [{**key._asdict(), "used": 0.0}])
    # Checked and added in one statement, so two processes cannot both take the last of it.
    within_cap = _adding(key, amount).where(QUOTAS.c.used + amount <= cap)
    return bool(connection.execute(within_cap).rowcount)


def _adding(key: QuotaKey, amount: float) -> Update:
    this_quota = update(QUOTAS).where(QUOTAS.c.day == key.day, QUOTAS.c.name == key.name)
    return this_quota.values(used=QUOTAS.c.used + amount)
