"""Prices, and what they did after each signal."""

from datetime import date, datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class PriceBarRow(SQLModel, table=True):
    """A year of daily bars for each watched ticker."""

    __tablename__ = "price_bars"

    ticker: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    at: datetime
    close: float
    volume: float | None
    currency: str | None


class PriceRequestRow(SQLModel, table=True):
    """The last request for each chart, so that a restart does not ask again."""

    __tablename__ = "price_requests"

    ticker: str = Field(primary_key=True)
    interval: str = Field(primary_key=True)
    asked_at: datetime
    error: str | None
    quiet_until: datetime | None


class OutcomeRow(SQLModel, table=True):
    __tablename__ = "outcomes"

    signal_id: str = Field(primary_key=True, foreign_key="signals.id", ondelete="CASCADE")
    ticker: str = Field(primary_key=True)
    horizon: str = Field(primary_key=True)
    starts_at: datetime
    ends_at: datetime = Field(index=True)
    move_pct: float | None
    excess_pct: float | None
    usual_excess_pct: list[float] = Field(sa_type=JSON)


PRICE_BARS = table_of(PriceBarRow)
PRICE_REQUESTS = table_of(PriceRequestRow)
OUTCOMES = table_of(OutcomeRow)
