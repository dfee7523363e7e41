"""The prose of filings, in pieces small enough to quote."""

from collections.abc import Mapping, Sequence
from datetime import date

from sqlalchemy import Connection, delete, insert, select

from newsd.core.item import Record
from newsd.store.engine.sql import in_chunks, insert_missing
from newsd.store.tables.research import PASSAGES, VECTORS


class Passage(Record):
    id: int | None = None
    form: str
    period_end: date
    filed: date
    url: str | None = None
    section: str
    text: str


def replace(connection: Connection, ticker: str, passages: Sequence[Passage]) -> None:
    """Store one filing's passages, in place of any earlier copy of that filing."""
    if passages:
        connection.execute(
            delete(PASSAGES).where(
                PASSAGES.c.ticker == ticker,
                PASSAGES.c.form == passages[0].form,
                PASSAGES.c.period_end == passages[0].period_end,
            )
        )
        rows = [{"ticker": ticker, **each.model_dump(exclude={"id"})} for each in passages]
        connection.execute(insert(PASSAGES), rows)


def filings(connection: Connection, ticker: str) -> list[tuple[str, date]]:
    """The form and period end of each filing whose prose is stored, oldest first."""
    query = select(PASSAGES.c.form, PASSAGES.c.period_end).where(PASSAGES.c.ticker == ticker)
    rows = connection.execute(query.distinct().order_by(PASSAGES.c.period_end))
    return [(row.form, row.period_end) for row in rows]


def of_filings(connection: Connection, ticker: str, period_ends: Sequence[date]) -> list[Passage]:
    query = (
        select(PASSAGES)
        .where(PASSAGES.c.ticker == ticker, PASSAGES.c.period_end.in_(period_ends))
        .order_by(PASSAGES.c.id)
    )
    return [Passage.model_validate(row) for row in connection.execute(query).mappings()]


def addresses(connection: Connection, ticker: str) -> set[str | None]:
    return set(
        connection.scalars(select(PASSAGES.c.url).where(PASSAGES.c.ticker == ticker).distinct())
    )


def vectors(connection: Connection, keys: Sequence[str]) -> dict[str, bytes]:
    return {
        row.key: row.vector
        for chunk in in_chunks(keys)
        for row in connection.execute(select(VECTORS).where(VECTORS.c.key.in_(chunk)))
    }


def save_vectors(connection: Connection, new: Mapping[str, bytes]) -> None:
    insert_missing(connection, VECTORS, [{"key": key, "vector": new[key]} for key in new])
