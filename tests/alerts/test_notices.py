"""Silence means no news: the user hears once of trouble, and once of its end."""

import asyncio
import re
from datetime import UTC, datetime, timedelta

import pytest

from newsd.alerts import notices
from newsd.alerts.delivery.direct import DirectNotices
from newsd.core.signal import LaneResult
from newsd.daemon.supervisor import Supervisor
from newsd.net.client import HttpClient
from tests.fakes.channels import Ntfy
from tests.fakes.feeds import rss, story
from tests.fakes.records import an_answer
from tests.fakes.server import Answer
from tests.harness import eventually

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


@pytest.fixture
def ntfy(newsd, server):
    ntfy = Ntfy(server)
    newsd.configure(
        sources=[{"name": "feed", "kind": "rss", "url": server.serve("/feed", rss())}],
        destinations=[ntfy.settings(), {"name": "ops", "url": server.serve("/hook", "")}],
    )
    return ntfy


def said(service):
    return [text.split("\n", 1)[1] for text in service.texts if "service notice" in text]


def later(**length):
    return (datetime.now(UTC) + timedelta(**length)).isoformat()


def test_a_dead_source_is_told_once_and_so_is_its_recovery(newsd, server, ntfy):
    server.serve("/feed", Answer(status=500))
    told = []
    for _ in range(6):
        newsd.run_once(status=1)
        told.append(len(said(ntfy)))
    server.serve("/feed", rss())
    newsd.run_once()
    newsd.run_once()

    assert told == [0, 0, 0, 0, 1, 1]
    down, back = said(ntfy)
    assert "feed is down" in down and "500" in down and "feed has recovered" in back
    assert not server.asked("/hook")


async def test_the_budget_is_back_with_the_first_answer_of_the_next_day(room, phone, model):
    await room.open(phone.settings(), llm=model.settings())
    for error in ("over_budget: spent", None):
        room.publish(**scored(error))
        await room.monitor.check_incidents()
        await room.wait(hours=9)
    assert "within its budget" in said(phone)[1]


async def test_a_notice_is_in_the_destinations_language(room, phone, model):
    await room.open(phone.settings(language="zh"), llm=model.settings())
    room.publish(**scored("over_budget: $2 spent"))
    await room.monitor.check_incidents()
    await room.deliver()
    assert "模型预算已用完" in phone.texts[0]


def test_a_source_that_stays_stale_is_told(newsd, server, ntfy):
    url = server.serve("/feed", rss(story("Old news", age_min=600)))
    newsd.configure(sources=[{"name": "feed", "kind": "rss", "url": url, "stale_after_h": 2}])
    newsd.run_once()
    assert not said(ntfy)
    newsd.run_once(clock=later(minutes=20))
    assert ["feed is stale" in text for text in said(ntfy)] == [True]


def test_items_that_no_model_answers_are_told(newsd, server, ntfy, model):
    server.serve("/feed", rss(GRAVE))
    model.script = lambda call: Answer(status=401)
    newsd.configure(llm=model.settings(fallback="none"))
    newsd.run_once()
    newsd.run_once(clock=later(minutes=3))
    model.script = lambda call: None
    newsd.run_once(clock=later(minutes=6))

    failing, back = said(ntfy)
    assert "news is not being scored" in failing and "model has recovered" in back


def scored(error=None):
    answer = an_answer("signalscope", 0.1)
    result = LaneResult.of(answer, backend="local" if error else "llm", latency_ms=1, error=error)
    return {"tier": "FYI", "degraded": bool(error), "agents_breakdown": [result]}


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        (["timeout: slow"] * 6, ["model is failing", "model has recovered"]),
        (["over_budget: spent", None] * 3, ["budget is spent"]),
        (["over_budget: spent", *[None] * 7], ["budget is spent", "within its budget"]),
        (["timeout: slow", None] * 3, []),
    ],
)
async def test_a_failing_model_and_a_spent_budget(room, phone, model, errors, words):
    await room.open(phone.settings(), llm=model.settings())
    for error in [*errors, None, None, None]:
        room.publish(**scored(error))
        await room.monitor.check_incidents()
        await room.wait(minutes=1)
    assert len(said(phone)) == len(words)
    assert all(word in text for word, text in zip(words, said(phone), strict=True))


async def test_a_webhook_hears_only_if_it_asks_or_nobody_else_can(room, server, phone):
    async def hears(key, *destinations):
        server.requests.clear()
        await room.open(*destinations)
        for _ in range(2):
            room.database.write(notices.open_incident, room.settings, key, "It broke.", room.now)
        await room.wait(seconds=5)
        return [(r.json()["type"], r.json()["status"]) for r in server.asked("/hook")]

    hook = {"name": "ops", "url": server.serve("/hook", "")}
    assert await hears("a", hook, phone.settings()) == []
    assert await hears("b", hook | {"notices": True}, phone.settings()) == [("notice", "trouble")]
    assert await hears("c", hook) == [("notice", "trouble")]
    assert await hears("d", hook | {"notices": False}) == []


