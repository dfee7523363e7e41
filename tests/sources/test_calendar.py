"""The calendar. Inputs not read from `shared` are invented, in the services' layouts."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import FormatError
from newsd.sources.econ_calendar import read_schedule
from tests.fakes.server import Answer

BEFORE = "2026-06-10T12:10:00Z"


def row(title, *, at="2026-06-10T08:30:00-04:00", impact="High", country="USD", forecast=""):
    given = {"title": title, "country": country, "date": at, "impact": impact}
    return {**given, "forecast": forecast, "previous": ""}


def ics(*events):
    lines = (f"BEGIN:VEVENT\r\n{event}\r\nEND:VEVENT\r\n" for event in events)
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{''.join(lines)}END:VCALENDAR\r\n".encode()


def calendars(newsd, server, *pages, **options):
    urls = [server.serve(f"/calendar{number}", page) for number, page in enumerate(pages)]
    tables = [{"name": url, "kind": "econ_calendar", "url": url, **options} for url in urls]
    newsd.configure(sources=tables)


def test_a_release_of_three_figures_is_one_reminder_and_never_an_alert(newsd, server):
    cpi = [row("CPI m/m", forecast="0.3%"), row("CPI y/y"), row("Core CPI m/m")]
    later = row("Federal Funds Rate", at="2026-06-10T14:00:00-04:00")
    calendars(newsd, server, [*cpi, later, row("Crude Oil Inventories", impact="Low")])
    newsd.run_once(clock=BEFORE)

    [signal] = newsd.signals()
    assert signal["item"]["title"] == "Coming up at 08:30 ET: USD CPI m/m, CPI y/y, Core CPI m/m"
    assert "has not happened yet. CPI m/m: forecast 0.3%." in signal["item"]["summary"]
    assert signal["urgency"] in ("FYI", "DIGEST")


def test_two_calendars_and_a_moved_time_give_one_reminder(newsd, server):
    bls = ics("DTSTART;TZID=US-Eastern:20260610T083000\r\nSUMMARY:Consumer Price Index")
    calendars(newsd, server, [row("Core CPI m/m")], bls, every_s=1)
    newsd.run_once(clock=BEFORE)
    server.serve("/calendar0", [row("Core CPI m/m", at="2026-06-10T08:45:00-04:00")])
    newsd.run_once(clock="2026-06-10T12:20:00Z")

    assert len(server.asked("/calendar0")) == 2
    assert len(newsd.items()) == 1


def test_options_choose_the_events_and_a_past_one_is_never_told(newsd, server):
    rows = [
        row("Retail Sales m/m", impact="Medium"),
        row("Employment Change", country="CAD"),
        row("Just missed", at="2026-06-10T08:05:00-04:00"),
    ]
    calendars(newsd, server, rows, countries=["usd"], min_impact="medium")
    newsd.run_once(clock=BEFORE)

    assert [item["title"] for item in newsd.items()] == [
        "Coming up at 08:30 ET: USD Retail Sales m/m"
    ]


def test_a_refusal_is_reported_and_the_last_schedule_still_reminds(newsd, server):
    calendars(newsd, server, [row("CPI m/m")])
    newsd.run_once(clock="2026-06-10T09:00:00Z")
    server.serve("/calendar0", Answer("<html><title>Request Denied</title></html>", 429))
    newsd.run_once(clock=BEFORE, status=1)

    assert "429" in newsd.status()["sources"][0]["last_error"]
    assert len(newsd.items()) == 1


def test_a_calendar_is_stale_once_its_events_have_run_out(newsd, server):
    calendars(newsd, server, [row("CPI m/m")])
    for day, health in (("05-01", "ok"), ("06-01", "ok"), ("07-01", "stale")):
        newsd.run_once(clock=f"2026-{day}T00:00:00Z")
        assert newsd.status(clock=f"2026-{day}T00:00:00Z")["sources"][0]["health"] == health


def test_ics_as_other_programs_write_it():
    events = read_schedule(
        b"\xef\xbb\xbf\n"
        + ics(
            "DTSTART;TZID=US-Eastern:20260109T083000\r\nSUMMARY:Employment\r\n  Situation",
            "DTSTART:20260320T140000Z\r\nSUMMARY:Employment Situation of Veterans",
            "DTSTART;TZID=America/Chicago:20260701T090000\r\nSUMMARY:Pay\\, by area",
            "DTSTART;VALUE=DATE:20260704\r\nSUMMARY:All day",
            "DTSTART:20260710T123000Z\r\nSTATUS:CANCELLED\r\nSUMMARY:Consumer Price Index",
            "DTSTART:soon\r\nSUMMARY:Unreadable",
            "SUMMARY:Undated",
        )
    )
    assert [(each.title, each.impact, f"{each.due_at:%m-%d %H:%M}") for each in events] == [
        ("Employment Situation", "high", "01-09 13:30"),
        ("Employment Situation of Veterans", "low", "03-20 14:00"),
        ("Pay, by area", "low", "07-01 14:00"),
    ]


@pytest.mark.parametrize(
    "body", [b"", b"{}", b"[1]", b"<html>Request Denied</html>", ics("SUMMARY:x")[:-20]]
)
def test_anything_else_is_an_error_and_not_an_empty_week(body):
    with pytest.raises(FormatError):
        read_schedule(body)


PIECES = ["BEGIN:VEVENT", "END:VEVENT", "BEGIN:VTIMEZONE", "END:VTIMEZONE", "TZID:X", "SUMMARY:a"]
STARTS = ["DTSTART:20260109T083000", "DTSTART;TZID=X:20260109T083000", "DTSTART:00010101T000000"]


@given(st.lists(st.sampled_from(PIECES + STARTS) | st.text(max_size=8), max_size=10))
def test_a_mangled_ics_gives_utc_times_or_a_clear_error(lines):
    body = "\n".join(["BEGIN:VCALENDAR", *lines, "END:VCALENDAR"]).encode()
    try:
        assert all(event.due_at.tzinfo is UTC for event in read_schedule(body))
    except FormatError as error:
        assert "calendar" in str(error)


@pytest.mark.parametrize(
    ("capture", "count", "title", "due_at"),
    [
        ("forexfactory/thisweek_2022-08-14.json", 86, "Retail Sales m/m", "2022-08-17 12:30"),
        ("forexfactory/thisweek_2025-05-04.xml", None, "Federal Funds Rate", "2025-05-07 18:00"),
        ("bls/bls_2025-2026.ics", 246, "Employment Situation", "2025-01-10 13:30"),
        ("bls/bls_2025-2026.ics", 246, "Consumer Price Index", "2025-07-15 12:30"),
    ],
)
def test_captures_remind_at_the_right_time(newsd, server, shared, capture, count, title, due_at):
    body = (shared / "samples" / capture).read_bytes()
    due = datetime.fromisoformat(f"{due_at}Z")
    calendars(newsd, server, body)
    newsd.run_once(clock=datetime.fromtimestamp(due.timestamp() - 600, UTC).isoformat())

    [item] = newsd.items()
    assert title in item["title"]
    assert count in (None, len(read_schedule(body)))
