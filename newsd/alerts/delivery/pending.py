"""A destination's waiting deliveries, and the queueing of its digest."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.alerts.compose import digest_message
from newsd.alerts.hold_policy import HoldPolicy, Slot, look_back_of, slots_around
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.urgency import Urgency
from newsd.store import calendar, outbox, snoozes
from newsd.store.outbox import Delivery, DeliveryKind, DeliveryState

MAX_PENDING = 500
# After this, a digest that would hold only the calendar is not worth catching up on.
_FRESH = timedelta(minutes=30)
_LOOK_AHEAD = timedelta(days=1)
_FOR_EVER = datetime(9999, 1, 1, tzinfo=UTC)


class PendingDeliveries(NamedTuple):
    waiting: list[Delivery]
    policy: HoldPolicy


def load_pending(
    connection: Connection,
    settings: Settings,
    destination: DestinationSettings,
    now: datetime,
    skip: tuple[str, ...] = (),
) -> PendingDeliveries:
    """Notices come last, in their order. Skipping one also skips those behind it."""
    waiting = outbox.waiting(connection, destination.name, _FOR_EVER, MAX_PENDING, skip)
    notices = outbox.waiting_notices(connection, destination.name)
    waiting += takewhile(lambda notice: notice.id not in skip, notices)
    told, snoozed = [], {}
    if waiting and destination.is_person:
        told = outbox.told(connection, destination.name, now - look_back_of(destination), now)
        snoozed = snoozes.active(connection, now)
    return PendingDeliveries(
        waiting, HoldPolicy(destination, now, told, snoozed, settings.summary.enabled)
    )


def queue_digest(
    connection: Connection, settings: Settings, destination: DestinationSettings, now: datetime
) -> Slot:
    """Queue the latest digest, unless it is queued already or is empty. Returns the next one.

    Its id is its time, so it is made once; after an outage it also holds what the others missed.
    """
    slot, following = slots_around(destination, now)
    waiting, policy = load_pending(connection, settings, destination, now)
    held = outbox.for_next_digest(connection, destination.name)
    held += [each for each in waiting if policy.is_follow_up(each)]
    until = max(following.at, now + _LOOK_AHEAD)
    events = [e for e in calendar.between(connection, now, until) if e.impact == "high"]
    wants_calendar = not destination.threshold.is_alert and now - slot.at <= _FRESH
    if not any(each.queued_at <= slot.at for each in held) and not (events and wants_calendar):
        return following
    signals = list(outbox.signals_of(connection, held).values())
    reasons = {each.id: each.reason for each in held}
    message = digest_message(slot, signals, reasons, events, destination, now)
    digest = Delivery(
        id=slot.id,
        destination=destination.name,
        kind=DeliveryKind.DIGEST,
        title=message.title,
        body=message.model_dump_json(),
        urgency=Urgency.DIGEST,
        queued_at=now,
        next_try_at=now,
    )
    if outbox.queue(connection, [digest]):
        outbox.change(connection, held, state=DeliveryState.FOR_DIGEST, sent_in=digest.id)
    return following
