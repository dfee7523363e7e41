"""The numbers that companies have filed."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select, update

from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.passages import PASSAGES
from newsd.store.records import define_table, read_first
from newsd.store.tables import ITEMS


class Fact(NamedTuple):
    """One number in one filing. A restatement is another."""

    concept: str
    segment: str
    """Empty for the whole company."""
    unit: str
    start: date
    """The same as `end` for a balance."""
    end: date
    filed: date
    accession: str
    """Empty for a filing read from disk, which does not carry its own."""
    value: float
    form: str
    filing_year: int | None
    """With `filing_period`, describes the filing. The fact itself may be years older."""
    filing_period: str | None


class FiscalYear(Record):
    year: int
    start: date
    quarter_ends: tuple[date, date, date, date]
    """Estimated, for a quarter that no filing has reported."""
    quarters_reported: int


class Filer(Record):
    """A company whose facts are loaded."""

    ticker: str
    cik: int | None
    name: str
    currency: str
    last_filed: date
    years: tuple[FiscalYear, ...]
    synced_at: datetime | None = None


class Scale(Record):
    """A company's size, as of one annual report, worked out once so that scoring need not."""

    filed: date
    year_ended: date
    currency: str
    revenue: float | None
    net_income: float | None
    assets: float | None
    equity: float | None
    cash: float | None


_FACT_KEY = ["ticker", "concept", "segment", "unit", "start", "end", "filed", "accession"]
FACTS = define_table("facts", Fact, ticker=str, primary_key=_FACT_KEY)
FILERS = define_table("filers", Filer, primary_key=["ticker"])
SCALES = define_table("company_scales", Scale, ticker=str, primary_key=["ticker", "filed"])
_OF_TICKER = select(*(FACTS.c[name] for name in Fact._fields)).where(
    FACTS.c.ticker == bindparam("ticker")
)
_OF_CONCEPT = _OF_TICKER.where(FACTS.c.concept == bindparam("concept"))
_SCALE = (
    select(SCALES)
    .where(SCALES.c.ticker == bindparam("ticker"), SCALES.c.filed <= bindparam("day"))
    .order_by(SCALES.c.filed.desc())
    .limit(1)
)


def add(connection: Connection, ticker: str, facts: Sequence[Fact]) -> None:
    upsert(connection, FACTS, [{"ticker": ticker, **fact._asdict()} for fact in facts])


def save_filer(connection: Connection, filer: Filer, scales: Sequence[Scale]) -> None:
    years = [year.model_dump(mode="json") for year in filer.years]
    upsert(connection, FILERS, [{**filer.model_dump(), "years": years}])
    connection.execute(delete(SCALES).where(SCALES.c.ticker == filer.ticker))
    upsert(connection, SCALES, [{"ticker": filer.ticker, **each.model_dump()} for each in scales])


def mark_synced(connection: Connection, ticker: str, now: datetime) -> None:
    connection.execute(update(FILERS).where(FILERS.c.ticker == ticker).values(synced_at=now))


def remove(connection: Connection, ticker: str) -> None:
    for table in (FILERS, FACTS, SCALES, PASSAGES):
        connection.execute(delete(table).where(table.c.ticker == ticker))


def filer(connection: Connection, ticker: str) -> Filer | None:
    return read_first(connection, Filer, select(FILERS).where(FILERS.c.ticker == ticker))


def filers(connection: Connection) -> dict[str, Filer]:
    rows = connection.execute(select(FILERS).order_by(FILERS.c.ticker)).mappings()
    return {row["ticker"]: Filer.model_validate(row) for row in rows}


def all_of(connection: Connection, ticker: str) -> list[Fact]:
    return [Fact(*row) for row in connection.execute(_OF_TICKER, {"ticker": ticker})]


def of_concept(connection: Connection, ticker: str, concept: str) -> list[Fact]:
    rows = connection.execute(_OF_CONCEPT, {"ticker": ticker, "concept": concept})
    return [Fact(*row) for row in rows]


def filed_on(connection: Connection, ticker: str, day: date) -> list[Fact]:
    query = _OF_TICKER.where(FACTS.c.filed == day).order_by(*FACTS.c["concept", "segment", "end"])
    return [Fact(*row) for row in connection.execute(query, {"ticker": ticker})]


def concepts(connection: Connection, ticker: str) -> list[str]:
    query = select(FACTS.c.concept).where(FACTS.c.ticker == ticker).distinct()
    return list(connection.scalars(query))


def segments(connection: Connection, ticker: str) -> list[str]:
    query = select(FACTS.c.segment).where(FACTS.c.ticker == ticker, FACTS.c.segment != "")
    return list(connection.scalars(query.distinct()))


def scale_on(connection: Connection, ticker: str, day: date) -> Scale | None:
    """The last full year's figures, as they had been filed by `day`."""
    return read_first(connection, Scale, _SCALE, ticker=ticker, day=day)


def reports_since(
    connection: Connection, forms: tuple[str, ...], start: datetime
) -> dict[str, datetime]:
    """When each company last filed one of these forms, going by the news."""
    query = (
        select(ITEMS.c.tickers, ITEMS.c.facts, ITEMS.c.published_at)
        .where(ITEMS.c.published_at >= start, ITEMS.c.source_kind == "sec")
        .order_by(ITEMS.c.published_at)
    )
    return {
        ticker: row.published_at
        for row in connection.execute(query)
        if (row.facts.get("form") or "").startswith(forms)
        for ticker in row.tickers
    }
