"""What companies have filed, the text that is searched, and conversations."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class FilerRow(SQLModel, table=True):
    """A company whose facts are loaded."""

    __tablename__ = "filers"

    ticker: str = Field(primary_key=True)
    cik: int | None
    name: str
    currency: str
    last_filed: date
    years: list[Any] = Field(sa_type=JSON)
    synced_at: datetime | None


class FactRow(SQLModel, table=True):
    """One number in one filing. A restatement is another row."""

    __tablename__ = "facts"
    __table_args__ = ({"sqlite_with_rowid": False},)

    ticker: str = Field(primary_key=True)
    concept: str = Field(primary_key=True)
    segment: str = Field(primary_key=True)
    unit: str = Field(primary_key=True)
    start: date = Field(primary_key=True)
    end: date = Field(primary_key=True)
    filed: date = Field(primary_key=True)
    accession: str = Field(primary_key=True)
    value: float
    form: str
    filing_year: int | None
    filing_period: str | None


class ScaleRow(SQLModel, table=True):
    """A company's size after each annual report, worked out once so that scoring need not."""

    __tablename__ = "company_scales"

    ticker: str = Field(primary_key=True)
    filed: date = Field(primary_key=True)
    year_ended: date
    currency: str
    revenue: float | None
    net_income: float | None
    assets: float | None
    equity: float | None
    cash: float | None


class PassageRow(SQLModel, table=True):
    __tablename__ = "passages"

    id: int | None = Field(default=None, primary_key=True)
    ticker: str = Field(index=True)
    form: str
    period_end: date
    filed: date
    url: str | None
    section: str
    text: str


class VectorRow(SQLModel, table=True):
    """A passage's embedding, under a digest of the model's name and the text."""

    __tablename__ = "passage_vectors"

    key: str = Field(primary_key=True)
    vector: bytes


class SignalTextRow(SQLModel, table=True):
    """A signal's words as they are indexed. Ids rise with time, so the index is in date order."""

    __tablename__ = "signal_texts"

    id: int | None = Field(default=None, primary_key=True)
    signal_id: str = Field(foreign_key="signals.id", ondelete="CASCADE", unique=True, index=True)
    text: str


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversations"

    id: str = Field(primary_key=True)
    asked_at: datetime = Field(index=True)
    subject: str
    """What the last question was about, as JSON."""


FILERS = table_of(FilerRow)
FACTS = table_of(FactRow)
SCALES = table_of(ScaleRow)
PASSAGES = table_of(PassageRow)
VECTORS = table_of(VectorRow)
SIGNAL_TEXTS = table_of(SignalTextRow)
CONVERSATIONS = table_of(ConversationRow)
