"""Gathers a destination's stories since its last digest, and queues the next."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts import phrases
from newsd.alerts.delivery.pending import load_pending, signals_as_routed
from newsd.alerts.digest import DigestContent, digest_message
from newsd.alerts.edit_policy import shown_by
from newsd.alerts.hold_policy import Slot, slots_around
from newsd.alerts.message import Fits, Message
from newsd.alerts.routing import follows_any
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.clock import NEW_YORK
from newsd.core.urgency import Urgency
from newsd.market.earnings import upcoming
from newsd.store import calendar, items, outbox, watchlist
from newsd.store.outbox import Delivery, DeliveryKind, DeliveryState
from newsd.stories.account import Account, accounts_of

# After this, a digest that would hold only the calendar is not worth catching up on.
_FRESH = timedelta(minutes=30)
_LOOK_AHEAD = timedelta(days=1)
# How long a told story is followed for new facts. It spans a long weekend.
_FOLLOWED_FOR = timedelta(days=4)


def queue_digest(
    connection: Connection,
    settings: Settings,
    destination: DestinationSettings,
    now: datetime,
    fits: Fits,
) -> Slot:
    """Queue the latest digest, unless it is queued already or is empty. Returns the next one.

    Its id is its time, so it is made once; after an outage it also holds what the others missed.
    """
    slot, following = slots_around(destination, now)
    waiting, policy = load_pending(connection, settings, destination, now)
    held = outbox.for_next_digest(connection, destination.name)
    held += [each for each in waiting if policy.is_follow_up(each)]
    sent = outbox.alerts_sent(connection, destination.name, slot.at - _FOLLOWED_FOR)
    signals = signals_as_routed(connection, [*held, *sent])
    members = items.story_members(connection, [each.item.story_id for each in signals.values()])
    last_at = outbox.last_digest_at(connection, destination.name) or slot.at - _FOLLOWED_FOR

    def to_recap(until: datetime) -> list[Delivery]:
        told = ((each, signals[each.id]) for each in sent if (each.sent_at or now) <= until)
        return [
            alert
            for alert, signal in told
            for account in [Account(signal, members[signal.item.story_id]).as_of(until)]
            if _is_recapped(alert, account, slot, last_at, destination)
        ]

    until = max(following.at, now + _LOOK_AHEAD)
    events = [e for e in calendar.between(connection, now, until) if e.impact == "high"]
    groups = watchlist.groups(connection) if destination.groups else {}
    reports = [
        each
        for each in upcoming(connection, now, until)
        if follows_any(destination, [each.ticker], groups)
    ]
    wants_calendar = not destination.threshold.is_alert and now - slot.at <= _FRESH
    has_news = any(each.queued_at <= slot.at for each in held) or to_recap(slot.at)
    if not has_news and not ((events or reports) and wants_calendar):
        return following
    content = DigestContent(
        accounts=accounts_of((signals[each.id] for each in (*held, *to_recap(now))), members),
        owed={signals[each.id].item.story_id for each in held if each.urgency.is_alert},
        reasons={each.id: each.reason for each in held},
        events=events,
        reports=reports,
    )
    message = digest_message(slot, content, destination, now, fits)
    _queue(connection, slot, destination.name, message, held, now)
    return following


def _is_recapped(
    alert: Delivery,
    account: Account,
    slot: Slot,
    last_digest_at: datetime,
    destination: DestinationSettings,
) -> bool:
    """Whether the digest lists a story that was sent already: for new facts, or as a recap."""
    sent_at = alert.sent_at or alert.queued_at
    in_a_digest = (alert.sent_in or "").startswith(DeliveryKind.DIGEST)
    seen_at = last_digest_at if in_a_digest else max(last_digest_at, shown_by(alert).last_at)
    if account.facts != account.as_of(seen_at).facts:
        return True
    if destination.threshold.is_alert:
        return False  # it asked for alerts alone, and has had this one
    is_today = sent_at.astimezone(NEW_YORK).date() == slot.at.astimezone(NEW_YORK).date()
    closes_its_day = slot.name is phrases.AFTER_THE_CLOSE and is_today and account.is_results
    return closes_its_day or (sent_at >= last_digest_at and not in_a_digest)


def _queue(
    connection: Connection,
    slot: Slot,
    destination: str,
    message: Message,
    held: Sequence[Delivery],
    now: datetime,
) -> None:
    digest = Delivery(
        id=slot.id,
        destination=destination,
        kind=DeliveryKind.DIGEST,
        title=message.title,
        body=message.model_dump_json(),
        urgency=Urgency.DIGEST,
        queued_at=now,
        next_try_at=now,
    )
    if outbox.queue(connection, [digest]):
        outbox.change(connection, held, state=DeliveryState.FOR_DIGEST, sent_in=digest.id)
