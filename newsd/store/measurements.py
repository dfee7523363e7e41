"""The latest interest rates, economic releases and social-media activity."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from newsd.core.entry import Measurement
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_all, rows_among

MEASUREMENTS = define_table("measurements", Measurement, primary_key=["subject", "name"])
_AS_OF = (
    select(MEASUREMENTS)
    .where(MEASUREMENTS.c.subject.in_(bindparam("subjects", expanding=True)))
    .where(MEASUREMENTS.c.at <= bindparam("moment"))
    .order_by(MEASUREMENTS.c.at.desc(), MEASUREMENTS.c.name)
)


def save(connection: Connection, measurements: Sequence[Measurement]) -> None:
    """Store each value unless a newer one is held, as several sources report one figure."""
    subjects = list({each.subject for each in measurements})
    held = rows_among(connection, select(MEASUREMENTS), MEASUREMENTS.c.subject, subjects)
    held_at = {(row["subject"], row["name"]): row["at"] for row in held}
    newest = {
        (each.subject, each.name): each.model_dump()
        for each in sorted(measurements, key=lambda each: each.at)
        if each.at >= held_at.get((each.subject, each.name), each.at)
    }
    upsert(connection, MEASUREMENTS, list(newest.values()))


def as_of(connection: Connection, subjects: Sequence[str], moment: datetime) -> list[Measurement]:
    return read_all(connection, Measurement, _AS_OF, subjects=subjects, moment=moment)
