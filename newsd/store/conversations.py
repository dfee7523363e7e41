"""The subject of each conversation's last question, for follow-ups."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select

from newsd.store.engine.sql import upsert
from newsd.store.records import define_table

KEEP = timedelta(days=7)

# `subject` is JSON.
CONVERSATIONS = define_table(
    "conversations",
    id=str,
    asked_at=datetime,
    subject=str,
    primary_key=["id"],
    indexed=["asked_at"],
)


def save(connection: Connection, conversation_id: str, subject: str, now: datetime) -> None:
    connection.execute(delete(CONVERSATIONS).where(CONVERSATIONS.c.asked_at < now - KEEP))
    row = {"id": conversation_id, "asked_at": now, "subject": subject}
    upsert(connection, CONVERSATIONS, [row])


def subject_of(connection: Connection, conversation_id: str) -> str | None:
    query = select(CONVERSATIONS.c.subject).where(CONVERSATIONS.c.id == conversation_id)
    subject: str | None = connection.scalar(query)
    return subject


def latest(connection: Connection, since: datetime) -> str | None:
    query = select(CONVERSATIONS.c.id).where(CONVERSATIONS.c.asked_at >= since)
    found: str | None = connection.scalar(query.order_by(CONVERSATIONS.c.asked_at.desc()).limit(1))
    return found
