"""When a digest is due, and what it says."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from newsd.alerts import phrases
from newsd.alerts.compose import listed_headline, source_line, what_changed
from newsd.alerts.message import Line, Message
from newsd.config.destinations import DestinationSettings, Language
from newsd.config.times import MarketTime, moment_of
from newsd.core.entry import CalendarEvent
from newsd.core.market import trading_day
from newsd.core.signal import Signal
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency

MAX_EVENTS = 10
# Longer than any closure of the exchange in living memory.
_SEARCH_DAYS = 10
_AFTER_BELL = {"open": phrases.BEFORE_THE_OPEN, "close": phrases.AFTER_THE_CLOSE}


class Slot(NamedTuple):
    """One scheduled time of a digest."""

    at: datetime
    name: phrases.Phrase

    @property
    def id(self) -> str:
        return f"digest_{self.at:%Y%m%dT%H%MZ}"


def slots_around(destination: DestinationSettings, now: datetime) -> tuple[Slot, Slot]:
    """The latest digest time that has come, and the next. The destination must have digests."""
    days = (now.date() + timedelta(days=n) for n in range(-_SEARCH_DAYS, _SEARCH_DAYS))
    slots = [
        slot
        for day in days
        for when in destination.digests
        if (slot := _slot_on(day, when, destination))
    ]
    return max(s for s in slots if s.at <= now), min(s for s in slots if s.at > now)


def digest_message(
    slot: Slot,
    signals: Sequence[Signal],
    reasons: Mapping[str, str | None],
    events: Sequence[CalendarEvent],
    destination: DestinationSettings,
    now: datetime,
) -> Message:
    by_ticker: defaultdict[str, defaultdict[str, list[Signal]]]
    by_ticker = defaultdict(lambda: defaultdict(list))
    market = phrases.MARKET.say(destination.language)
    # The weightiest come first, and so do their stories and tickers.
    for signal in sorted(signals, key=lambda s: (-s.urgency.rank, -s.impact_score, s.id)):
        by_ticker[next(iter(signal.item.touches), market)][signal.item.story_id].append(signal)
    lines: list[Line] = []
    for ticker, stories in by_ticker.items():
        lines.append(Line(text=one_line(ticker), heading=True, spaced=True))
        lines += _story_lines(list(stories.values()), reasons, destination, now)
    if events:
        coming_up = phrases.COMING_UP.say(destination.language)
        lines.append(Line(text=coming_up, heading=True, spaced=True))
        lines += (_event_line(event, destination) for event in events[:MAX_EVENTS])
    day = slot.at.astimezone(destination.zone)
    title = f"{slot.name.say(destination.language)} · {day:%Y-%m-%d}"
    return Message(title=title, lines=tuple(lines), urgency=Urgency.DIGEST)


def _slot_on(day: date, when: time | MarketTime, destination: DestinationSettings) -> Slot | None:
    if isinstance(when, time):
        return Slot(moment_of(day, when, destination.zone), phrases.DIGEST)
    hours = trading_day(day)
    if hours is None:
        return None
    at = (hours.opens if when.bell == "open" else hours.closes) + when.offset
    return Slot(at, phrases.DIGEST if hours.opens < at < hours.closes else _AFTER_BELL[when.bell])


def _story_lines(
    stories: Sequence[Sequence[Signal]],
    reasons: Mapping[str, str | None],
    destination: DestinationSettings,
    now: datetime,
) -> Iterator[Line]:
    """List the top stories, and every alert beyond the limit, as it may appear nowhere else."""
    language = destination.language
    alerts = sum(story[0].urgency.is_alert for story in stories)
    shown = stories[: max(alerts, destination.digest_stories)]
    for story in shown:
        listed = [story[0], *(signal for signal in story[1:] if signal.urgency.is_alert)]
        for signal in listed:
            marks = _marks(signal, len(story), language)
            text = f"• {listed_headline(signal)}"
            yield source_line(signal, language, now, reasons.get(signal.id), text, marks)
            yield from what_changed(signal, language)
    if left_out := len(stories) - len(shown):
        yield Line(text=phrases.MORE.say(language, count=left_out))


def _marks(signal: Signal, reports: int, language: Language) -> Iterator[str]:
    if signal.urgency.is_alert:
        yield phrases.tier(signal.urgency, language)
    if others := signal.item.touches[1:5]:
        yield one_line(f"+{', '.join(others)}")
    if reports > 1:
        yield phrases.REPORTS.say(language, count=reports)


def _event_line(event: CalendarEvent, destination: DestinationSettings) -> Line:
    figures = ((phrases.FORECAST, event.forecast), (phrases.PREVIOUS, event.previous))
    known = [f"{name.say(destination.language)} {value}" for name, value in figures if value]
    when = f"{event.due_at.astimezone(destination.zone):%m-%d %H:%M %Z}"
    text = f"• {when} {event.country} {event.title}" + (f" ({', '.join(known)})" if known else "")
    return Line(text=shorten(one_line(text), 200))
