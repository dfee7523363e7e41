"""Each daemon's latest report of its own health, for other processes to read."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select

from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_all

_KEPT_FOR = timedelta(days=1)


class HealthReport(Record):
    """Rewritten every few seconds, so a stale one shows a daemon that cannot write."""

    process: str
    """As `host:pid`."""
    written_at: datetime
    problems: list[str]
    tasks: dict[str, str | None]
    """The error of each background task that is failing, and null for each that works."""


HEALTH_REPORTS = define_table("health_reports", HealthReport, primary_key=["process"])


def save(connection: Connection, report: HealthReport) -> None:
    """Also forgets the reports of processes that ended long ago."""
    upsert(connection, HEALTH_REPORTS, [report.model_dump()])
    ended = HEALTH_REPORTS.c.written_at < report.written_at - _KEPT_FOR
    connection.execute(delete(HEALTH_REPORTS).where(ended))


def by_process(connection: Connection) -> dict[str, HealthReport]:
    return {
        each.process: each for each in read_all(connection, HealthReport, select(HEALTH_REPORTS))
    }
