"""Work that passes between workers: Procrastinate's jobs, and entries forwarded to the leader.

A job's lock is its item's id. PostgreSQL only.
"""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy import Connection, select

from newsd.store import inbox
from newsd.store.tables import ItemState

_JOBS = sa.table("procrastinate_jobs", *map(sa.column, ("id", "lock", "status", "worker_id")))
_WORKERS = sa.table("procrastinate_workers", sa.column("id"), sa.column("last_heartbeat"))
_HANDOVERS = sa.table("handovers", sa.column("id"), sa.column("body"))
_IS_RUNNING = _JOBS.c.status == sa.literal_column("'doing'")

_END_FROZEN = sa.text("""
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
        AND application_name = current_setting('application_name')
        AND xact_start IS NOT NULL AND wait_event_type = 'Client'
        AND state_change < clock_timestamp() - make_interval(secs => :silent_s)
        AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted)
""")


def end_frozen_sessions(connection: Connection, silent_s: float) -> int:
    """End newsd's sessions that fell silent in a transaction and block others. Returns how many."""
    return int(connection.execute(_END_FROZEN, {"silent_s": silent_s}).scalar_one())


def without_a_job(
    connection: Connection, state: ItemState, now: datetime, among_first: int
) -> dict[str, float]:
    """The rank of each of the most pressing items that is not in the queue."""
    first = inbox.due_query(state, now, among_first).subquery()
    query = (
        select(first).where(~sa.exists().where(_JOBS.c.lock == first.c.id)).order_by(first.c.rank)
    )
    return {row.id: row.rank for row in connection.execute(query)}


def beat(connection: Connection, worker_id: int) -> None:
    this_worker = sa.update(_WORKERS).where(_WORKERS.c.id == worker_id)
    connection.execute(this_worker.values(last_heartbeat=sa.func.now()))


def running_on(connection: Connection, worker_id: int) -> set[int]:
    query = select(_JOBS.c.id).where(_IS_RUNNING, _JOBS.c.worker_id == worker_id)
    return set(connection.scalars(query))


def drop(connection: Connection, worker_id: int, job_ids: Collection[int]) -> None:
    """Delete these jobs. An item that is still unfinished will be given a new one."""
    connection.execute(
        sa.delete(_JOBS).where(_IS_RUNNING, _JOBS.c.worker_id == worker_id, _JOBS.c.id.in_(job_ids))
    )


def add_forwarded(connection: Connection, body: str) -> int:
    adding = sa.insert(_HANDOVERS).values(body=body).returning(_HANDOVERS.c.id)
    return int(connection.execute(adding).scalar_one())


def forwarded(connection: Connection) -> dict[int, str]:
    return {row.id: row.body for row in connection.execute(select(_HANDOVERS).order_by("id"))}


def remove_forwarded(connection: Connection, row_id: int) -> None:
    connection.execute(sa.delete(_HANDOVERS).where(_HANDOVERS.c.id == row_id))
