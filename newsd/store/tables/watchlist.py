"""The companies watched."""

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class WatchRow(SQLModel, table=True):
    __tablename__ = "watchlist"

    ticker: str = Field(primary_key=True)
    name: str | None
    aliases: list[str] = Field(sa_type=JSON)
    groups: list[str] = Field(sa_type=JSON)
    shares: float | None


class ListingRow(SQLModel, table=True):
    """SEC's map from ticker to registrant."""

    __tablename__ = "listings"

    ticker: str = Field(primary_key=True)
    cik: int
    name: str


WATCHLIST = table_of(WatchRow)
LISTINGS = table_of(ListingRow)
