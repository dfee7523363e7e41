"""Incidents: what is wrong with newsd itself, since when, and who has been told."""

from datetime import datetime

from sqlalchemy import Connection, delete, select

from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_all


class Incident(Record):
    key: str
    since: datetime
    told: tuple[str, ...] = ()
    """The destinations that got the notice, and so get one of the recovery."""


INCIDENTS = define_table("troubles", Incident, primary_key=["key"])


def all_open(connection: Connection) -> dict[str, Incident]:
    return {each.key: each for each in read_all(connection, Incident, select(INCIDENTS))}


def save(connection: Connection, incident: Incident) -> None:
    upsert(connection, INCIDENTS, [incident.model_dump()])


def close(connection: Connection, key: str) -> None:
    connection.execute(delete(INCIDENTS).where(INCIDENTS.c.key == key))
