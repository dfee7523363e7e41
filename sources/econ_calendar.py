"""The economic calendar: a schedule to download, and reminders as its events come due."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from newsd.config.values import Line, Seconds, Section
from newsd.core.clock import NEW_YORK, as_utc
from newsd.core.entry import CalendarEvent, Entry
from newsd.core.errors import FormatError
from newsd.core.files import decode_leniently
from newsd.core.item import Facts
from newsd.core.lanes import MACROMIND, SECTORSCAN
from newsd.core.source_kinds import Origin
from newsd.core.text import shorten
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting, looks_like_json, parse_json, parse_xml
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.text import MAX_TITLE_CHARS, clean_title

FOREXFACTORY = "https://nfs.faireconomy.media/ff_calendar_thisweek.json"
MAX_ICS_LINES = 50_000

_IMPACTS = ("high", "medium", "low")
# The agencies' names for the releases that move markets, and ForexFactory's for their figures.
_MAJOR_RELEASES = {
    "Employment Situation": r"Non-Farm Employment Change|Unemployment Rate|Average Hourly .*",
    "Consumer Price Index": r"(Core )?CPI [my]/[my]",
    "Producer Price Index": r"(Core )?PPI m/m",
    "Gross Domestic Product": r"(Advance|Prelim|Final) GDP q/q",
    "Personal Income and Outlays": r"Core PCE Price Index m/m",
}
_MEDIUM_RELEASES = ("Job Openings and Labor Turnover Survey", "Employment Cost Index")


class CalendarOptions(Section):
    remind_before_min: Seconds = 30
    min_impact: Literal["high", "medium", "low"] = "high"
    countries: list[Line] | None = None
    """Currency codes such as `USD`; None for all."""


def major_release(title: str) -> str | None:
    """The release that a whole title names. “Employment Situation of Veterans” is none."""
    for name, figures in _MAJOR_RELEASES.items():
        if title == name or re.fullmatch(figures, title):
            return name
    return None


def read_schedule(body: bytes) -> list[CalendarEvent]:
    """ForexFactory's JSON or XML, or BLS's iCalendar. Events with no set time are left out."""
    with expecting("a calendar export"):
        if decode_leniently(body[:200]).lstrip().upper().startswith("BEGIN:VCALENDAR"):
            return _read_ics(decode_leniently(body).strip())
        if looks_like_json(body):
            rows = parse_json(body)
            if not isinstance(rows, list):
                raise FormatError("the answer is not a calendar export")
            timed = [(row, parse_date(row["date"])) for row in rows]
        else:
            rows = [
                {field.tag: (field.text or "").strip() for field in event}
                for event in parse_xml(body, "weeklyevents")
            ]
            timed = [(row, _xml_time(row)) for row in rows]
        return [_event(row, due_at) for row, due_at in timed if due_at]


def reminders(
    events: Iterable[CalendarEvent], options: CalendarOptions, now: datetime
) -> list[Entry]:
    """Reminders of events soon due, one for each country and time: a jobs report is three."""
    horizon = now + timedelta(minutes=options.remind_before_min)
    countries = options.countries and {"ALL", *map(str.upper, options.countries)}
    impacts = _IMPACTS[: _IMPACTS.index(options.min_impact) + 1]
    together = defaultdict(list)
    for event in events:
        wanted = event.impact in impacts and (not countries or event.country.upper() in countries)
        if wanted and now < event.due_at <= horizon:
            together[event.country, event.due_at].append(event)
    return [_reminder(group, now) for group in together.values()]


def _reminder(events: Sequence[CalendarEvent], now: datetime) -> Entry:
    country, due = events[0].country, events[0].due_at.astimezone(NEW_YORK)
    titles = sorted({event.title for event in events})
    # Keyed by its release's name, so that two calendars give one reminder between them.
    subject = min(filter(None, map(major_release, titles)), default=titles[0])
    title = f"Coming up at {due:%H:%M} ET: {country} {', '.join(titles)}"
    return Entry(
        title=shorten(title, MAX_TITLE_CHARS),
        summary="This is scheduled and has not happened yet." + "".join(map(_expected, events)),
        published_at=now,
        # The day but not the time, which can move.
        key=f"{country}|{subject}|{due.date()}",
        match_text=False,
        facts=Facts(market_wide=True, reminder=True),
    )


def _expected(event: CalendarEvent) -> str:
    known = (("forecast", event.forecast), ("previous", event.previous))
    figures = ", ".join(f"{label} {value}" for label, value in known if value)
    return f" {event.title}: {figures}." if figures else ""


def _xml_time(row: Mapping[str, str]) -> datetime | None:
    try:
        when = f"{row['date']} {row['time']}"
        return datetime.strptime(when, "%m-%d-%Y %I:%M%p").replace(tzinfo=UTC)
    except ValueError:
        return None  # "All Day", "Tentative"


def _event(row: Mapping[str, str], due_at: datetime) -> CalendarEvent:
    return CalendarEvent(
        title=clean_title(row["title"]),
        country=clean_title(row["country"]),
        due_at=due_at,
        impact=clean_title(row["impact"]).lower(),
        forecast=clean_title(row.get("forecast") or "") or None,
        previous=clean_title(row.get("previous") or "") or None,
    )


def _read_ics(text: str) -> list[CalendarEvent]:
    from icalendar import Calendar

    if text.count("\n") > MAX_ICS_LINES:
        raise FormatError(f"refused: the calendar has over {MAX_ICS_LINES:,} lines")
    if not text.upper().endswith("END:VCALENDAR"):
        raise FormatError("the calendar is cut short")
    events = []
    for event in Calendar.from_ical(text.encode()).walk("VEVENT"):
        start = None if event.errors else getattr(event.get("DTSTART"), "dt", None)
        if not isinstance(start, datetime) or event.get("STATUS") == "CANCELLED":
            continue
        # BLS's zone, US-Eastern, is no IANA name, and comes back bare if the file omits its rules.
        due_at = as_utc(start if start.tzinfo else start.replace(tzinfo=NEW_YORK))
        title = clean_title(str(event.get("SUMMARY", "")))
        # BLS marks every event as important, so the title has to decide.
        lesser = "medium" if title in _MEDIUM_RELEASES else "low"
        impact = "high" if major_release(title) else lesser
        events.append(CalendarEvent(title=title, country="USD", due_at=due_at, impact=impact))
    return events


async def _poll(poll: Poll) -> AsyncIterator[Batch]:
    download = await poll.download(poll.source.url)
    response = download.response
    events = await asyncio.to_thread(read_schedule, response.body) if response else None
    schedule = poll.cursors.get("schedule", {})
    if events:
        schedule = {"ends_at": max(event.due_at for event in events).isoformat()}
    # A calendar is fresh for as long as it has events to come, however rarely it changes.
    ends_at = parse_date(schedule.get("ends_at"))
    yield replace(
        download.batch,
        events=events,
        cursors={**download.batch.cursors, "schedule": schedule},
        newest_at=min(ends_at, poll.now()) if ends_at else None,
    )


ECON_CALENDAR = Kind(
    name="econ_calendar",
    origin=Origin.CALENDAR,
    pins=(MACROMIND, SECTORSCAN),
    facts_in_text=lambda _: Facts(market_wide=True, reminder=True),
    poll=_poll,
    url=FOREXFACTORY,
    every_s=3600,
    options=CalendarOptions,
    blocked_wait_s=900,
    stale_after_h=7 * 24,
    paced_over_restarts=True,
)
