"""The companies added with `newsd watch`, and SEC's names and numbers for them."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from newsd.core.entry import Listing
from newsd.core.record import Record
from newsd.store.engine.sql import in_chunks, upsert
from newsd.store.records import define_table, rows_among


class Watch(Record):
    ticker: str
    name: str | None = None
    aliases: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    """In lower case."""


WATCHLIST = define_table("watchlist", Watch, primary_key=["ticker"])
LISTINGS = define_table("listings", Listing, primary_key=["ticker"])


def watches(connection: Connection) -> dict[str, Watch]:
    rows = connection.execute(select(WATCHLIST)).mappings()
    return {row["ticker"]: Watch.model_validate(row) for row in rows}


def watched_tickers(connection: Connection, configured: Sequence[str]) -> list[str]:
    """All that is watched: the config's tickers, and then those that were added."""
    return list(dict.fromkeys((*configured, *connection.scalars(select(WATCHLIST.c.ticker)))))


def add(connection: Connection, additions: Sequence[Watch]) -> list[str]:
    """Add, or fill in more about, these companies. Returns the tickers that are new."""
    known = watches(connection)
    merged = [_merge(known.get(watch.ticker, watch), watch) for watch in additions]
    upsert(connection, WATCHLIST, [watch.model_dump() for watch in merged])
    return [watch.ticker for watch in additions if watch.ticker not in known]


def remove(connection: Connection, tickers: Sequence[str]) -> None:
    for chunk in in_chunks(tickers):
        connection.execute(delete(WATCHLIST).where(WATCHLIST.c.ticker.in_(chunk)))


def groups(connection: Connection) -> dict[str, set[str]]:
    """The tickers in each group."""
    members: dict[str, set[str]] = {}
    for ticker, names in connection.execute(select(WATCHLIST.c.ticker, WATCHLIST.c.groups)):
        for name in names:
            members.setdefault(name, set()).add(ticker)
    return members


def ungroup(connection: Connection, tickers: Sequence[str], group: str) -> None:
    for watch in map(watches(connection).__getitem__, tickers):
        kept = [name for name in watch.groups if name != group]
        upsert(connection, WATCHLIST, [{**watch.model_dump(), "groups": kept}])


def replace_listings(connection: Connection, listings: Sequence[Listing]) -> None:
    connection.execute(delete(LISTINGS))
    upsert(connection, LISTINGS, [listing.model_dump() for listing in listings])


def listings_of(connection: Connection, tickers: Sequence[str]) -> dict[str, Listing]:
    rows = rows_among(connection, select(LISTINGS), LISTINGS.c.ticker, tickers)
    return {row["ticker"]: Listing.model_validate(row) for row in rows}


def listed_names(connection: Connection) -> list[tuple[str, str]]:
    """Every ticker in SEC's list, with its name."""
    query = select(LISTINGS.c.ticker, LISTINGS.c.name).order_by(LISTINGS.c.name)
    return [(ticker, name) for ticker, name in connection.execute(query)]


def _merge(old: Watch, new: Watch) -> Watch:
    return Watch(
        ticker=new.ticker,
        name=new.name or old.name,
        aliases=tuple(dict.fromkeys(old.aliases + new.aliases)),
        groups=tuple(dict.fromkeys(old.groups + new.groups)),
    )
