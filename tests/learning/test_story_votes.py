"""A vote belongs to the story, whichever of its signals it was cast on."""

import pytest

from newsd.alerts.routing import route
from newsd.config.settings import FeedbackSettings, Settings
from newsd.core.item import Facts
from newsd.learning.feedback import consult
from newsd.store import feedback
from newsd.store.engine.database import Database
from newsd.store.outbox import DeliveryState
from newsd.store.tables import ItemState
from tests.fakes.channels import Telegram
from tests.fakes.records import NOON, a_signal, an_item
from tests.fakes.stored_news import StoredNews


@pytest.fixture
def news(newsd):
    with Database(newsd.database) as database:
        news = StoredNews(database)
        news.score(news.item("Nvidia to buy Runa", weight=0.7), signal_type="merger")
        news.score(news.item("Runa costs $700M", weight=0.5), 0.4, repeat_of_told=True)
        news.item("Is Runa worth it?", state=ItemState.REPEAT, frame="opinion")
        yield news


def later(news, impact=0.7, facts=None, **fields):
    item = an_item("Runa walks", id="later", story_id="story_a", facts=facts or Facts())
    return news.database.read(consult, FeedbackSettings(), a_signal(item, impact, **fields))


def test_votes_on_one_story_are_one_precedent_which_is_its_lead(newsd, news):
    for which in ("story_a", "sig_item1", "worth it", "Runa"):
        newsd("feedback", "useful", which)
    newsd("feedback", "noise", "sig_item2")

    [vote] = newsd("feedback", "list", "--json").json()
    assert (vote["story_id"], vote["signal_id"]) == ("story_a", "sig_item2")
    assert vote["title"] == "Nvidia to buy Runa"
    [play] = newsd("playbook", "--json").json()
    assert (play["signal_type"], play["noise"], play["useful"]) == ("merger", 1, 0)
    assert len(news.database.read(feedback.on_signals, ["sig_item1", "sig_item2", "other"])) == 2


@pytest.mark.parametrize("which", ["story_a", "sig_item1", "sig_item2", "item1"])
def test_any_of_its_ids_withdraws_the_vote(newsd, news, which):
    newsd("feedback", "noise", "sig_item1")
    newsd("feedback", "withdraw", which)
    assert "no vote has" in newsd("feedback", "withdraw", which, status=2).err


def test_noise_mutes_the_storys_later_alerts_unless_it_has_grown(newsd, news):
    assert later(news).feedback is None
    newsd("feedback", "noise", "story_a")
    assert later(news, story_update="Deal off").feedback.adjustment == "muted"
    assert later(news, 0.9).feedback is None

    newsd.sql("UPDATE cases SET impact_score = 0.4")
    assert "far above" in later(news).feedback.held_back_by


def test_only_a_missed_story_raises_its_later_signals(newsd, news):
    newsd("feedback", "useful", "story_a")
    assert later(news).feedback is None and later(news, 0.4).feedback is None
    newsd("feedback", "missed", "story_a")
    assert later(news, 0.4).feedback.adjustment == "raised"


@pytest.mark.parametrize(
    ("hard_rule", "state"),
    [
        ("the company's own results", DeliveryState.FOR_DIGEST),
        ("8-K item 4.02", DeliveryState.WAITING),
        ("trading halted for news (T1)", DeliveryState.WAITING),
    ],
)
def test_a_hard_rule_may_be_muted_unless_it_is_official(newsd, news, server, hard_rule, state):
    newsd("feedback", "noise", "story_a")
    signal = later(news, hard_rule=hard_rule)
    [phone] = Settings(destinations=[Telegram(server).settings()]).destinations
    adjustment = signal.feedback and signal.feedback.adjustment
    assert route(signal, phone, {}, NOON, adjustment).state is state
