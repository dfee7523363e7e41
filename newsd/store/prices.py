"""A year of daily prices, and each chart's last request, so that a restart does not ask again."""

from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, select

from newsd.core.record import Record
from newsd.store.engine.sql import in_chunks, upsert
from newsd.store.records import define_table, read_all, read_first

# Yahoo's refusals last from hours to days, and asking again prolongs them.
QUIET_WHEN_BLOCKED = timedelta(hours=6)


class Bar(Record):
    day: date
    """At the ticker's own exchange."""
    at: datetime
    """When `close` was the price: the bar's end, or the download's time if it had not ended."""
    close: float
    volume: float | None = None
    currency: str | None = None
    """As Yahoo writes it: London's `GBp` is pence."""


class DayMove(Record):
    ticker: str
    day: date
    at: datetime
    close: float
    previous_close: float
    change_pct: float
    currency: str | None


class PriceRequest(Record):
    ticker: str
    interval: str
    asked_at: datetime
    error: str | None = None
    quiet_until: datetime | None = None
    """Set when the service as a whole failed, and is to be left alone until then."""


PRICE_BARS = define_table("price_bars", Bar, ticker=str, primary_key=["ticker", "day"])
PRICE_REQUESTS = define_table("price_requests", PriceRequest, primary_key=["ticker", "interval"])
_LAST_TWO = (
    select(PRICE_BARS)
    .where(PRICE_BARS.c.ticker == bindparam("ticker"), PRICE_BARS.c.at <= bindparam("as_of"))
    .order_by(PRICE_BARS.c.day.desc())
    .limit(2)
)
_WANTED = (
    select(PRICE_BARS.c.ticker)
    .where(PRICE_BARS.c.ticker.in_(bindparam("tickers", expanding=True)))
    .distinct()
    .subquery()
)
_LAST_DAY = (
    select(PRICE_BARS.c.day)
    .where(PRICE_BARS.c.ticker == _WANTED.c.ticker, PRICE_BARS.c.at <= bindparam("as_of"))
    .order_by(PRICE_BARS.c.day.desc())
    .limit(1)
    .correlate(_WANTED)
    .scalar_subquery()
)
_LAST_OF_EACH = select(PRICE_BARS).join_from(
    _WANTED, PRICE_BARS, (PRICE_BARS.c.ticker == _WANTED.c.ticker) & (PRICE_BARS.c.day == _LAST_DAY)
)


def bars(connection: Connection, ticker: str, start: datetime | None = None) -> list[Bar]:
    """The ticker's daily bars, oldest first."""
    query = select(PRICE_BARS).where(PRICE_BARS.c.ticker == ticker).order_by(PRICE_BARS.c.day)
    if start:
        query = query.where(PRICE_BARS.c.at >= start)
    return read_all(connection, Bar, query)


def last_bars(connection: Connection, tickers: Sequence[str], as_of: datetime) -> dict[str, Bar]:
    """The last bar of each that had ended by `as_of`."""
    found: dict[str, Bar] = {}
    for chunk in in_chunks(tickers):
        rows = connection.execute(_LAST_OF_EACH, {"tickers": chunk, "as_of": as_of}).mappings()
        found |= {row["ticker"]: Bar.model_validate(row) for row in rows}
    return found


def latest_move(connection: Connection, ticker: str, as_of: datetime) -> DayMove | None:
    """The last price known at `as_of`, against the close before it. Its `at` tells its age."""
    rows = connection.execute(_LAST_TWO, {"ticker": ticker, "as_of": as_of}).mappings().all()
    if len(rows) < 2:
        return None
    last, before = rows[0], rows[1]["close"]
    change_pct = round((last["close"] / before - 1) * 100, 2)
    return DayMove.model_validate({**last, "previous_close": before, "change_pct": change_pct})


def replace_bars(connection: Connection, ticker: str, history: Sequence[Bar]) -> None:
    """Replace the ticker's whole history, as a split changes its earlier prices."""
    connection.execute(delete(PRICE_BARS).where(PRICE_BARS.c.ticker == ticker))
    upsert(connection, PRICE_BARS, [{"ticker": ticker, **bar.model_dump()} for bar in history])


def keep_only(connection: Connection, tickers: Collection[str]) -> None:
    for table in (PRICE_BARS, PRICE_REQUESTS):
        stored = connection.scalars(select(table.c.ticker).distinct())
        for chunk in in_chunks([ticker for ticker in stored if ticker not in tickers]):
            connection.execute(delete(table).where(table.c.ticker.in_(chunk)))


def requests(connection: Connection) -> list[PriceRequest]:
    """Oldest first."""
    query = select(PRICE_REQUESTS).order_by(PRICE_REQUESTS.c.asked_at)
    return read_all(connection, PriceRequest, query)


def latest_request(connection: Connection) -> PriceRequest | None:
    query = select(PRICE_REQUESTS).order_by(PRICE_REQUESTS.c.asked_at.desc()).limit(1)
    return read_first(connection, PriceRequest, query)


def note_request(connection: Connection, request: PriceRequest) -> None:
    upsert(connection, PRICE_REQUESTS, [request.model_dump()])
