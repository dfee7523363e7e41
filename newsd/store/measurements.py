"""The latest interest rates, economic releases and social-media activity."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from newsd.core.entry import Measurement
from newsd.store.engine.sql import in_chunks, upsert
from newsd.store.tables.sources import MEASUREMENTS

_AS_OF = (
    select(MEASUREMENTS)
    .where(MEASUREMENTS.c.subject.in_(bindparam("subjects", expanding=True)))
    .where(MEASUREMENTS.c.at <= bindparam("moment"))
    .order_by(MEASUREMENTS.c.at.desc(), MEASUREMENTS.c.name)
)


def save(connection: Connection, measurements: Sequence[Measurement]) -> None:
    """Store each value unless a newer one is held, as several sources report one figure."""
    held_at: dict[tuple[str, str], datetime] = {}
    for subjects in in_chunks(list({each.subject for each in measurements})):
        query = select(MEASUREMENTS).where(MEASUREMENTS.c.subject.in_(subjects))
        held_at |= {(row.subject, row.name): row.at for row in connection.execute(query)}
    newest = {
        (each.subject, each.name): each.model_dump()
        for each in sorted(measurements, key=lambda each: each.at)
        if each.at >= held_at.get((each.subject, each.name), each.at)
    }
    upsert(connection, MEASUREMENTS, list(newest.values()))


def as_of(connection: Connection, subjects: Sequence[str], moment: datetime) -> list[Measurement]:
    rows = connection.execute(_AS_OF, {"subjects": subjects, "moment": moment}).mappings()
    return [Measurement.model_validate(row) for row in rows]
