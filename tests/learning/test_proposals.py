"""An answer to a proposal does what its words say, and no change is claimed that was not made."""

from datetime import datetime

import pytest

from tests.fakes.channels import Telegram
from tests.fakes.feeds import rss, story


class Day:
    """An installation on which each command runs a minute after the last."""

    def __init__(self, newsd, server, model):
        self.newsd, self.server, self.minute = newsd, server, 0
        self.phone = Telegram(server)
        self.phone.too_soon = lambda _: False
        feed = {"name": "feed", "kind": "rss", "url": server.url("/feed")}
        newsd.configure(llm=model.settings(), stories={"enabled": False}, sources=[feed])

    def learn(self, verdict, published_at, count):
        titles = [f"Broker {n} lifts its Nvidia price target" for n in range(count)]
        self.newsd.analyze(*({"title": each, "published_at": published_at} for each in titles))
        for title in titles:
            self("feedback", verdict, title)

    @property
    def clock(self):
        return f"2026-06-09T15:{self.minute:02}:00Z"

    def __call__(self, *arguments):
        self.minute += 1
        return self.newsd(*arguments, clock=self.clock)

    def arrives(self, title):
        self.server.serve("/feed", rss(story(title, at=datetime.fromisoformat(self.clock))))
        self("run", "--once")
        return self("why", title, "--json").json()[0]["signal"]

    def was_sent(self, words):
        return any(words in text for text in self.phone.texts)


@pytest.fixture
def day(newsd, server, model):
    return Day(newsd, server, model)


def test_yes_mutes_such_news_at_once_until_the_vote_is_withdrawn(newsd, day):
    newsd.configure(destinations=[day.phone.settings(follow_up_min=0)])
    day.learn("noise", "2026-06-09T14:00Z", 2)
    proposed = day.arrives("Aldine lifts its Nvidia price target")
    assert not proposed["feedback"]["acted"] and day.was_sent("Aldine")

    said = day("feedback", "accept", proposed["id"]).out
    day("feedback", "noise", proposed["id"], "--reason", "targets bore me")
    muted = day.arrives("Borealis cuts its rating on Nvidia")
    assert muted["feedback"]["acted"] and not day.was_sent("Borealis")
    assert "will now mute earnings news of NVDA" in said
    assert day("playbook", "--json").json()[0]["lesson"] == "mute"
    day.arrives("Corvus lifts its Apple price target")
    assert day.was_sent("Corvus")

    day("feedback", "withdraw", proposed["id"])
    day.arrives("Dunmore lifts its Nvidia price target")
    assert day.was_sent("Dunmore")


def test_yes_also_mutes_the_alert_if_it_is_still_held_and_an_override_ends_it(newsd, day):
    newsd.configure(destinations=[day.phone.settings(quiet_hours="14:00-18:00", timezone="UTC")])
    day.learn("noise", "2026-06-09T14:00Z", 2)
    day("feedback", "accept", day.arrives("Aldine lifts its Nvidia price target")["id"])
    assert day("alerts", "list", "--json").json()[0]["state"] == "for_digest"

    day("feedback", "override", day.arrives("Borealis lifts its Nvidia price target")["id"])
    later = day.arrives("Corvus lifts its Nvidia price target")
    assert day.was_sent("Borealis") and not (later["feedback"] and later["feedback"]["acted"])


def test_a_vote_for_an_alert_ends_the_mute_that_yes_put_on_it(newsd, day):
    newsd.configure(destinations=[day.phone.settings(quiet_hours="14:00-18:00", timezone="UTC")])
    day.learn("noise", "2026-06-09T14:00Z", 2)
    proposed = day.arrives("Aldine lifts its Nvidia price target")
    day("feedback", "accept", proposed["id"])
    day("feedback", "useful", proposed["id"])
    day("run", "--once")
    assert day.was_sent("Aldine")


def test_a_word_in_lower_case_means_a_headline_before_a_ticker(newsd):
    newsd("watch", "add", "COST", "INTC")
    intel, costco = "Intel plans cost cuts", "Costco raises its membership fee"
    newsd.analyze({"title": intel}, {"title": costco})
    for text, title in [("COST", costco), ("$cost", costco), ("intc", intel), ("cost", intel)]:
        assert newsd("feedback", "noise", text, "--json").json()["title"] == title


def test_an_override_is_not_held_as_a_follow_up(newsd, day):
    newsd.configure(destinations=[day.phone.settings()])
    day.learn("noise", "2026-06-01T14:00Z", 5)
    day.arrives("Nvidia recalls a graphics card")
    muted = day.arrives("Aldine lifts its Nvidia price target")
    assert day.was_sent("recalls") and not day.was_sent("Aldine")

    said = day("feedback", "override", muted["id"]).out
    assert day("alerts", "list", "--json").json()[0]["due_at"] is None
    day("run", "--once")
    assert day.was_sent("Aldine") and "on its way to telegram" in said


@pytest.mark.parametrize(("verdict", "impact"), [("noise", 0.7), ("missed", 0.4)])
def test_with_only_a_webhook_nothing_is_said_to_change(newsd, server, model, day, verdict, impact):
    model.impact = impact
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])
    day.learn(verdict, "2026-06-01T14:00Z", 5)
    signal = day.arrives("Aldine lifts its Nvidia price target")

    assert not signal["feedback"]["acted"] and len(server.asked("/hook")) == (verdict == "noise")
    assert "only a chat or e-mail destination" in day("why", signal["id"]).out
    for flags in ((), ("--acted",)):
        assert day("feedback", "review", "--json", *flags).json() == []
    assert day("playbook", "--json").json()[0]["lesson"] == "send as scored"
    assert "3 more not shown" in day("feedback", "list", "--limit", 2).err
