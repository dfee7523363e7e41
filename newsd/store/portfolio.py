"""What each account holds, and the currency in which totals are given."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection, delete, func, select

from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_all

DEFAULT_ACCOUNT = "default"
"""For a holding that was given with no account."""
CASH = "cash"
"""In lower case, so that it is never the ticker CASH."""


class Holding(Record):
    """One account's position, as the user or a file gave it."""

    account: str
    ticker: str
    shares: float | None = None
    """Below zero for a short position."""
    amount: float | None = None
    """The value of cash, or of a holding with no share count."""
    price: float | None = None
    """The user's or the file's own. Used until the market's is known."""
    cost: float | None = None
    """Paid for all of it, in whole units: pounds, even where the price is in pence."""
    currency: str | None = None
    """Of the three sums, if one was named."""
    note: str = ""
    noted_at: datetime | None = None
    """None if it was imported before there were accounts."""
    layout: str | None = Field(default=None, exclude=True)
    """The headings of the file that it came from, if that named no account."""


POSITIONS = define_table("positions", Holding, primary_key=["account", "ticker"])
SETTINGS = define_table("portfolio_settings", name=str, value=str, primary_key=["name"])


def holdings(connection: Connection) -> list[Holding]:
    """By account, then by ticker."""
    found = read_all(connection, Holding, select(POSITIONS))
    return sorted(found, key=lambda each: (each.account.casefold(), each.ticker))


def shares_held(connection: Connection) -> dict[str, float]:
    """By ticker, over all accounts."""
    query = select(POSITIONS.c.ticker, func.sum(POSITIONS.c.shares)).group_by(POSITIONS.c.ticker)
    return {ticker: round(shares, 8) for ticker, shares in connection.execute(query) if shares}


def save(connection: Connection, changed: Sequence[Holding]) -> None:
    upsert(connection, POSITIONS, [dict(each) for each in changed])


def remove(connection: Connection, gone: Iterable[Holding]) -> None:
    for each in gone:
        connection.execute(delete(POSITIONS).filter_by(account=each.account, ticker=each.ticker))


def chosen_currency(connection: Connection) -> str | None:
    chosen: str | None = connection.scalar(select(SETTINGS.c.value).filter_by(name="currency"))
    return chosen


def choose_currency(connection: Connection, currency: str) -> None:
    upsert(connection, SETTINGS, [{"name": "currency", "value": currency}])
