"""The outbox."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class DeliveryState(StrEnum):
    WAITING = "waiting"
    FOR_DIGEST = "for_digest"
    """Goes inside a digest, and counts as sent when that is."""
    SENT = "sent"
    FAILED = "failed"


class DeliveryKind(StrEnum):
    SIGNAL = "signal"
    NOTICE = "notice"
    DIGEST = "digest"
    TEXT = "text"


class OutboxRow(SQLModel, table=True):
    """One thing to tell one destination, which is named here and addressed only in the config."""

    __tablename__ = "outbox"
    __table_args__ = (
        Index("ix_outbox_state_destination", "state", "destination"),
        Index("ix_outbox_destination_sent_at", "destination", "sent_at"),
    )

    id: str = Field(primary_key=True)
    """For a signal, the signal's."""
    destination: str = Field(primary_key=True)
    kind: str
    signal_id: str | None = Field(foreign_key="signals.id", ondelete="CASCADE", index=True)
    title: str
    body: str | None
    """What is to be said, as JSON. A signal has none: it is worded as it leaves."""
    state: str
    urgency: str
    tickers: list[str] = Field(sa_type=JSON)
    hard_rule: bool
    late: bool
    updates_story: bool
    reason: str | None
    """`snoozed`, `muted` or `raised`, if it does not go as it was scored."""
    queued_at: datetime = Field(index=True)
    next_try_at: datetime
    attempts: int
    last_error: str | None
    rejected: bool
    """The service objected to a message that held it, so it is now tried alone."""
    parts_sent: int
    sent_at: datetime | None
    sent_in: str | None = Field(index=True)
    """The digest that carries it, or the first alert of its message."""
    edit_reference: str | None = Field(index=True)
    """The service's name for the message, while a summary is still to be added to it."""


OUTBOX = table_of(OutboxRow)
