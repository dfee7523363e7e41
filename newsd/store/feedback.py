"""The user's votes, and the proposals that wait for one."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, func, select

from newsd.core.feedback import Verdict, VoteRecord
from newsd.core.signal import Signal
from newsd.store.engine.sql import insert_missing
from newsd.store.records import define_table, read_all, rows_among
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables import SIGNALS

# A vote copies what it needs of its signal, and so outlives it.
VOTES = define_table(
    "cases", VoteRecord, primary_key=["signal_id"], indexed=["voted_at", "published_at"]
)
VOTE_TICKERS = define_table(
    "case_tickers",
    ticker=str,
    signal_id=str,
    primary_key=["ticker", "signal_id"],
    indexed=["signal_id"],
    deleted_with={"signal_id": "cases.signal_id"},
)
# A change to one signal's delivery: made, or waiting for review. The signal has the rest.
PROPOSALS = define_table(
    "proposals",
    signal_id=str,
    made_at=datetime,
    acted=bool,
    primary_key=["signal_id"],
    indexed=["made_at"],
    deleted_with={"signal_id": "signals.id"},
)
_NEWEST = select(VOTES).order_by(VOTES.c.voted_at.desc(), VOTES.c.signal_id)
_OLDEST_NEWS = select(func.min(VOTES.c.published_at))


def save(connection: Connection, vote: VoteRecord) -> None:
    """One vote for each signal: a second replaces the first."""
    withdraw(connection, vote.signal_id)
    insert_missing(connection, VOTES, [vote.model_dump()])
    links = [{"ticker": ticker, "signal_id": vote.signal_id} for ticker in vote.tickers]
    insert_missing(connection, VOTE_TICKERS, links)


def withdraw(connection: Connection, signal_id: str) -> bool:
    return bool(connection.execute(delete(VOTES).where(VOTES.c.signal_id == signal_id)).rowcount)


def oldest_voted_news_at(connection: Connection) -> datetime | None:
    """The date of the oldest news with a vote. None when there is no feedback at all."""
    oldest: datetime | None = connection.scalar(_OLDEST_NEWS)
    return oldest


def newest(connection: Connection, limit: int | None = None) -> list[VoteRecord]:
    return read_all(connection, VoteRecord, _NEWEST.limit(limit))


def on_ticker(
    connection: Connection, ticker: str, verdicts: Collection[Verdict], limit: int
) -> list[VoteRecord]:
    query = _NEWEST.join(VOTE_TICKERS).where(VOTE_TICKERS.c.ticker == ticker)
    return read_all(connection, VoteRecord, query.where(VOTES.c.verdict.in_(verdicts)).limit(limit))


def on_signals(connection: Connection, signal_ids: Sequence[str]) -> dict[str, VoteRecord]:
    rows = rows_among(connection, _NEWEST, VOTES.c.signal_id, signal_ids)
    return {row["signal_id"]: VoteRecord.model_validate(row) for row in rows}


def note_proposal(connection: Connection, signal: Signal) -> None:
    if signal.feedback and signal.timing.may_alert:
        row = {"signal_id": signal.id, "made_at": signal.created_at, "acted": signal.feedback.acted}
        insert_missing(connection, PROPOSALS, [row])


def unanswered(
    connection: Connection, since: datetime, limit: int | None, *, acted: bool
) -> list[Signal]:
    """The signals that have a proposal and no vote, newest first."""
    query = (
        WITH_ITEM.join(PROPOSALS, PROPOSALS.c.signal_id == SIGNALS.c.id)
        .where(PROPOSALS.c.made_at >= since, PROPOSALS.c.acted == acted)
        .where(PROPOSALS.c.signal_id.not_in(select(VOTES.c.signal_id)))
        .order_by(PROPOSALS.c.made_at.desc(), PROPOSALS.c.signal_id)
    )
    return [signal_from(row) for row in connection.execute(query.limit(limit)).mappings()]
