"""Decides when a message that was sent is filled in. The waits grow, so that edits stay few."""

from datetime import datetime, timedelta

from newsd.alerts.message import Message
from newsd.core.record import Record
from newsd.store.outbox import Delivery

EDIT_WITHIN = timedelta(hours=24)

# New facts go in at once, then after 15 s, 45 s, 2 min, 7 min and so on.
_FACTS_WAIT, _FACTS_GROWTH = timedelta(seconds=5), 3
# A higher count of reports alone goes in after 20 s, 2 min, 12 min, 72 min and 7 h.
_COUNT_WAIT, _COUNT_GROWTH = timedelta(seconds=20), 6
_MOST_GROWTHS = 10
_SHORTEST_RETRY = timedelta(seconds=30)


class Shown(Record):
    """What a sent message says. It is kept as the `body` of its alerts."""

    message: Message | None = None
    """None if it was sent by a release that did not keep it."""
    first_at: datetime
    """When it was first worded. Ages count from then, so that time alone changes nothing."""
    last_at: datetime
    edits: int = 0

    def after_edit(self, message: Message, now: datetime) -> "Shown":
        return Shown(message=message, first_at=self.first_at, last_at=now, edits=self.edits + 1)


def shown_by(alert: Delivery) -> Shown:
    sent_at = alert.sent_at or alert.queued_at
    if alert.body:
        return Shown.model_validate_json(alert.body)
    return Shown(first_at=sent_at, last_at=sent_at)


def edit_at(shown: Shown, wanted: Message, *, last_chance: bool = False) -> datetime | None:
    """When the message may be changed to `wanted`. None if it says that already."""
    if wanted == shown.message:
        return None
    growths = min(shown.edits, _MOST_GROWTHS)
    before = shown.message
    adds_facts = before is None or _without_remarks(wanted) != _without_remarks(before)
    is_first = not shown.edits
    if (adds_facts and is_first) or (last_chance and (adds_facts or is_first)):
        return shown.last_at
    wait, growth = (_FACTS_WAIT, _FACTS_GROWTH) if adds_facts else (_COUNT_WAIT, _COUNT_GROWTH)
    return shown.last_at + wait * int(growth**growths)


def retry_at(shown: Shown, now: datetime) -> datetime:
    """After a failed edit. Each wait is about twice the one before."""
    return now + max(now - shown.last_at, _SHORTEST_RETRY)


def _without_remarks(message: Message) -> Message:
    return message.with_lines([line.model_copy(update={"remark": ""}) for line in message.lines])
