"""The user's votes, and the proposals that wait for one."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, func, or_, select

from newsd.core.feedback import Verdict, VoteRecord
from newsd.core.paging import WHOLE, Excerpt, Window
from newsd.core.signal import Signal
from newsd.store.engine.sql import insert_missing, lock
from newsd.store.records import define_table, read_all, read_excerpt, rows_among
from newsd.store.signals import WITH_ITEM, signal_from
from newsd.store.tables import ITEMS, SIGNALS

# A vote copies what it needs of its signal, and so outlives it.
VOTES = define_table(
    "cases", VoteRecord, primary_key=["signal_id"], indexed=["voted_at", "published_at", "story_id"]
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
    """One vote for each story: a second replaces the first."""
    lock(connection, [vote.story_id])
    connection.execute(delete(VOTES).where(VOTES.c.story_id == vote.story_id))
    insert_missing(connection, VOTES, [vote.model_dump()])
    links = [{"ticker": ticker, "signal_id": vote.signal_id} for ticker in vote.tickers]
    insert_missing(connection, VOTE_TICKERS, links)


def withdraw(connection: Connection, id_: str) -> bool:
    """By the id of the story, or of any of its signals or items. False if it has no vote."""
    return bool(connection.execute(delete(VOTES).where(_is_meant_by(id_))).rowcount)


def times_voted(connection: Connection, id_: str) -> Sequence[datetime]:
    """When each vote that `withdraw` would remove was cast."""
    return connection.scalars(select(VOTES.c.voted_at).where(_is_meant_by(id_))).all()


def _is_meant_by(id_: str) -> ColumnElement[bool]:
    item_id = id_.removeprefix("sig_")
    its_story = select(ITEMS.c.story_id).where(ITEMS.c.id == item_id)
    is_its_signal = VOTES.c.signal_id.in_((id_, f"sig_{item_id}"))
    return or_(VOTES.c.story_id == id_, VOTES.c.story_id.in_(its_story), is_its_signal)


def oldest_voted_news_at(connection: Connection) -> datetime | None:
    """The date of the oldest news with a vote. None when there is no feedback at all."""
    oldest: datetime | None = connection.scalar(_OLDEST_NEWS)
    return oldest


def newest(connection: Connection, limit: int | None = None) -> list[VoteRecord]:
    return read_all(connection, VoteRecord, _NEWEST.limit(limit))


def listed(connection: Connection, window: Window) -> Excerpt[VoteRecord]:
    """The latest first."""
    return read_excerpt(connection, _NEWEST, window).map(VoteRecord.model_validate)


def on_ticker(
    connection: Connection, ticker: str, verdicts: Collection[Verdict], limit: int
) -> list[VoteRecord]:
    query = _NEWEST.join(VOTE_TICKERS).where(VOTE_TICKERS.c.ticker == ticker)
    return read_all(connection, VoteRecord, query.where(VOTES.c.verdict.in_(verdicts)).limit(limit))


def on_stories(connection: Connection, story_ids: Sequence[str]) -> dict[str, VoteRecord]:
    """Each story's vote. Where a release stored one for each signal, the latest."""
    rows = rows_among(connection, _NEWEST, VOTES.c.story_id, story_ids)
    return {row["story_id"]: VoteRecord.model_validate(row) for row in reversed(list(rows))}


def on_signals(connection: Connection, signal_ids: Sequence[str]) -> dict[str, VoteRecord]:
    """For each signal, the vote on its story."""
    query = select(SIGNALS.c.id, ITEMS.c.story_id).join_from(SIGNALS, ITEMS)
    rows = list(rows_among(connection, query, SIGNALS.c.id, signal_ids))
    votes = on_stories(connection, [row["story_id"] for row in rows])
    return {row["id"]: votes[row["story_id"]] for row in rows if row["story_id"] in votes}


def note_proposal(connection: Connection, signal: Signal) -> None:
    if signal.feedback and signal.timing.may_alert and not signal.feedback.changes_nothing:
        row = {"signal_id": signal.id, "made_at": signal.created_at, "acted": signal.feedback.acted}
        insert_missing(connection, PROPOSALS, [row])


def unanswered(
    connection: Connection, since: datetime, window: Window = WHOLE, *, acted: bool
) -> Excerpt[Signal]:
    """The signals that have a proposal and no vote since on their story, newest first."""
    answers_it = or_(VOTES.c.signal_id == SIGNALS.c.id, VOTES.c.voted_at >= PROPOSALS.c.made_at)
    query = (
        WITH_ITEM.join(PROPOSALS, PROPOSALS.c.signal_id == SIGNALS.c.id)
        .where(PROPOSALS.c.made_at >= since, PROPOSALS.c.acted == acted)
        .where(~exists().where(VOTES.c.story_id == ITEMS.c.story_id, answers_it))
        .order_by(PROPOSALS.c.made_at.desc(), PROPOSALS.c.signal_id)
    )
    return read_excerpt(connection, query, window).map(signal_from)
