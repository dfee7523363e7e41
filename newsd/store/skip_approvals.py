"""The approval under which the orchestrator may skip lanes."""

from datetime import datetime

from sqlalchemy import Connection, select, update

from newsd.core.record import Record
from newsd.store.engine.sql import upsert
from newsd.store.records import define_table, read_first

_HOLDER = "orchestrator"


class SkipApproval(Record):
    """In force or withdrawn. Only the latest is kept."""

    granted_at: datetime
    terms: dict[str, str]
    """A digest of each thing that the replay's verdict rested on, by its name."""
    lanes: tuple[str, ...]
    """Those that the replay saw at work. Nothing is known of skipping any other."""
    withdrawn_at: datetime | None = None
    withdrawn_because: str | None = None


SKIP_APPROVALS = define_table("licence", SkipApproval, holder=str, primary_key=["holder"])
_LATEST = select(SKIP_APPROVALS)


def latest(connection: Connection) -> SkipApproval | None:
    return read_first(connection, SkipApproval, _LATEST)


def grant(connection: Connection, approval: SkipApproval) -> None:
    upsert(connection, SKIP_APPROVALS, [{"holder": _HOLDER, **approval.model_dump()}])


def withdraw(connection: Connection, because: str, now: datetime) -> bool:
    """False if none was standing, so that of many who find a fault only the first tells of it."""
    standing = update(SKIP_APPROVALS).where(SKIP_APPROVALS.c.withdrawn_at.is_(None))
    result = connection.execute(standing.values(withdrawn_at=now, withdrawn_because=because))
    return bool(result.rowcount)
