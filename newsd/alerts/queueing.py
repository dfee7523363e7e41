"""Adds deliveries to the outbox. Each call is idempotent and uses its caller's transaction."""

import json
from datetime import datetime

from sqlalchemy import Connection

from newsd.alerts.routing import route
from newsd.config.settings import Settings
from newsd.core.feedback import Adjustment
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.store import outbox, watchlist
from newsd.store.outbox import Delivery
from newsd.store.tables.alerts import DeliveryKind


def queue_alerts(
    connection: Connection,
    settings: Settings,
    signal: Signal,
    now: datetime,
    adjustment: Adjustment | None = None,
) -> None:
    destinations = settings.destinations
    groups = watchlist.groups(connection) if any(each.groups for each in destinations) else {}
    owed = (route(signal, destination, groups, now, adjustment) for destination in destinations)
    outbox.queue(connection, list(filter(None, owed)))


def queue_text(
    connection: Connection,
    destination: str,
    text_id: str,
    title: str,
    text: str,
    now: datetime,
) -> bool:
    """Plain text of any length, sent quietly in as many parts as it takes. False if queued before.

    A webhook gets `{"type": "text", "id": …, "title": …, "text": …}`.
    """
    delivery = Delivery(
        id=text_id,
        destination=destination,
        kind=DeliveryKind.TEXT,
        title=title,
        body=json.dumps({"title": title, "text": text}),
        urgency=Urgency.DIGEST,
        queued_at=now,
        next_try_at=now,
    )
    return bool(outbox.queue(connection, [delivery]))
