"""What the user is told."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class DeliveryState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    FAILED = "failed"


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


OUTBOX = table_of(OutboxRow)
