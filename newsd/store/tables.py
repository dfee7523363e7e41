"""Items, signals and stories: the tables that many modules query. A change needs a migration."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel


class ItemState(StrEnum):
    INBOX = "inbox"
    FINISHING = "finishing"
    """Its signal is written; its summary or shadow pick is still to come."""
    DONE = "done"
    FOLLOWING = "following"
    """A repeat of an item whose signal is not written yet."""
    REPEAT = "repeat"
    """Finished, with its story's signal."""
    UNMATCHED = "unmatched"
    SET_ASIDE = "set_aside"


class ItemRow(SQLModel, table=True):
    """Every item seen. Those not yet finished are the inbox."""

    __tablename__ = "items"
    __table_args__ = (
        Index("ix_items_state_rank", "state", "rank"),
        Index("ix_items_state_stored_at", "state", "stored_at"),
        Index("ix_items_kind_time", "source_kind", "published_at"),
        Index("ix_items_source_time", "source", "published_at"),
    )

    id: str = Field(primary_key=True)
    title: str
    summary: str
    url: str | None
    source: str
    source_kind: str
    publisher: str | None
    published_at: datetime = Field(index=True)
    first_seen_at: datetime
    stored_at: datetime
    """The same, except under `analyze`, where each item's own time is the clock."""
    tickers: list[str] = Field(sa_type=JSON)
    neighbours: list[str] = Field(sa_type=JSON)
    via: list[str] = Field(sa_type=JSON)
    topics: list[str] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    topic_tickers: list[str] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    story_id: str = Field(index=True)
    repeats: str | None = Field(index=True)
    shares_signal_of: str | None
    change: dict[str, Any] | None = Field(sa_type=JSON)
    facts: dict[str, Any] = Field(sa_type=JSON)
    reading: dict[str, Any] | None = Field(sa_type=JSON)
    coverage: dict[str, Any] = Field(sa_type=JSON)
    timing: str
    state: str
    rank: float
    local_impact: float
    attempts: int
    unended_tries: int = Field(sa_column_kwargs={"server_default": "0"})
    """The crash counter: attempts in a row during which the process died."""
    note: str | None
    retry_at: datetime | None
    claimed_until: datetime | None


class SeenKeyRow(SQLModel, table=True):
    """The fingerprints by which an item is recognised when a feed shows it again."""

    __tablename__ = "seen_keys"

    key: str = Field(primary_key=True)
    item_id: str = Field(primary_key=True, foreign_key="items.id", ondelete="CASCADE", index=True)


class SignalRow(SQLModel, table=True):
    __tablename__ = "signals"
    __table_args__ = (Index("ix_signals_grade", "urgency", "signal_type", "item_id", "id"),)

    id: str = Field(primary_key=True)
    item_id: str = Field(foreign_key="items.id", ondelete="CASCADE", unique=True, index=True)
    created_at: datetime = Field(index=True)
    urgency: str
    held_to: str | None
    """The lower tier at which it was told, where a ticker's rule held it back."""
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


class SignalTextRow(SQLModel, table=True):
    """A signal's words as they are indexed. Ids are the order of arrival."""

    __tablename__ = "signal_texts"

    id: int | None = Field(default=None, primary_key=True)
    signal_id: str = Field(foreign_key="signals.id", ondelete="CASCADE", unique=True, index=True)
    text: str


class StoryRow(SQLModel, table=True):
    """What is listed of a story. All of it follows from the story's items and signals."""

    __tablename__ = "stories"
    __table_args__ = (Index("ix_stories_tier_time", "urgency", "first_at", "id"),)

    id: str = Field(primary_key=True)
    tickers: list[str] = Field(sa_type=JSON)
    kind: str
    title: str
    urgency: str
    first_at: datetime
    last_at: datetime
    told_at: datetime | None
    lead_id: str
    """The item that gives it its tickers, kind and title."""
    lead_weight: float
    """What another item must exceed to become the lead."""


class StoryTickerRow(SQLModel, table=True):
    __tablename__ = "story_tickers"
    __table_args__ = (
        Index("ix_story_tickers_tier_time", "ticker", "urgency", "first_at", "story_id"),
    )

    story_id: str = Field(primary_key=True, foreign_key="stories.id", ondelete="CASCADE")
    ticker: str = Field(primary_key=True)
    urgency: str
    first_at: datetime


ITEMS = SQLModel.metadata.tables["items"]
SEEN_KEYS = SQLModel.metadata.tables["seen_keys"]
SIGNALS = SQLModel.metadata.tables["signals"]
SIGNAL_TICKERS = SQLModel.metadata.tables["signal_tickers"]
SIGNAL_TEXTS = SQLModel.metadata.tables["signal_texts"]
SIGNAL_TEXTS.add_is_dependent_on(SIGNAL_TICKERS)  # indexing a text reads its tickers
STORIES = SQLModel.metadata.tables["stories"]
STORY_TICKERS = SQLModel.metadata.tables["story_tickers"]
