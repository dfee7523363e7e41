"""The user's votes, and the proposals that wait for one."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, func, select

from newsd.core.feedback import Verdict, VoteRecord
from newsd.core.signal import Signal
from newsd.store.engine.sql import in_chunks, insert_missing
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables.feedback import PROPOSALS, VOTE_TICKERS, VOTES
from newsd.store.tables.news import SIGNALS

_NEWEST = select(VOTES).order_by(VOTES.c.voted_at.desc(), VOTES.c.signal_id)
_JUDGED_SINCE = select(func.min(VOTES.c.published_at))


def save(connection: Connection, vote: VoteRecord) -> None:
    """One vote for each signal: a second replaces the first."""
    withdraw(connection, vote.signal_id)
    insert_missing(connection, VOTES, [vote.model_dump()])
    links = [{"ticker": ticker, "signal_id": vote.signal_id} for ticker in vote.tickers]
    insert_missing(connection, VOTE_TICKERS, links)


def withdraw(connection: Connection, signal_id: str) -> bool:
    return bool(connection.execute(delete(VOTES).where(VOTES.c.signal_id == signal_id)).rowcount)


def judged_since(connection: Connection) -> datetime | None:
    """The date of the oldest news with a vote. None when there is no feedback at all."""
    oldest: datetime | None = connection.scalar(_JUDGED_SINCE)
    return oldest


def newest(connection: Connection, limit: int | None = None) -> list[VoteRecord]:
    return list(map(VoteRecord.model_validate, connection.execute(_NEWEST.limit(limit)).mappings()))


def on_ticker(
    connection: Connection, ticker: str, verdicts: Collection[Verdict], limit: int
) -> list[VoteRecord]:
    query = _NEWEST.join(VOTE_TICKERS).where(VOTE_TICKERS.c.ticker == ticker)
    rows = connection.execute(query.where(VOTES.c.verdict.in_(verdicts)).limit(limit))
    return list(map(VoteRecord.model_validate, rows.mappings()))


def on_signals(connection: Connection, signal_ids: Sequence[str]) -> dict[str, VoteRecord]:
    return {
        row["signal_id"]: VoteRecord.model_validate(row)
        for chunk in in_chunks(signal_ids)
        for row in connection.execute(_NEWEST.where(VOTES.c.signal_id.in_(chunk))).mappings()
    }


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
