"""A feed's figures, from its labelled items and which of them interrupted. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal, NamedTuple

from newsd.core.record import Record
from newsd.learning.rates import Rate

IN_TIME = timedelta(minutes=30)

Fault = Literal["missed", "late", "repeat", "noise"]


class Level(StrEnum):
    MUST = "must"
    MAY = "may"
    """An interruption is defensible, and so is silence."""


@dataclass(frozen=True, slots=True)
class FeedItem:
    """A headline and its label. Noise has no event and no level."""

    headline: str
    published_at: datetime
    event: str | None = None
    level: Level | None = None
    kind: str | None = None
    ticker: str | None = None


class FeedMistake(Record):
    fault: Fault
    position: int
    """In the feed, from 0: the item that interrupted, or the first of an event that was missed."""
    headline: str
    published_at: datetime
    ticker: str | None
    event: str | None
    kind: str | None
    minutes_after: int | None
    """From the event's first item to this interruption."""
    cause: str | None = None
    """What newsd made of the news, where the caller knows."""


class FeedScore(Record):
    items: int
    caught: Rate
    """Of the `must` events, those that interrupted."""
    in_time: Rate
    """Of the `must` events, those that interrupted within 30 minutes of their first item."""
    worth_it: Rate
    """Of the interruptions, those that were the first on a `must` or `may` event."""
    interruptions: int
    repeats: int
    noise: int
    may_told: Rate
    """Of the `may` events, those that interrupted."""
    caught_by_kind: dict[str, Rate]
    mistakes: list[FeedMistake]


class _Event(NamedTuple):
    first: int
    told: list[int]
    level: Level
    kind: str


def score_feed(items: Sequence[FeedItem], interrupts: Sequence[bool]) -> FeedScore:
    """`items` are in time order, and `interrupts` says of each whether it interrupted."""
    interrupting = [n for n, (_, yes) in enumerate(zip(items, interrupts, strict=True)) if yes]
    events = _events(items, set(interrupting))
    must = [event for event in events if event.level is Level.MUST]
    first_words = {event.told[0] for event in events if event.told}

    def delay(event: _Event, position: int) -> timedelta:
        return items[position].published_at - items[event.first].published_at

    late = [event for event in must if event.told and delay(event, event.told[0]) > IN_TIME]
    repeats = [(event, position) for event in events for position in event.told[1:]]
    noise = [position for position in interrupting if items[position].event is None]
    return FeedScore(
        items=len(items),
        caught=Rate.among(bool(event.told) for event in must),
        in_time=Rate.among(bool(event.told) and event not in late for event in must),
        worth_it=Rate.among(position in first_words for position in interrupting),
        interruptions=len(interrupting),
        repeats=len(repeats),
        noise=len(noise),
        may_told=Rate.among(bool(event.told) for event in events if event.level is Level.MAY),
        caught_by_kind={
            kind: Rate.among(bool(event.told) for event in must if event.kind == kind)
            for kind in sorted({event.kind for event in must})
        },
        mistakes=[
            *(_mistake("missed", items, event.first) for event in must if not event.told),
            *(_mistake("late", items, e.told[0], delay(e, e.told[0])) for e in late),
            *(_mistake("repeat", items, n, delay(event, n)) for event, n in repeats),
            *(_mistake("noise", items, position) for position in noise),
        ],
    )


def _events(items: Sequence[FeedItem], interrupting: set[int]) -> list[_Event]:
    """An event has the weightiest level among its items, and the first kind."""
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for position, item in enumerate(items):
        if item.event is not None:
            positions[item.event].append(position)
    return [
        _Event(
            first=own[0],
            told=[n for n in own if n in interrupting],
            level=Level.MUST if any(items[n].level == Level.MUST for n in own) else Level.MAY,
            kind=next(filter(None, (items[n].kind for n in own)), "other"),
        )
        for own in positions.values()
    ]


def _mistake(
    fault: Fault,
    items: Sequence[FeedItem],
    position: int,
    delay: timedelta | None = None,
) -> FeedMistake:
    item = items[position]
    return FeedMistake(
        fault=fault,
        position=position,
        headline=item.headline,
        published_at=item.published_at,
        ticker=item.ticker,
        event=item.event,
        kind=item.kind,
        minutes_after=None if delay is None else round(delay.total_seconds() / 60),
    )
