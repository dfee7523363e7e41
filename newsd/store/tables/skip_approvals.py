"""The approval that lets the orchestrator skip lanes."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from newsd.store.tables import table_of


class SkipApprovalRow(SQLModel, table=True):
    """The latest approval, in force or withdrawn. There is one row at most."""

    __tablename__ = "licence"

    holder: str = Field(primary_key=True)
    granted_at: datetime
    terms: dict[str, str] = Field(sa_type=JSON)
    lanes: list[str] = Field(sa_type=JSON)
    withdrawn_at: datetime | None
    withdrawn_because: str | None


SKIP_APPROVALS = table_of(SkipApprovalRow)
