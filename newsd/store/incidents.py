"""What is wrong with newsd itself, and who has been told."""

from datetime import datetime

from sqlalchemy import Connection, delete, select

from newsd.core.item import Record
from newsd.store.engine.sql import upsert
from newsd.store.tables.alerts import TROUBLES


class Trouble(Record):
    key: str
    since: datetime
    told: tuple[str, ...] = ()


def standing(connection: Connection) -> dict[str, Trouble]:
    rows = connection.execute(select(TROUBLES)).mappings()
    return {row["key"]: Trouble.model_validate(row) for row in rows}


def save(connection: Connection, trouble: Trouble) -> None:
    upsert(connection, TROUBLES, [trouble.model_dump()])


def forget(connection: Connection, key: str) -> None:
    connection.execute(delete(TROUBLES).where(TROUBLES.c.key == key))
