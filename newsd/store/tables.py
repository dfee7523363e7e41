"""The schema. A change here needs a migration; a test checks that the two agree."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, Table
from sqlmodel import Field, SQLModel


class ItemState(StrEnum):
    INBOX = "inbox"
    FINISHING = "finishing"
    """Its signal is written; its summary or shadow pick is still to come."""
    DONE = "done"
    UNMATCHED = "unmatched"
    SET_ASIDE = "set_aside"


class DeliveryState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"


class ItemRow(SQLModel, table=True):
    """Every item seen. Those not yet finished are the inbox."""

    __tablename__ = "items"
    __table_args__ = (Index("ix_items_state_rank", "state", "rank"),)

    id: str = Field(primary_key=True)
    title: str
    summary: str
    url: str | None
    source: str
    source_kind: str
    publisher: str | None
    published_at: datetime = Field(index=True)
    first_seen_at: datetime
    tickers: list[str] = Field(sa_type=JSON)
    story_id: str = Field(index=True)
    facts: dict[str, Any] = Field(sa_type=JSON)
    coverage: dict[str, Any] = Field(sa_type=JSON)
    timing: str
    state: str
    rank: float
    attempts: int
    note: str | None
    retry_at: datetime | None
    claimed_until: datetime | None


class SeenKeyRow(SQLModel, table=True):
    """The fingerprints by which an item is recognised when a feed shows it again."""

    __tablename__ = "seen_keys"

    key: str = Field(primary_key=True)
    item_id: str = Field(primary_key=True, foreign_key="items.id", ondelete="CASCADE", index=True)


class LedgerRow(SQLModel, table=True):
    """Every paid model reply, usable or not."""

    __tablename__ = "ledger"

    item_id: str = Field(primary_key=True, foreign_key="items.id", ondelete="CASCADE")
    caller: str = Field(primary_key=True)
    pass_number: int = Field(primary_key=True)
    created_at: datetime = Field(index=True)
    model: str
    text: str
    failure: str | None
    input_tokens: int | None
    cached_tokens: int | None
    output_tokens: int | None
    latency_ms: int


class SignalRow(SQLModel, table=True):
    __tablename__ = "signals"

    id: str = Field(primary_key=True)
    item_id: str = Field(foreign_key="items.id", ondelete="CASCADE", unique=True, index=True)
    created_at: datetime = Field(index=True)
    urgency: str
    signal_type: str
    summary_en: str | None
    summary_zh: str | None
    orchestrator: str | None
    """The pick, as JSON."""
    body: str
    """The rest of the signal, as JSON. It never changes once written."""


class SignalTickerRow(SQLModel, table=True):
    __tablename__ = "signal_tickers"
    __table_args__ = (Index("ix_signal_tickers_ticker_time", "ticker", "published_at"),)

    signal_id: str = Field(primary_key=True, foreign_key="signals.id", ondelete="CASCADE")
    ticker: str = Field(primary_key=True)
    published_at: datetime


class OutboxRow(SQLModel, table=True):
    """One alert for one destination, which is named here and addressed only in the config."""

    __tablename__ = "outbox"
    __table_args__ = (Index("ix_outbox_state_destination", "state", "destination"),)

    signal_id: str = Field(primary_key=True, foreign_key="signals.id")
    destination: str = Field(primary_key=True)
    state: str
    urgency_rank: int
    queued_at: datetime
    next_try_at: datetime
    attempts: int
    last_error: str | None
    sent_at: datetime | None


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


class WatchRow(SQLModel, table=True):
    __tablename__ = "watchlist"

    ticker: str = Field(primary_key=True)
    name: str | None
    aliases: list[str] = Field(sa_type=JSON)
    shares: float | None


class ListingRow(SQLModel, table=True):
    """SEC's map from ticker to registrant."""

    __tablename__ = "listings"

    ticker: str = Field(primary_key=True)
    cik: int
    name: str


def _table(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


ITEMS = _table(ItemRow)
SEEN_KEYS = _table(SeenKeyRow)
LEDGER = _table(LedgerRow)
SIGNALS = _table(SignalRow)
SIGNAL_TICKERS = _table(SignalTickerRow)
OUTBOX = _table(OutboxRow)
SOURCES = _table(SourceRow)
CURSORS = _table(CursorRow)
CALENDAR = _table(CalendarRow)
WATCHLIST = _table(WatchRow)
LISTINGS = _table(ListingRow)
