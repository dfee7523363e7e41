"""Telling the user about newsd itself: once when trouble starts, and once when it ends.

Both calls run inside their caller's transaction, and may be repeated for as long as they are true.
"""

import hashlib
import json
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts.phrases import Phrase
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.text import one_line, shorten
from newsd.store import incidents, outbox
from newsd.store.incidents import Incident
from newsd.store.outbox import Delivery
from newsd.store.tables.alerts import DeliveryKind

MAX_NOTICE_CHARS = 450
_MARKS = {"trouble": "⚠️", "recovered": "✅"}


def open_incident(
    connection: Connection,
    settings: Settings,
    key: str,
    text: str | Phrase,
    now: datetime,
    *,
    patience: timedelta = timedelta(),
    leave_out: Collection[str] = (),
) -> None:
    """Tell whoever has not been told, once the trouble has lasted for `patience`."""
    known = incidents.all_open(connection).get(key)
    standing = known or Incident(key=key, since=now)
    if now - standing.since >= patience:
        untold = [d for d in _listeners(settings, leave_out) if d.name not in standing.told]
        outbox.queue(connection, [_notice(each, standing, "trouble", text, now) for each in untold])
        standing = standing.model_copy(update={"told": (*standing.told, *(d.name for d in untold))})
    if standing != known:
        incidents.save(connection, standing)


def close_incident(
    connection: Connection, settings: Settings, key: str, text: str | Phrase | None, now: datetime
) -> None:
    """Tell those who heard of the trouble. With no text it is only forgotten."""
    if standing := incidents.all_open(connection).get(key):
        incidents.close(connection, key)
        told = [each for each in settings.destinations if each.name in standing.told]
        if text:
            outbox.queue(connection, [_notice(d, standing, "recovered", text, now) for d in told])


def _listeners(settings: Settings, leave_out: Collection[str]) -> list[DestinationSettings]:
    """A webhook may expect only signals, so unless it asks it hears only when nobody else can."""
    able = [d for d in settings.destinations if d.notices is not False and d.name not in leave_out]
    return [each for each in able if each.notices or each.is_person] or able


def _notice(
    destination: DestinationSettings,
    about: Incident,
    status: str,
    text: str | Phrase,
    now: datetime,
) -> Delivery:
    words = text if isinstance(text, str) else text.say(destination.language)
    words = shorten(one_line(words), MAX_NOTICE_CHARS)
    episode = hashlib.sha256(f"{about.key} {about.since.isoformat()}".encode()).hexdigest()[:20]
    return Delivery(
        # Numbered, so that a trouble sorts before its recovery.
        id=f"notice_{episode}_{list(_MARKS).index(status)}",
        destination=destination.name,
        kind=DeliveryKind.NOTICE,
        title=f"{_MARKS[status]} {words}",
        body=json.dumps({"key": about.key, "status": status, "text": words}),
        queued_at=now,
        next_try_at=now,
    )
