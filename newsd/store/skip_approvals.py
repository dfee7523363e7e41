"""The licence under which the orchestrator may skip lanes."""

from datetime import datetime

from sqlalchemy import Connection, select, update

from newsd.core.item import Record
from newsd.store.engine.sql import upsert
from newsd.store.tables.skip_approvals import SKIP_APPROVALS

_HOLDER = "orchestrator"
_LATEST = select(SKIP_APPROVALS)


class SkipApproval(Record):
    granted_at: datetime
    terms: dict[str, str]
    """A digest of each thing that the replay's verdict rested on, by its name."""
    lanes: tuple[str, ...]
    """Those that the replay saw at work. Nothing is known of skipping any other."""
    withdrawn_at: datetime | None = None
    withdrawn_because: str | None = None


def latest(connection: Connection) -> SkipApproval | None:
    row = connection.execute(_LATEST).mappings().first()
    return SkipApproval.model_validate(row) if row else None


def grant(connection: Connection, approval: SkipApproval) -> None:
    upsert(connection, SKIP_APPROVALS, [{"holder": _HOLDER, **approval.model_dump()}])


def withdraw(connection: Connection, because: str, now: datetime) -> bool:
    """False if none was standing, so that of many who find a fault only the first tells of it."""
    standing = update(SKIP_APPROVALS).where(SKIP_APPROVALS.c.withdrawn_at.is_(None))
    result = connection.execute(standing.values(withdrawn_at=now, withdrawn_because=because))
    return bool(result.rowcount)
