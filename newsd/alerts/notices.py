"""Telling the user about newsd itself: once when an incident opens, and once when it closes.

Each call runs inside its caller's transaction, and may be repeated for as long as it is true.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Connection

from newsd.alerts import phrases
from newsd.alerts.message import Message, prose
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency
from newsd.store import incidents, outbox
from newsd.store.incidents import Incident
from newsd.store.outbox import Delivery, DeliveryKind
from newsd.text.phrase import Phrase

MAX_NOTICE_CHARS = 450
Status = Literal["trouble", "recovered"]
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
    """Record the incident and, once it has lasted for `patience`, tell whoever has not heard."""
    known = incidents.all_open(connection).get(key)
    incident = known or Incident(key=key, since=now)
    if now - incident.since >= patience:
        untold = [d for d in recipients(settings, leave_out) if d.name not in incident.told]
        _queue(connection, untold, incident, "trouble", text, now)
        incident = incident.model_copy(update={"told": (*incident.told, *(d.name for d in untold))})
    if incident != known:
        incidents.save(connection, incident)


def close_incident(
    connection: Connection, settings: Settings, key: str, text: str | Phrase | None, now: datetime
) -> None:
    """Tell those who heard of the incident that it is over. With no text it is only forgotten."""
    if incident := incidents.all_open(connection).get(key):
        incidents.close(connection, key)
        told = [each for each in settings.destinations if each.name in incident.told]
        if text:
            _queue(connection, told, incident, "recovered", text, now)


def recipients(settings: Settings, leave_out: Collection[str] = ()) -> list[DestinationSettings]:
    """Who gets notices: people, and a webhook only if it asks or there is nobody else."""
    able = [d for d in settings.destinations if d.notices is not False and d.name not in leave_out]
    return [each for each in able if each.notices or each.is_person] or able


def notice_of(
    destination: DestinationSettings,
    about: Incident,
    status: Status,
    text: str | Phrase,
    now: datetime,
) -> Delivery:
    words = text if isinstance(text, str) else text.say(destination.language)
    words = shorten(one_line(words), MAX_NOTICE_CHARS)
    episode = hashlib.sha256(f"{about.key} {about.since.isoformat()}".encode()).hexdigest()[:20]
    return Delivery(
        id=f"notice_{episode}_{list(_MARKS).index(status)}",
        destination=destination.name,
        kind=DeliveryKind.NOTICE,
        title=f"{_MARKS[status]} {words}",
        body=json.dumps({"key": about.key, "status": status, "text": words}),
        queued_at=now,
        next_try_at=now,
    )


def notice_message(notices: Sequence[Delivery], destination: DestinationSettings) -> Message:
    """One or more notices, as one message to a person."""
    title = phrases.NOTICE.say(destination.language)
    return prose(title, "\n".join(each.title for each in notices), Urgency.ALERT)


def _queue(
    connection: Connection,
    destinations: Sequence[DestinationSettings],
    about: Incident,
    status: Status,
    text: str | Phrase,
    now: datetime,
) -> None:
    """Each is dated after those that wait before it, even if the clock has gone back."""
    for destination in destinations:
        ahead = outbox.waiting_notices(connection, destination.name)
        at = max(now, ahead[-1].queued_at + timedelta(microseconds=1)) if ahead else now
        notice = notice_of(destination, about, status, text, now)
        outbox.queue(connection, [replace(notice, queued_at=at)])
