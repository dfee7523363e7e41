"""The economic calendar: a schedule to download, and reminders as its events come due."""

from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from newsd.config.values import Line, Seconds, Section
from newsd.core.clock import NEW_YORK
from newsd.core.entry import CalendarEvent, Entry
from newsd.core.item import Facts
from newsd.sources.dates import parse_date
from newsd.sources.documents import expecting, looks_like_json, parse_json, parse_xml
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.text import clean_title

FOREXFACTORY = "https://nfs.faireconomy.media/ff_calendar_thisweek.json"


class CalendarOptions(Section):
    remind_before_min: Seconds = 30
    countries: list[Line] | None = None
    """Currency codes such as `USD`; None for all."""


def read_schedule(body: bytes) -> list[CalendarEvent]:
    """ForexFactory's weekly export, as JSON or XML. Events with no set time are left out."""
    with expecting("a calendar export"):
        if looks_like_json(body):
            timed = [(row, parse_date(row["date"])) for row in [*parse_json(body)]]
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
    horizon = now + timedelta(minutes=options.remind_before_min)
    countries = options.countries and {"ALL", *map(str.upper, options.countries)}
    return [
        _reminder(event, now)
        for event in events
        if event.impact == "high"
        and now < event.due_at <= horizon
        and (not countries or event.country.upper() in countries)
    ]


def _reminder(event: CalendarEvent, now: datetime) -> Entry:
    due = event.due_at.astimezone(NEW_YORK)
    known = (("Forecast", event.forecast), ("Previous", event.previous))
    figures = "".join(f" {label}: {value}." for label, value in known if value)
    return Entry(
        title=f"Coming up at {due:%H:%M} ET: {event.country} {event.title}",
        summary=f"A high-impact event is scheduled and has not happened yet.{figures}",
        published_at=now,
        # The day but not the time, which can move.
        key=f"{event.country}|{event.title}|{due.date()}",
        match_text=False,
        facts=Facts(market_wide=True, reminder=True),
    )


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


async def _poll(poll: Poll) -> AsyncIterator[Batch]:
    download = await poll.download(poll.source.url)
    events = read_schedule(download.response.body) if download.response else None
    yield replace(download.batch, events=events)


ECON_CALENDAR = Kind(
    name="econ_calendar",
    poll=_poll,
    url=FOREXFACTORY,
    every_s=3600,
    options=CalendarOptions,
    blocked_wait_s=900,
    paced_over_restarts=True,
)
