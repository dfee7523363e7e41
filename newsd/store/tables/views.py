"""What the investor holds, wants and believes."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class ViewRow(SQLModel, table=True):
    """One view. A holding's share count is in the watchlist, where `watch import` puts it."""

    __tablename__ = "views"

    id: str = Field(primary_key=True)
    noted_at: datetime
    body: str
    """The rest of the view, as JSON."""


VIEWS = table_of(ViewRow)