async def test_troubles_that_start_together_are_one_message(room, phone):
    await room.open(phone.settings())
    for key in "abc":
        room.database.write(notices.open_incident, room.settings, key, f"{key} broke.", room.now)
    await room.wait(seconds=5)
    assert [text.count("broke") for text in phone.texts] == [3]


def test_the_daemon_beats_and_a_stuck_destination_delays_no_other(newsd, server, ntfy):
    server.serve("/feed", rss(GRAVE))
    stuck = server.serve("/stuck", Answer(delay_s=600))
    newsd.configure(
        alerts={"heartbeat_url": server.serve("/beat", ""), "heartbeat_every_s": 0.1},
        destinations=[
            {"name": "stuck", "kind": "slack", "url": stuck, "timeout_s": 600},
            ntfy.settings(),
        ],
    )
    newsd.start()
    eventually(lambda: ntfy.messages and server.asked("/stuck") and len(server.asked("/beat")) > 2)
    assert GRAVE in ntfy.texts[0] and newsd.status()["outbox"] in (1, 2)


@pytest.mark.parametrize("kind", ["webhook", "chat"])
async def test_a_recovery_never_overtakes_its_trouble(room, server, phone, kind):
    heard, is_down = [], True

    def take(request):
        if is_down:
            return Answer(status=503)
        heard.extend(re.findall("broke|mended", request.body.decode()))
        return None if kind == "chat" else ""

    phone.trouble = take
    hook = {"name": "ops", "url": server.serve("/hook", take)}
    await room.open(phone.settings() if kind == "chat" else hook)
    room.database.write(notices.open_incident, room.settings, "a", "It broke.", room.now)
    await room.wait(seconds=40, every_s=2)
    is_down, clock_set_back = False, room.now - timedelta(hours=1)
    room.database.write(notices.close_incident, room.settings, "a", "It mended.", clock_set_back)
    await room.wait(seconds=80, every_s=2)

    assert heard == ["broke", "mended"]


def test_a_feed_that_is_always_empty_is_told_and_an_undated_one_is_not(newsd, server, ntfy):
    undated = server.serve("/undated", rss("<item><title>A bakery opens</title></item>"))
    urls = {"feed": server.url("/feed"), "undated": undated}
    newsd.configure(sources=[{"name": n, "kind": "rss", "url": url} for n, url in urls.items()])
    newsd.run_once()
    assert not said(ntfy) and "empty" not in str(newsd.status()["warnings"])

    newsd.run_once(clock=later(hours=7))
    [notice] = said(ntfy)
    assert "feed answers, but has always been empty" in notice and "undated" not in notice
    assert "always been empty" in str(newsd.status(clock=later(hours=7))["warnings"])


def test_a_blocked_price_service_is_told(newsd, server, ntfy):
    newsd.configure(prices={"url": server.serve("/chart/*", Answer(status=429)) + "{symbol}"})
    newsd.run_once()
    assert any("price service is blocked" in each for each in newsd.status()["warnings"])
    newsd.run_once()
    assert ["price service is blocked" in text for text in said(ntfy)] == [True]


def test_a_failing_model_shows_in_the_status(newsd, server, ntfy, model):
    server.serve("/feed", rss(GRAVE, "Apple opens a shop in Lima", "Nvidia sponsors a chess final"))
    model.script = lambda call: Answer(status=401)
    newsd.configure(llm=model.settings())
    newsd.run_once()
    assert any("model is failing" in each for each in newsd.status()["warnings"])


def test_alerts_stranded_by_a_renamed_destination_are_told(newsd, server, ntfy):
    server.serve("/feed", rss(GRAVE))
    server.serve("/hook", Answer(status=503))
    newsd.run_once()
    newsd.configure(destinations=[ntfy.settings(), {"name": "new", "url": server.url("/hook")}])
    for _ in range(2):
        newsd.run_once()
    assert ["Alerts for ops (1) cannot go" in text for text in said(ntfy)] == [True]


async def test_an_outage_that_keeps_returning_is_one_more_notice_and_no_storm(room, server):
    await room.open({"name": "ops", "url": server.serve("/hook", "")})
    async with HttpClient(room.context.hosts) as http:
        sender = DirectNotices(room.settings, room.settings.destinations[0], http)
        for problem in ["the disk is full", None] * 5:
            await sender.update(problem, room.now)
    statuses = [post.json()["status"] for post in server.asked("/hook")]
    assert statuses == ["trouble", "recovered", "trouble"]


def test_one_pass_sends_no_heartbeat_when_every_source_failed(newsd, server, ntfy):
    newsd.configure(alerts={"heartbeat_url": server.serve("/beat", "")})
    newsd.run_once()
    server.serve("/feed", Answer(status=500))
    newsd.run_once(status=1)
    assert len(server.asked("/beat")) == 1


async def test_a_failure_of_the_check_itself_is_told(room, phone, monkeypatch):
    await room.open(phone.settings())
    monkeypatch.setattr("newsd.daemon.monitor.findings_in", lambda *_: 1 / 0)
    supervisor = Supervisor(room.context.failures, asyncio.Event())
    for _ in range(2):
        await supervisor.attempt("incidents", room.monitor.check_incidents)
    await room.deliver()
    assert ["failing (incidents)" in text for text in said(phone)] == [True]
