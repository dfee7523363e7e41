import random
from datetime import timedelta

import pytest
from alembic import command

from newsd.core.urgency import Urgency
from newsd.pipeline.repeats import store_items
from newsd.store import retention, stories
from newsd.store.engine.database import Database
from newsd.store.engine.schema import alembic_config
from newsd.store.items import StoredItem
from newsd.store.stories import StoryFilter
from newsd.store.tables import ItemState
from tests.fakes.feeds import rss
from tests.fakes.records import NOON
from tests.fakes.stored_news import StoredNews


@pytest.fixture
def news(newsd):
    with Database(newsd.database) as database:
        yield StoredNews(database)


def test_the_lead_is_the_weightiest_fact_until_one_interrupts(news):
    news.item("What to expect", kind="results", frame="preview", weight=0.9)
    news.item("A slight report", kind="guidance", weight=0.2)
    alerting = news.item("Another report", kind="results", weight=0.1)
    news.item("Why it is a buy", frame="opinion", weight=0.9)
    assert (news.story().title, news.story().kind) == ("A slight report", "guidance")

    signal = news.score(alerting)
    news.score(news.item("A graver report", kind="legal", weight=0.9), 0.9)
    story = news.story()
    assert (story.title, story.kind, story.urgency) == ("Another report", "results", "FLASH")
    assert (story.told_at, len(story.items)) == (signal.created_at, 5)
    assert (story.first_at, story.last_at) == tuple(story.items[n].published_at for n in (0, -1))


def test_commentary_that_alerts_does_not_take_a_facts_title(news):
    news.item("The report", weight=0.3)
    news.score(news.item("The column", frame="opinion", weight=0.9))
    assert news.story().title == "The report"


@pytest.mark.parametrize("how", [{"timing": "old"}, {"timing": "offline"}, {"impact": 0.4}])
def test_a_signal_that_cannot_interrupt_does_not_tell_its_story(news, how):
    signal = news.score(news.item("A report", weight=0.7), **how)
    assert (news.story().told_at, news.story().urgency) == (None, signal.urgency)


def test_the_tickers_are_the_subject_and_the_other_party_to_a_deal(news):
    news.item("Apple reports, as Nvidia looms", tickers="NVDA AAPL", ticker="AAPL", kind="results")
    news.item("Ten stocks", tickers="AAPL NVDA AMD", frame="roundup")
    news.item("Nvidia to buy AMD", "story_b", "AMD NVDA", ticker="NVDA", kind="deal")
    assert (news.story().tickers, news.story("story_b").tickers) == (("AAPL",), ("NVDA", "AMD"))


def test_with_no_reading_the_kind_comes_from_the_signal(news):
    news.score(news.item("A report"), signal_type="merger")
    assert news.story().kind == "deal"


def test_only_a_new_item_that_passed_the_filter_makes_a_story(news):
    news.item("A bakery wins", state=ItemState.UNMATCHED)
    again = news.item("A report", "story_b").model_copy(update={"story_id": "story_c"})
    news.database.write(store_items, [StoredItem(item=again, timing="live", state="inbox")])
    assert [story.id for story in news.database.read(stories.newest, StoryFilter(), 9)] == [
        "story_b"
    ]


def test_every_filter_and_page_agrees_with_sorting_them_all(news):
    dice = random.Random(3)
    for _ in range(60):
        at = NOON - timedelta(hours=dice.randrange(9))
        about = dice.choice(["NVDA", "AAPL", "NVDA AAPL"])
        item = news.item(
            "News", f"story_{dice.randrange(25)}", about, at=at, kind="deal", weight=dice.random()
        )
        news.score(item, dice.choice([0.1, 0.1, 0.4, 0.7, 0.9]))
    every = news.database.read(stories.by_ids, [f"story_{n}" for n in range(25)]).values()
    in_order = sorted(every, key=lambda story: (story.first_at, story.id), reverse=True)

    for tickers in ((), ("NVDA",), ("NVDA", "AAPL")):
        for tier in Urgency:
            wanted, found, before = StoryFilter(tickers=tickers, min_urgency=tier), [], None
            while page := news.database.read(stories.newest, wanted, 4, before):
                found, before = found + page, (page[-1].first_at, page[-1].id)
            assert found == [
                story
                for story in in_order
                if story.urgency.rank >= tier.rank
                if not tickers or set(tickers) & set(story.tickers)
            ]


def test_retention_deletes_a_story_with_its_last_item(news, newsd):
    news.item("The first")
    last = news.item("The last").first_seen_at
    news.database.write(retention.delete_finished, last, last)
    assert [item.title for item in news.story().items] == ["The last"]

    news.database.write(retention.delete_finished, *[last + timedelta(seconds=1)] * 2)
    assert news.story() is None and newsd.sql("SELECT * FROM story_tickers") == []


def test_a_failure_to_keep_a_story_costs_no_alert(newsd, server, model):
    feed = server.serve("/feed", rss("Nvidia withdraws its forecast"))
    newsd.configure(
        llm=model.settings(),
        sources=[{"name": "feed", "kind": "rss", "url": feed}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )
    newsd.status()
    newsd.sql("ALTER TABLE stories RENAME COLUMN title TO lost")
    assert "Story not updated" in newsd.run_once().err
    assert len(server.asked("/hook")) == 1


def test_the_migration_builds_what_storing_would_have(news, newsd):
    news.score(news.item("A rumour"), 0.4, signal_type="other")
    told = news.score(news.item("A deal", tickers="NVDA AAPL"), signal_type="merger")
    news.score(news.item("It is off"), 0.9, story_update="Deal abandoned")
    news.item("A copy", state=ItemState.REPEAT)
    news.score(news.item("Old results", "story_b"), signal_type="earnings", timing="old")
    news.item("Not scored yet", "story_c", state=ItemState.INBOX)
    news.item("A bakery wins", "story_d", state=ItemState.UNMATCHED)
    newsd.sql("UPDATE items SET timing = 'old' WHERE story_id = 'story_b'")
    newsd("feedback", "noise", told.id)
    filters = (StoryFilter(), StoryFilter(tickers=["AAPL"], min_urgency=Urgency.FLASH))
    kept = [news.database.read(stories.newest, wanted, None) for wanted in filters]

    for statement in (
        "DROP TABLE story_tickers",
        "DROP TABLE stories",
        "DROP INDEX ix_cases_story_id",
        "ALTER TABLE cases DROP COLUMN story_id",
        "ALTER TABLE items DROP COLUMN reading",
        "ALTER TABLE outbox DROP COLUMN official",
        "UPDATE alembic_version SET version_num = '0004'",
    ):
        newsd.sql(statement)
    news.database.write(lambda connection: command.upgrade(alembic_config(connection), "0005"))

    assert list(map(len, kept)) == [3, 1]
    assert [news.database.read(stories.newest, wanted, None) for wanted in filters] == kept
    assert newsd.sql("SELECT story_id FROM cases") == [("story_a",)]
