"""What each running daemon says of its own health."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class HealthReportRow(SQLModel, table=True):
    """Rewritten every few seconds, so a stale row shows a daemon that cannot write."""

    __tablename__ = "health_reports"

    process: str = Field(primary_key=True)
    """As `host:pid`."""
    written_at: datetime
    problems: list[str] = Field(sa_type=JSON)
    tasks: dict[str, str | None] = Field(sa_type=JSON)
    """The error of each background task that is failing, and null for each that works."""


HEALTH_REPORTS = table_of(HealthReportRow)
