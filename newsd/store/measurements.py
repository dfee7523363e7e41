"""The latest rates, prints and levels of talk."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from newsd.core.entry import Measurement
from newsd.store.sql import upsert
from newsd.store.tables.sources import MEASUREMENTS


def save(connection: Connection, measurements: Sequence[Measurement]) -> None:
    upsert(connection, MEASUREMENTS, [each.model_dump() for each in measurements])


def as_of(connection: Connection, subjects: Sequence[str], moment: datetime) -> list[Measurement]:
    query = (
        select(MEASUREMENTS)
        .where(MEASUREMENTS.c.subject.in_(subjects), MEASUREMENTS.c.at <= moment)
        .order_by(MEASUREMENTS.c.at.desc(), MEASUREMENTS.c.name)
    )
    return [Measurement.model_validate(row) for row in connection.execute(query).mappings()]
