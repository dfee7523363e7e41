from datetime import datetime

import pytest

from tests.fakes.channels import Telegram
from tests.fakes.feeds import rss, story

BROKERS = ("Aldine", "Borealis", "Corvus", "Dunmore", "Elmway")
LATEST = "Fairlead lifts its Nvidia price target"
MORNING, EVENING = "2026-06-09T15:00:00Z", "2026-06-09T20:45:00Z"


@pytest.fixture
def phone(newsd, server, model):
    """Five alerts of over a week ago were marked noise, and a sixth has just arrived."""
    phone = Telegram(server)
    phone.too_soon = lambda _: False
    feed = server.serve("/feed", rss(story(LATEST, at=datetime.fromisoformat(MORNING))))
    newsd.configure(
        llm=model.settings(),
        stories={"enabled": False},
        sources=[{"name": "feed", "kind": "rss", "url": feed}],
        destinations=[phone.settings(), {"name": "ops", "url": server.serve("/hook", "")}],
    )
    titles = [f"{broker} lifts its Nvidia price target" for broker in BROKERS]
    newsd.analyze(*({"title": title, "published_at": "2026-06-01T15:00Z"} for title in titles))
    for broker in BROKERS:
        newsd("feedback", "noise", broker, "--reason", "targets bore me", clock=MORNING)
    model.calls.clear()
    newsd.run_once(clock=MORNING)
    return phone


def test_a_muted_alert_goes_in_the_digest_and_cites_its_cases(newsd, server, model, phone):
    assert phone.texts == [] and len(model.calls) == 6
    (hook,) = (request.json() for request in server.requests if request.path == "/hook")
    assert hook["signal"]["feedback"]["precedents"] == 5
    why = newsd("why", "Fairlead").out
    assert "Muted by your feedback" in why and "targets bore me" in why

    newsd.run_once(clock=EVENING)
    (digest,) = phone.texts
    assert LATEST in digest and "muted by your feedback · 5 votes, such as" in digest
    (play,) = newsd("playbook", "--json", clock=EVENING).json()
    assert (play["ticker"], play["noise"], play["automatic"]) == ("NVDA", 5, True)


def test_an_override_sends_the_alert_and_becomes_a_case(newsd, phone):
    def play():
        return newsd("playbook", "--json", clock=MORNING).json()[0]

    (muted,) = newsd("feedback", "review", "--acted", "--json", clock=MORNING).json()
    newsd("feedback", "override", muted["id"], clock="2026-06-09T15:02:00Z")
    newsd.run_once(clock="2026-06-09T15:05:00Z")
    assert len(phone.texts) == 1 and LATEST in phone.texts[0] and "muted" not in phone.texts[0]
    assert (play()["overrides"], play()["automatic"]) == (1, False)
    assert newsd("feedback", "review", "--acted", "--json", clock=MORNING).json() == []

    newsd("feedback", "withdraw", muted["id"])
    assert play()["automatic"]


def test_each_signal_has_one_vote_and_an_unclear_one_gets_none(newsd):
    newsd.analyze("Nvidia recalls a graphics card", "Nvidia names a new finance chief")
    assert "several signals" in newsd("feedback", "noise", "Nvidia", status=2).err
    assert "no signal fits" in newsd("feedback", "noise", "turnips", status=2).err
    assert "nothing was muted" in newsd("feedback", "override", "recalls", status=2).err
    newsd("feedback", "noise", "recalls")
    newsd("feedback", "missed", "recalls")
    assert [case["verdict"] for case in newsd("feedback", "list", "--json").json()] == ["missed"]


def test_an_unclear_vote_names_the_alerts_first(newsd):
    newsd.analyze("Nvidia withdraws its full-year forecast as orders collapse")
    newsd.analyze("3 reasons to hold Nvidia stock")
    refusal = newsd("feedback", "useful", "Nvidia", status=2).err
    assert refusal.index("ALERT, Nvidia withdraws") < refusal.index("FYI, 3 reasons")
