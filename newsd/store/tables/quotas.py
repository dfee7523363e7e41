"""What has been used of each daily allowance."""

from datetime import date

from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class MeterRow(SQLModel, table=True):
    __tablename__ = "meters"

    day: date = Field(primary_key=True)
    name: str = Field(primary_key=True)
    used: float


METERS = table_of(MeterRow)
