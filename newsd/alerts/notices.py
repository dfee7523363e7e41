"""Telling the user about newsd itself: once when trouble starts, and once when it ends.

Both calls run inside their caller's transaction, and may be repeated for as long as they are true.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.config.settings import Settings
from newsd.core.text import one_line, shorten
from newsd.store import outbox, troubles
from newsd.store.outbox import Delivery
from newsd.store.tables.alerts import DeliveryKind
from newsd.store.troubles import Trouble

MAX_NOTICE_CHARS = 450
_MARKS = {"trouble": "⚠️", "recovered": "✅"}


def trouble(
    connection: Connection,
    settings: Settings,
    key: str,
    text: str,
    now: datetime,
    *,
    patience: timedelta = timedelta(),
    leave_out: Collection[str] = (),
) -> None:
    """Tell whoever has not been told, once the trouble has lasted for `patience`."""
    known = troubles.standing(connection).get(key)
    standing = known or Trouble(key=key, since=now)
    if now - standing.since >= patience:
        untold = [name for name in _listeners(settings, leave_out) if name not in standing.told]
        _queue(connection, untold, standing, "trouble", text, now)
        standing = standing.model_copy(update={"told": (*standing.told, *untold)})
    if standing != known:
        troubles.save(connection, standing)


def recovered(connection: Connection, key: str, text: str | None, now: datetime) -> None:
    """Tell those who heard of the trouble. With no text it is only forgotten."""
    if standing := troubles.standing(connection).get(key):
        troubles.forget(connection, key)
        if text:
            _queue(connection, standing.told, standing, "recovered", text, now)


def _listeners(settings: Settings, leave_out: Collection[str]) -> list[str]:
    """A webhook may expect only signals, so unless it asks it hears only when nobody else can."""
    willing = [d for d in settings.destinations if d.notices is not False]
    able = [each for each in willing if each.name not in leave_out]
    return [each.name for each in [d for d in able if d.notices or d.is_person] or able]


def _queue(
    connection: Connection,
    destinations: Sequence[str],
    about: Trouble,
    status: str,
    text: str,
    now: datetime,
) -> None:
    text = shorten(one_line(text), MAX_NOTICE_CHARS)
    episode = hashlib.sha256(f"{about.key} {about.since.isoformat()}".encode()).hexdigest()[:20]
    notices = [
        Delivery(
            id=f"notice_{episode}_{list(_MARKS).index(status)}",
            destination=name,
            kind=DeliveryKind.NOTICE,
            title=f"{_MARKS[status]} {text}",
            body=json.dumps({"key": about.key, "status": status, "text": text}),
            queued_at=now,
            next_try_at=now,
        )
        for name in destinations
    ]
    outbox.queue(connection, notices)
