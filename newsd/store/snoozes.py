"""Tickers that should interrupt nobody for a while."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, delete, select

from newsd.store.engine.sql import in_chunks, upsert
from newsd.store.records import define_table

SNOOZES = define_table("snoozes", ticker=str, until=datetime, primary_key=["ticker"])


def active(connection: Connection, now: datetime) -> dict[str, datetime]:
    """Each snoozed ticker, and when it wakes."""
    rows = connection.execute(select(SNOOZES).where(SNOOZES.c.until > now))
    return {row.ticker: row.until for row in rows}


def start(connection: Connection, tickers: Sequence[str], until: datetime) -> None:
    upsert(connection, SNOOZES, [{"ticker": ticker, "until": until} for ticker in tickers])


def end(connection: Connection, tickers: Sequence[str]) -> None:
    for chunk in in_chunks(tickers):
        connection.execute(delete(SNOOZES).where(SNOOZES.c.ticker.in_(chunk)))
