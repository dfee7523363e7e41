"""Items that reached another worker and wait for the leader to ingest them. PostgreSQL only."""

from sqlalchemy import Connection, column, delete, insert, select, table

_HANDOVERS = table("handovers", column("id"), column("body"))


def add(connection: Connection, body: str) -> int:
    adding = insert(_HANDOVERS).values(body=body).returning(_HANDOVERS.c.id)
    return int(connection.execute(adding).scalar_one())


def waiting(connection: Connection) -> dict[int, str]:
    return {row.id: row.body for row in connection.execute(select(_HANDOVERS).order_by("id"))}


def remove(connection: Connection, row_id: int) -> None:
    connection.execute(delete(_HANDOVERS).where(_HANDOVERS.c.id == row_id))
