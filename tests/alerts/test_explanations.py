"""`why` names what holds an alert and until when, and what kept it from each destination."""

from datetime import timedelta

import pytest

from newsd.core.item import Facts
from newsd.ops.deliveries import why_held
from newsd.ops.why import explain
from newsd.store import outbox, snoozes
from tests.fakes.server import Answer


def told(room, signal):
    [found] = room.database.read(explain, room.context, signal.id)
    return " ".join(found.steps)


async def test_quiet_hours(room, phone):
    await room.open(phone.settings(quiet_hours="15:00-18:30", timezone="UTC"))
    steps = told(room, room.publish())
    assert "telegram until 2026-06-09 18:30 UTC: these are the destination's quiet hours" in steps
    assert "was told" not in steps and "It interrupts" not in steps


async def test_a_follow_up_and_a_digest(room, phone):
    await room.open(phone.settings(digests=["21:00"], timezone="UTC"))
    first = room.publish()
    await room.wait(minutes=5)
    assert "The story was told" in told(room, first)
    assert "until 2026-06-09 20:00 UTC: the company had an alert" in told(room, room.publish())
    lesser = told(room, room.publish(tier="DIGEST"))
    assert "next digest to telegram, at 2026-06-09 21:00 UTC: it is below ALERT" in lesser


async def test_a_snooze(room, phone):
    await room.open(phone.settings(digests=[]))
    room.database.write(snoozes.start, ["NVDA"], room.now + timedelta(hours=1))
    assert "until 2026-06-09 17:00 UTC: its tickers are snoozed" in told(room, room.publish())


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer(status=500), "until 2026-06-09 16:00 UTC: the last try failed"),
        (Answer(status=410), "Try again: newsd alerts retry sig_item0001"),
    ],
)
async def test_a_failed_try(room, server, answer, words):
    await room.open({"name": "ops", "url": server.serve("/hook", answer)})
    signal = room.publish()
    await room.deliver()
    assert words in told(room, signal) and f"HTTP {answer.status}" in told(room, signal)
    assert room.database.read(why_held, room.context, None, ()) == []


async def test_a_rate_limit_holds_everything_and_outlasts_a_retry(room, server):
    busy = Answer(status=429, headers={"Retry-After": "600"})
    await room.open({"name": "ops", "url": server.serve("/hook", busy)})
    refused = room.publish()
    await room.wait(minutes=1)
    room.database.write(outbox.retry, room.now)
    for signal in (refused, room.publish(ticker="AAPL")):
        assert "until 2026-06-09 16:10 UTC: the service asked newsd to wait" in told(room, signal)
    [held] = room.database.read(why_held, room.context, None, ())
    assert "ops for another 9 min" in held


async def test_each_destination_that_filtered_it_is_named_with_its_setting(room, server):
    filters = {
        "all": {},
        "flash": {"min_urgency": "FLASH"},
        "apple": {"tickers": ["AAPL"], "groups": ["banks"]},
        "deals": {"signal_types": ["merger"]},
        "filings": {"sources": ["rss"]},
    }
    url, feed = server.serve("/hook", ""), {"name": "f", "kind": "rss", "url": server.url("/f")}
    await room.open(
        *({"name": n, "url": url, **keys} for n, keys in filters.items()), sources=[feed]
    )
    signal = room.publish(item={"source": "wire", "source_kind": "press_release"})
    await room.deliver()
    for words in (
        "Sent to all at",
        "Not sent to flash: ALERT is below its min_urgency (FLASH).",
        "Not sent to apple: it takes only news of its tickers (AAPL) and groups (banks).",
        "Not sent to deals: earnings is not among its signal_types (merger).",
        "Not sent to filings: wire is not among its sources (rss).",
    ):
        assert words in told(room, signal)
    market = room.publish(ticker="", item={"facts": Facts(market_wide=True)})
    assert "apple: it takes news of the whole market only with market_wide" in told(room, market)
