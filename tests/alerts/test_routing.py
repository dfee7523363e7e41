"""Who is told, when, and with what else."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsd.alerts.hold_policy import slots_around
from newsd.alerts.preview import simulate
from newsd.alerts.routing import route
from newsd.config.destinations import AlertSettings, DestinationSettings
from newsd.config.times import QuietHours
from newsd.core.entry import CalendarEvent
from newsd.core.item import Facts
from newsd.store import calendar, snoozes
from tests.fakes.records import NOON, a_signal, an_item

NIGHT = {"timezone": "America/New_York", "quiet_hours": "22:00-07:00"}
FED = {"tickers": (), "facts": Facts(market_wide=True)}
HALT = {"facts": Facts(halt_code="T1")}
CLOSE_DIGEST = datetime(2026, 6, 9, 20, 30, tzinfo=UTC)


def a_person(**keys):
    return DestinationSettings(name="me", kind="slack", url="http://127.0.0.1/", **keys)


@pytest.mark.parametrize(
    ("keys", "item", "is_told"),
    [
        ({"min_urgency": "flash"}, {}, False),
        ({"tickers": ["$nvda"]}, {}, True),
        ({"tickers": "brk-b"}, {"tickers": ("BRK.B",)}, True),
        ({"tickers": ["AAPL"]}, {}, False),
        ({"tickers": ["AAPL"]}, {"tickers": (), "neighbours": ("AAPL",)}, True),
        ({"tickers": ["AAPL"], "groups": ["Chips"]}, {}, True),
        ({"groups": ["banks"]}, {}, False),
        ({"signal_types": ["earnings"]}, {}, True),
        ({"signal_types": ["merger"], "tickers": ["NVDA"]}, {}, False),
        ({"sources": ["feed"]}, {}, True),
        ({"sources": ["rss"]}, {}, True),
        ({"sources": ["sec"]}, {}, False),
        ({}, FED, True),
        ({"market_wide": False}, FED, False),
        ({"tickers": ["NVDA"]}, FED, False),
        ({"tickers": ["NVDA"], "market_wide": True}, FED, True),
    ],
)
def test_filters(keys, item, is_told):
    delivery = route(a_signal(an_item(**item)), a_person(**keys), {"chips": {"NVDA"}}, NOON)
    assert (delivery is not None) == is_told


@pytest.mark.parametrize(
    "fields", [{"timing": "old", "impact": 0.4}, {"timing": "offline"}, {"repeat_of_told": True}]
)
def test_some_signals_go_to_nobody(fields):
    assert route(a_signal(**fields), a_person(), {}, NOON) is None


def test_a_reminder_goes_at_once_or_not_at_all():
    reminder = a_signal(an_item(facts=Facts(reminder=True)), 0.4)
    assert route(reminder, a_person(), {}, NOON) is None
    assert route(reminder, a_person(digests=[], min_urgency="DIGEST"), {}, NOON).state == "waiting"


async def test_the_first_of_a_burst_goes_at_once_and_the_rest_together(room, phone):
    await room.open(phone.settings())
    titles = []
    for ticker in ("NVDA", "AMD", "AAPL", "NVDA"):
        titles.append(room.publish(ticker=ticker).item.title)
        await room.wait(seconds=2)
    await room.wait(seconds=2)

    first, rest = phone.messages
    assert first.at == NOON and titles[0] in first.text
    assert "3 alerts" in rest.text and all(title in rest.text for title in titles[1:])


async def test_late_alerts_arrive_as_one_message(room, phone):
    await room.open(phone.settings())
    for ticker in ("NVDA", "AMD", "AAPL"):
        room.publish(ticker=ticker, late=True, timing="late")
        await room.wait(seconds=4)
    assert [text.count("· late") for text in phone.texts] == [3]


async def test_a_run_on_one_ticker_is_rolled_up(room, phone):
    await room.open(phone.settings(follow_up_min=60))
    for _ in range(4):
        room.publish()
        await room.wait(minutes=15)
    assert [m.at - NOON for m in phone.messages] == [timedelta(), timedelta(hours=1)]
    assert "3 alerts" in phone.texts[1]


@pytest.mark.parametrize(
    "news",
    [
        {"ticker": "AAPL"},
        {"ticker": "NVDA AAPL"},
        {"tier": "FLASH"},
        {"hard_rule": "8-K item 4.02"},
        {"story_update": "now denied"},
    ],
)
async def test_what_is_new_goes_at_once_and_takes_the_run_along(room, phone, news):
    await room.open(phone.settings())
    room.publish()
    await room.wait(minutes=5)
    follow_up = room.publish()
    await room.wait(minutes=5)
    fresh = room.publish(**news)
    await room.deliver()

    assert 0 < phone.texts[1].index(fresh.item.title) < phone.texts[1].index(follow_up.item.title)
    assert ("Update: now denied" in phone.texts[1]) == ("story_update" in news)


async def test_quiet_hours_hold_all_but_flash_filings_and_halts_for_the_morning(room, phone):
    room.now = NOON + timedelta(hours=11)
    await room.open(phone.settings(), alerts=NIGHT)
    held = [room.publish(), room.publish(ticker="AAPL", hard_rule="the company's own results")]
    for urgent in ({"tier": "FLASH"}, {"hard_rule": "trading halt", "item": HALT}):
        room.publish(**urgent)
        await room.wait(hours=1)
    await room.wait(hours=7, every_s=3600)

    assert [m.at.astimezone(ZoneInfo(NIGHT["timezone"])).hour for m in phone.messages] == [23, 0, 7]
    assert all(signal.item.title in phone.texts[2] for signal in held)
    assert ["official" in text for text in phone.texts] == [False, True, False]


async def test_a_plain_webhook_gets_everything_singly_and_at_once(room, server):
    room.now = NOON + timedelta(hours=11)
    hook = {"name": "ops", "url": server.serve("/hook", ""), "min_urgency": "DIGEST"}
    await room.open(hook, alerts=NIGHT)
    room.database.write(snoozes.start, ["NVDA"], room.now + timedelta(days=1))
    sent = [room.publish(adjustment="muted") for _ in range(6)] + [room.publish(tier="DIGEST")]
    room.publish(tier="FYI", adjustment="raised")
    await room.deliver()
    assert sorted(request.json()["id"] for request in server.requests) == [s.id for s in sent]


async def test_snoozed_and_muted_alerts_go_in_the_digest_but_flash_gets_through(room, phone):
    await room.open(phone.settings(min_urgency="ALERT", digest_stories=1))
    room.database.write(snoozes.start, ["NVDA"], room.now + timedelta(hours=1))
    kept = [room.publish(), room.publish(), room.publish(ticker="AAPL", adjustment="muted")]
    flash = room.publish(tier="FLASH", adjustment="muted")
    await room.wait(hours=5, every_s=1800)

    alert, digest = phone.texts
    assert flash.item.title in alert and "alerts" not in alert
    assert all(signal.item.title in digest for signal in kept)
    assert digest.count("snoozed") == 2 and "muted by your feedback" in digest


async def test_without_digests_a_snoozed_alert_waits_for_the_snooze_to_end(room, phone):
    await room.open(phone.settings(digests=[]))
    room.database.write(snoozes.start, ["NVDA"], room.now + timedelta(hours=1))
    room.publish()
    await room.wait(hours=2, every_s=1800)
    assert [message.at for message in phone.messages] == [NOON + timedelta(hours=1)]


async def test_a_raised_signal_interrupts_and_says_why(room, phone):
    await room.open(phone.settings())
    room.publish(tier="DIGEST", adjustment="raised")
    await room.deliver()
    assert "ALERT" in phone.texts[0] and "raised by your feedback" in phone.texts[0]


async def test_a_digest_has_a_line_for_each_story_and_looks_ahead(room, phone):
    await room.open(phone.settings(timezone="America/New_York", digest_stories=2))
    due = NOON + timedelta(hours=20, minutes=30)
    events = [
        CalendarEvent(title="CPI m/m", country="USD", due_at=due, impact="high", forecast="0.3%"),
        CalendarEvent(title="Bill auction", country="USD", due_at=due, impact="low"),
    ]
    room.database.write(calendar.replace, "calendar", events)
    room.publish("Nvidia opens a lab", tier="DIGEST", item={"story_id": "lab"})
    room.publish("Apple hires", "AAPL", "DIGEST")
    room.publish("Nvidia lab is open", tier="DIGEST", item={"story_id": "lab"})
    room.publish("Nvidia gets an upgrade", tier="DIGEST")
    room.publish("Nvidia sponsors a prize", tier="DIGEST")
    room.publish("Nvidia chatter", tier="FYI")
    await room.wait(hours=6, every_s=1800)

    [digest] = phone.messages
    assert digest.at == CLOSE_DIGEST and digest.payload["disable_notification"]
    assert [line for line in digest.text.split("\n") if line] == [
        "Digest after the close · 2026-06-09",
        "• NVDA · Nvidia opens a lab — Wire · 5 h ago · 2 reports",
        "• AAPL · Apple hires — Wire · 5 h ago",
        "• NVDA · Nvidia gets an upgrade — Wire · 5 h ago",
        "and 1 more: newsd stories",
        "Coming up",
        "• 06-10 08:30 EDT USD CPI m/m (forecast 0.3%)",
    ]
    assert set(room.states()) == {"sent"}


async def test_digests_missed_in_an_outage_go_once_as_one(room, phone):
    await room.open(phone.settings())
    room.publish(tier="DIGEST")
    await room.deliver()
    room.now += timedelta(days=3)
    for _ in range(2):
        await room.restart()
        await room.wait(seconds=5)
    assert len(phone.messages) == 1


@pytest.mark.parametrize(
    ("now", "following"),
    [
        ("2026-06-09T12:00Z", "2026-06-09T13:00Z"),
        ("2026-06-12T20:30Z", "2026-06-15T13:00Z"),
        ("2026-11-25T22:00Z", "2026-11-27T14:00Z"),
        ("2026-11-27T15:00Z", "2026-11-27T18:30Z"),
    ],
    ids=["ordinary day", "weekend", "holiday", "early close"],
)
def test_digests_follow_the_trading_calendar(now, following):
    _, slot = slots_around(a_person(), datetime.fromisoformat(now))
    assert slot.at == datetime.fromisoformat(following)


@given(
    day=st.sampled_from([date(2026, 3, 8), date(2026, 3, 29), date(2026, 11, 1)]),
    minute=st.integers(-1440, 1440),
    ends=st.lists(
        st.builds(time, st.integers(0, 23), st.sampled_from([0, 30])),
        min_size=2,
        max_size=2,
        unique=True,
    ),
    zone=st.sampled_from(["America/New_York", "Europe/Berlin", "Asia/Kolkata"]).map(ZoneInfo),
)
def test_quiet_hours_always_end_within_a_day(day, minute, ends, zone):
    now = datetime.combine(day, time(), UTC) + timedelta(minutes=minute)
    end = QuietHours(*ends).end_of(now, zone)
    assert end is None or now < end <= now + timedelta(hours=25)


def test_times_are_read_as_people_write_them():
    settings = AlertSettings(
        quiet_hours="10pm – 7:30 AM", digests=["Open - 45 min", "close", "24:00"]
    )
    assert settings.model_dump(mode="json", include={"quiet_hours", "digests"}) == {
        "quiet_hours": "22:00-07:30",
        "digests": ["open-45", "close+0", "00:00"],
    }


ARRIVALS = st.tuples(
    st.sampled_from([0, 3, 600, 20_000]),
    st.sampled_from(["NVDA", "AAPL", "AMD"]),
    st.sampled_from([0.4, 0.7, 0.9]),
    st.booleans(),
)


@settings(max_examples=40)
@given(st.lists(ARRIVALS, min_size=1, max_size=20))
def test_whatever_arrives_is_told_exactly_once(arrivals):
    now, signals = NOON, []
    for number, (gap_s, ticker, impact, late) in enumerate(arrivals):
        now += timedelta(seconds=gap_s)
        item = an_item(id=f"i{number:02}", tickers=(ticker,), published_at=now)
        signals.append(a_signal(item, impact, late=late))
    messages = simulate(signals, a_person(**NIGHT), {}, now + timedelta(days=4))
    assert sorted(each.id for m in messages for each in m.carries) == [s.id for s in signals]
