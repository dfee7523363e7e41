"""What has been used of each daily allowance."""

from datetime import date

from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class QuotaRow(SQLModel, table=True):
    __tablename__ = "meters"

    day: date = Field(primary_key=True)
    name: str = Field(primary_key=True)
    used: float


QUOTAS = table_of(QuotaRow)
