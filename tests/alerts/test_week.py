"""A week on a fake clock, through real couriers, a real database and loopback services."""

import random
import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta

import pytest

from newsd.core.clock import NEW_YORK
from tests.fakes.channels import Discord, Telegram
from tests.fakes.server import Answer

TICK = timedelta(minutes=30)
TICKERS = ("NVDA", "AAPL", "AMD", "MSFT", "TSLA")
TIERS = ("DIGEST",) * 5 + ("ALERT",) * 4 + ("FLASH",)


def local(moment):
    return moment.astimezone(NEW_YORK)


def ordinary_news(moment, dice):
    """The tier of what arrives, if anything does. Every digest gets something to say."""
    if local(moment).hour in (0, 8, 15):
        return "DIGEST"
    return dice.choice(TIERS) if dice.random() < 0.15 else None


@pytest.mark.parametrize("thursday", [date(2026, 3, 5), date(2026, 10, 29)], ids=["spring", "fall"])
async def test_a_week_over_a_change_of_the_clocks(room, server, thursday):
    def at(day, hour, minute=0):
        return datetime.combine(thursday + timedelta(days=day), time(hour, minute), NEW_YORK)

    phone, chat = Telegram(server, room.clock), Discord(server, room.clock)
    chat.trouble = lambda _: at(4, 8, 30) <= room.now < at(4, 9, 30) and Answer(status=503)
    room.now = at(0, 0).astimezone(UTC)
    await room.open(
        phone.settings(quiet_hours="22:00-07:00"),
        # 02:30 does not happen in spring, and 01:30 happens twice in the fall.
        chat.settings(digests=["01:30", "02:30", "open-30"]),
        {"name": "ops", "url": server.serve("/hook", ""), "min_urgency": "DIGEST"},
        alerts={"timezone": "America/New_York", "digest_stories": 50},
    )
    dice, published = random.Random(5), []

    def publish(tier):
        published.append(room.publish(ticker=dice.choice(TICKERS), tier=tier))

    async def a_burst_at_the_open():
        await room.wait(seconds=1)
        for number in range(24):
            publish("ALERT")
            await room.wait(seconds=0.25)
            if number == 12:
                await room.restart()

    async def an_alert_while_discord_is_down():
        publish("ALERT")
        await room.wait(minutes=10, every_s=60)
        await room.monitor.check_incidents()

    events = {
        at(1, 9, 30): a_burst_at_the_open,
        at(3, 3): room.restart,
        at(4, 8, 30): an_alert_while_discord_is_down,
        at(4, 9): room.restart,
        at(4, 10): lambda: room.monitor.check_incidents(),
        at(5, 16, 30): room.restart,
    }
    while (tick := room.now) < at(7, 10):
        before = len(server.requests)
        await room.deliver()
        if tick in events:
            await events[tick]()
        elif tick < at(7, 8) and (tier := ordinary_news(tick, dice)):
            publish(tier)
            await room.deliver()
        if tick in events or len(server.requests) > before:
            await room.wait(seconds=12, every_s=6)
        room.now = tick + TICK

    assert set(room.states()) == {"sent"}
    assert sorted(r.json()["id"] for r in server.asked("/hook")) == [s.id for s in published]
    for service in (phone, chat):
        in_digests = "\n".join(text for text in service.texts if text.startswith("Digest"))
        in_alerts = "\n".join(text for text in service.texts if not text.startswith("Digest"))
        left_out = sum(map(int, re.findall(r"and (\d+) more", in_digests)))
        times = [(in_alerts.count(s.item.title), in_digests.count(s.item.title)) for s in published]
        assert max(map(max, times)) == 1
        assert sum(not listed for _, listed in times) == left_out
        assert all(any(n) for n, s in zip(times, published, strict=True) if s.urgency.is_alert)
        assert (service.refusals, service.throttled) == ([], 0)

    weekdays = [day for day in range(8) if at(day, 0).weekday() < 5]
    bells = [at(day, *when) for day in weekdays for when in ((9, 0), (16, 30))][:-1]
    digests = [m.at.replace(second=0) for m in phone.messages if m.text.startswith("Digest")]
    assert list(map(datetime.timestamp, digests)) == list(map(datetime.timestamp, bells))
    nightly = Counter(
        local(m.at).date()
        for m in chat.messages
        if m.text.startswith("Digest") and local(m.at).hour == 1
    )
    assert list(nightly.values()) == [1] * 8

    at_night = [m for m in phone.messages if not 7 <= local(m.at).hour < 22]
    assert at_night and all("FLASH" in m.text and "🟠" not in m.text for m in at_night)
    in_the_burst = [m for m in phone.messages if at(1, 9, 30) <= m.at < at(1, 10)]
    assert len(in_the_burst) == 2
    notices = [text.split("\n")[1] for text in phone.texts if "service notice" in text]
    assert len(notices) == 2
    assert "discord keeps refusing" in notices[0] and "discord has recovered" in notices[1]
