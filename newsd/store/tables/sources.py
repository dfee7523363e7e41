"""What is remembered about sources, and what they report besides news."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class SourceRow(SQLModel, table=True):
    __tablename__ = "sources"

    name: str = Field(primary_key=True)
    paused: bool | None
    last_polled_at: datetime | None
    last_ok_at: datetime | None
    last_error: str | None
    trouble: str | None
    failures: int = Field(sa_column_kwargs={"server_default": "0"})
    retry_at: datetime | None
    newest_item_at: datetime | None


class CursorRow(SQLModel, table=True):
    """Where a source has read up to. Written in the same transaction as its items."""

    __tablename__ = "cursors"

    source: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    value: dict[str, Any] = Field(sa_type=JSON)


class CalendarRow(SQLModel, table=True):
    __tablename__ = "calendar"

    source: str = Field(primary_key=True)
    country: str = Field(primary_key=True)
    title: str = Field(primary_key=True)
    due_at: datetime = Field(primary_key=True, index=True)
    impact: str
    forecast: str | None
    previous: str | None


class MeasurementRow(SQLModel, table=True):
    """The latest value of each thing that a source measures."""

    __tablename__ = "measurements"

    subject: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    at: datetime
    figures: dict[str, float] = Field(sa_type=JSON)


SOURCES = table_of(SourceRow)
CURSORS = table_of(CursorRow)
CALENDAR = table_of(CalendarRow)
MEASUREMENTS = table_of(MeasurementRow)
