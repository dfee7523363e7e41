"""The alerts that an open page announces: those that would interrupt a person in a chat."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from urllib.parse import quote

from sqlalchemy import Connection

from newsd.alerts.hold_policy import is_snoozed
from newsd.alerts.routing import alert_for_a_person
from newsd.core.record import Record
from newsd.core.signal import Signal
from newsd.core.text import shorten
from newsd.core.urgency import Urgency
from newsd.store import snoozes
from newsd.web.rendering import age

NEW_FOR = timedelta(minutes=5)
_AGE_WORTH_SAYING = timedelta(minutes=15)
_MOST_TICKERS = 4


class Announcement(Record):
    id: str
    urgency: Urgency
    about: str
    """Its tickers, and what keeps it from being taken for the first word of fresh news."""
    title: str
    path: str
    found_at: datetime
    missed: bool
    """It interrupted a while ago, when the page was not connected."""


def announcements(
    connection: Connection, signals: Sequence[Signal], now: datetime
) -> list[Announcement]:
    snoozed = snoozes.active(connection, now)
    return [
        Announcement(
            id=signal.id,
            urgency=alert.urgency,
            about=" · ".join(_about(signal, now)),
            title=shorten(signal.item.title, 200),
            path=f"/signals/{quote(signal.id, safe='')}",
            found_at=signal.created_at,
            missed=now - signal.created_at > NEW_FOR,
        )
        for signal in signals
        if (alert := alert_for_a_person(signal)) and not is_snoozed(alert, snoozed)
    ]


def _about(signal: Signal, now: datetime) -> Iterator[str]:
    yield ", ".join(signal.item.touches[:_MOST_TICKERS] or signal.item.topics) or "Market"
    if signal.story_update:
        yield "update"
    if signal.late:
        yield "late"
    if now - signal.item.published_at > _AGE_WORTH_SAYING:
        yield f"published {age(signal.item.published_at, now)}"
