"""`newsd alerts`, destinations in the config, and people's channels under `run --once`."""

import pytest

from tests.fakes.channels import Discord, Ntfy
from tests.fakes.feeds import rss
from tests.fakes.server import Answer, in_turn

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"
ALSO_GRAVE = "Apple recalls every phone after regulators open a criminal probe"
HERE = "http://127.0.0.1/hook"


@pytest.fixture
def ntfy(newsd, server):
    ntfy = Ntfy(server)
    newsd.configure(
        sources=[{"name": "feed", "kind": "rss", "url": server.serve("/feed", rss(GRAVE))}],
        destinations=[ntfy.settings(digests=[])],
    )
    return ntfy


def test_run_once_leaves_no_follow_up_behind(newsd, server, ntfy, model):
    newsd.configure(llm=model.settings(), stories={"enabled": False})
    newsd.run_once()
    server.serve("/feed", rss(GRAVE, "Nvidia chief resigns", "Nvidia is sued"))
    newsd.run_once()

    first, rest = ntfy.texts
    assert GRAVE in first and "chief resigns" in rest and "is sued" in rest
    assert newsd.status()["outbox"] == 0


def test_run_once_sits_out_a_short_throttle_and_adds_the_summary(newsd, server, ntfy, model):
    discord = Discord(server)
    discord.trouble = in_turn(discord.throttle(1.2), None)
    newsd.configure(llm=model.settings(), destinations=[discord.settings()])
    newsd.run_once()

    refused, taken, *_ = server.asked("/discord/*")
    assert taken.at - refused.at >= 1.2
    assert ["A scripted summary." in text for text in discord.texts] == [True]


def test_a_failed_delivery_is_listed_and_can_be_retried(newsd, ntfy):
    ntfy.trouble = lambda _: Answer(status=410)
    newsd.run_once()
    [failed] = newsd("alerts", "list", "--failed", "--json").json()
    assert (failed["state"], failed["title"]) == ("failed", GRAVE)
    assert "410" in newsd("alerts", "list").out
    assert "410" in newsd("alerts", "retry", status=1).out
    assert "no delivery has the id" in newsd("alerts", "retry", "sig_nope", status=2).err

    ntfy.trouble = lambda _: None
    assert "Delivered 1 of 1" in newsd("alerts", "retry", failed["id"]).out
    assert "nothing to retry" in newsd("alerts", "retry").out
    assert len(ntfy.messages) == 1


def test_a_retry_through_the_daemon_gives_the_count_as_well_as_a_hold(newsd, server, ntfy):
    busy = Answer(status=429, headers={"Retry-After": "600"})
    answers = {"busy": busy, "gone": Answer(status=410)}
    hooks = [{"name": name, "url": server.serve(f"/{name}", a)} for name, a in answers.items()]
    newsd.configure(destinations=hooks)
    newsd("run", "--once", status=None)
    newsd.start().wait_for("Watching")
    count, hold = newsd("alerts", "retry").out.splitlines()
    assert "will try 2 again" in count and "Held for busy" in hold


def test_a_test_reports_each_destination(newsd, server, ntfy):
    hook = {"name": "ops", "url": server.serve("/hook", Answer(status=403))}
    newsd.configure(destinations=[ntfy.settings(language="zh"), hook])
    checks = newsd("alerts", "test", "--json", status=1).json()["checks"]

    assert [(check["name"], check["ok"]) for check in checks] == [("ntfy", True), ("ops", False)]
    assert "测试" in ntfy.texts[0] and server.asked("/hook")[0].json()["type"] == "test"
    assert "there are ntfy, ops" in newsd("alerts", "test", "typo", status=2).err


def test_preview_shows_a_changed_config_and_sends_nothing(newsd, server, ntfy, model):
    server.serve("/feed", rss(GRAVE, ALSO_GRAVE))
    newsd.configure(llm=model.settings())
    newsd.run_once()
    asked = len(server.requests)
    newsd("watch", "add", "AAPL", "--group", "Phones")
    newsd.configure(destinations=[ntfy.settings(groups=["phones"])])

    [preview] = newsd("alerts", "preview", "--json").json()
    assert [s["title"] for m in preview["messages"] for s in m["signals"]] == [ALSO_GRAVE]
    assert preview["interruptions_sent"] == len(ntfy.messages)
    assert "1 alert message" in newsd("alerts", "preview", "--days", 1).out
    assert len(server.requests) == asked

    newsd("watch", "ungroup", "phones", "AAPL")
    assert newsd("alerts", "preview", "--json").json()[0]["messages"] == []
    assert any("group phones, which is empty" in line for line in newsd.status()["warnings"])


def test_a_snooze_lasts_until_it_is_ended(newsd, ntfy, model):
    newsd.configure(llm=model.settings())
    assert "NVDA is snoozed until" in newsd("alerts", "snooze", "nvda", "--for", "2h").out
    newsd.run_once()
    assert not ntfy.messages
    assert newsd("alerts", "list", "--json").json()[0]["reason"] == "snoozed"

    assert newsd("alerts", "unsnooze", "NVDA", "--json").json() == []
    newsd.run_once()
    assert len(ntfy.messages) == 1
    assert "not on the watchlist" in newsd("alerts", "snooze", "NVDIA", status=2).err
    assert "like 90m" in newsd("alerts", "snooze", "NVDA", "--for", "soon", status=2).err


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"kind": "pager"}, "kind: must be"),
        ({"url": None}, "needs url"),
        ({"kind": "telegram", "token": "1:a"}, "needs chat_id"),
        ({"kind": "telegram", "chat_id": 1}, "needs token"),
        ({"kind": "ntfy", "url": "http://127.0.0.1"}, "needs a topic"),
        ({"kind": "email", "to": "a@example.com"}, "like smtp://"),
        ({"kind": "email", "url": "smtp://127.0.0.1"}, "needs to"),
        ({"kind": "email", "url": "smtp://127.0.0.1", "to": "me"}, "e-mail address"),
        ({"kind": "slack", "chat_id": 1}, "chat_id is a key of telegram"),
        ({"quiet_hours": "22:00-07:00"}, "quiet_hours is for people"),
        ({"kind": "slack", "quiet_hours": "night"}, "22:00-07:00"),
        ({"kind": "slack", "timezone": "Mars/Olympus"}, "must name a time zone"),
        ({"kind": "slack", "digests": ["25:00"]}, "open-30"),
        ({"tickers": ["not a ticker"]}, "tickers:"),
        ({"sources": ["nowhere"]}, "no source has the name"),
        ({"langauge": "zh"}, "did you mean language"),
    ],
)
def test_a_mistake_in_a_destination_is_named(newsd, keys, complaint):
    table = {"name": "me", "url": HERE, **keys}
    newsd.configure(destinations=[{key: value for key, value in table.items() if value}])
    said = newsd("alerts", "list", status=2).err
    assert "destinations[1]" in said and complaint in said
