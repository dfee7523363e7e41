"""The user's votes, and what newsd made of them."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class VoteRow(SQLModel, table=True):
    """One vote. It copies what it needs of its signal, and so outlives it."""

    __tablename__ = "cases"

    signal_id: str = Field(primary_key=True)
    verdict: str
    reason: str
    after: str | None
    """What newsd had done to the signal by itself."""
    voted_at: datetime = Field(index=True)
    published_at: datetime = Field(index=True)
    title: str
    tickers: list[str] = Field(sa_type=JSON)
    signal_type: str
    impact_score: float


class VoteTickerRow(SQLModel, table=True):
    __tablename__ = "case_tickers"

    ticker: str = Field(primary_key=True)
    signal_id: str = Field(
        primary_key=True, foreign_key="cases.signal_id", ondelete="CASCADE", index=True
    )


class ProposalRow(SQLModel, table=True):
    """A change to one signal's delivery: made, or waiting for review. The signal has the rest."""

    __tablename__ = "proposals"

    signal_id: str = Field(primary_key=True, foreign_key="signals.id", ondelete="CASCADE")
    made_at: datetime = Field(index=True)
    acted: bool


VOTES = table_of(VoteRow)
VOTE_TICKERS = table_of(VoteTickerRow)
PROPOSALS = table_of(ProposalRow)
