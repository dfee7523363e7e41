"""The prose of filings, in pieces small enough to quote."""

from collections.abc import Mapping, Sequence
from datetime import date

from sqlalchemy import Connection, delete, insert, select

from newsd.core.record import Record
from newsd.store.engine.sql import insert_missing
from newsd.store.records import define_table, read_all, rows_among


class Passage(Record):
    id: int | None = None
    form: str
    period_end: date
    filed: date
    url: str | None = None
    section: str
    text: str


PASSAGES = define_table("passages", Passage, ticker=str, primary_key=["id"], indexed=["ticker"])
# A passage's embedding, under a digest of the model's name and the text.
VECTORS = define_table("passage_vectors", key=str, vector=bytes, primary_key=["key"])


def replace(connection: Connection, ticker: str, passages: Sequence[Passage]) -> None:
    """Store one filing's passages, in place of any earlier copy of that filing."""
    if passages:
        filing = passages[0].model_dump(include={"form", "period_end"})
        connection.execute(delete(PASSAGES).filter_by(ticker=ticker, **filing))
        rows = [{"ticker": ticker, **each.model_dump(exclude={"id"})} for each in passages]
        connection.execute(insert(PASSAGES), rows)


def filings(connection: Connection, ticker: str) -> list[tuple[str, date]]:
    """The form and period end of each filing whose prose is stored, oldest first."""
    query = select(PASSAGES.c.form, PASSAGES.c.period_end).where(PASSAGES.c.ticker == ticker)
    rows = connection.execute(query.distinct().order_by(PASSAGES.c.period_end))
    return [(row.form, row.period_end) for row in rows]


def of_filings(connection: Connection, ticker: str, period_ends: Sequence[date]) -> list[Passage]:
    query = select(PASSAGES).where(PASSAGES.c.ticker == ticker).order_by(PASSAGES.c.id)
    return read_all(connection, Passage, query.where(PASSAGES.c.period_end.in_(period_ends)))


def filed_on(connection: Connection, ticker: str, day: date) -> list[Passage]:
    query = select(PASSAGES).filter_by(ticker=ticker, filed=day).order_by(PASSAGES.c.id)
    return read_all(connection, Passage, query)


def addresses(connection: Connection, ticker: str) -> set[str | None]:
    query = select(PASSAGES.c.url).where(PASSAGES.c.ticker == ticker)
    return set(connection.scalars(query.distinct()))


def vectors(connection: Connection, keys: Sequence[str]) -> dict[str, bytes]:
    rows = rows_among(connection, select(VECTORS), VECTORS.c.key, keys)
    return {row["key"]: row["vector"] for row in rows}


def save_vectors(connection: Connection, new: Mapping[str, bytes]) -> None:
    insert_missing(connection, VECTORS, [{"key": key, "vector": new[key]} for key in new])
