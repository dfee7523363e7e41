"""`newsd stories`, its routes, and `newsd why` on a story."""

import pytest

from newsd.cli.display import card
from newsd.core.reading import Figure
from newsd.store.engine.database import Database
from newsd.store.tables import ItemState
from tests.fakes.records import a_signal
from tests.fakes.stored_news import StoredNews
from tests.web.running import dashboard

PRICE = Figure(name="deal_value", value=7e8, unit="USD")
DEAL = {"kind": "deal", "weight": 0.7, "is_certain": True, "event": "Deal agreed"}
CLOCK = "2026-06-09T18:00:00Z"


@pytest.fixture(autouse=True)
def _a_deal_and_a_column(newsd):
    with Database(newsd.database) as database:
        news = StoredNews(database)
        news.score(news.item("Nvidia eyes Runa", kind="deal", stage="rumoured", weight=0.4), 0.4)
        news.score(news.item("Nvidia to buy [bold]Runa", **DEAL))
        news.score(news.item("Runa costs $700M", figures=[PRICE], **DEAL), repeat_of_told=True)
        news.item("Nvidia is buying Runa", state=ItemState.REPEAT, **DEAL)
        news.item("Is Runa worth it?", state=ItemState.REPEAT, kind="deal", frame="opinion")
        news.score(news.item("Runa walks", kind="deal", stage="undone"), story_update="Deal off")
        news.score(news.item("Why I hold Apple", "story_b", "AAPL", frame="opinion"), 0.1)


def test_stories_come_newest_first_in_the_documented_shape(newsd):
    column, deal = newsd("stories", "--json").json()
    assert " ".join(deal) == "id tickers kind title urgency first_at last_at told_at facts items"
    assert (column["told_at"], deal["told_at"]) == (None, "2026-06-09T16:02:00Z")
    assert {item["story_id"] for item in deal["items"]} == {deal["id"]}
    assert deal["facts"] == [
        {"name": "deal_value", "value": 7e8, "unit": "USD", "item_id": "item3"}
    ]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("--limit 1", "b"),
        ("--limit 0", "ba"),
        ("--ticker nvda", "a"),
        ("--ticker NVDA,AAPL --ticker AMD", "ba"),
        ("--min-urgency alert", "a"),
        ("--min-urgency DIGEST --ticker AAPL", ""),
    ],
)
def test_the_filters(newsd, flags, ids):
    found = newsd("stories", *flags.split(), "--json").json()
    assert "".join(story["id"][-1] for story in found) == ids


def test_a_bad_filter_is_named(newsd):
    assert "min-urgency" in newsd("stories", "--min-urgency", "loud", status=2).err
    assert "no ticker" in newsd("stories", "--ticker", " ", status=2).err


def test_an_entry_says_what_happened_and_whether_it_was_told(newsd):
    column, deal = newsd("stories", clock=CLOCK).out.strip().split("\n\n")
    assert "FYI AAPL\n" in column and "1 report · not told" in column
    for words in ("ALERT NVDA", "[bold]Runa", "$700M", "2 h ago · 6 reports · told", "story_a"):
        assert words in deal
    assert "Later: Runa walks" in deal and "Later" not in column


async def test_the_routes_give_what_the_command_does(newsd):
    column, deal = newsd("stories", "--json").json()
    newsd.configure(retention={"days": 36500, "alert_days": 36500})
    async with dashboard(newsd) as web:
        first = await web("stories?limit=1")
        assert (first.json(), await web.json(first.next_page)) == ([column], [deal])
        assert await web.json("stories?ticker=nvda&min_urgency=alert") == [deal]
        assert await web.json("stories/story_a") == deal
        assert "no story has" in (await web("stories/nothing", status=404)).error

        vote = await web.json("stories/story_a/feedback", method="PUT", json={"verdict": "noise"})
        assert (vote["story_id"], vote["signal_id"]) == ("story_a", "sig_item2")
        await web("stories/nothing/feedback", "PUT", json={"verdict": "noise"}, status=404)
        await web("stories/story_a/feedback", "DELETE", status=204)
        await web("stories/story_a/feedback", "DELETE", status=404)


def test_why_gives_each_reports_part_in_a_story(newsd):
    parts = [each["part"] for each in newsd("why", "story_a", "--json").json()]
    assert parts == ["attached", "interrupted", "filled_in", "attached", "attached", "turn"]
    shown = newsd("why", "story_a").out
    assert "Is Runa worth it?" in shown and "interrupts again: Deal off." in shown


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("eyes", "a report of fact, about a deal (so far only rumoured). NVDA is its subject."),
        ("eyes", "Began the story"),
        ("eyes", "does not interrupt, as it is below ALERT"),
        ("to buy", "told at 2026-06-09 16:02 UTC, on this report"),
        ("costs", 'Joined the story "Nvidia to buy [bold]Runa" (story_a, 6 reports)'),
        ("costs", 'on "Nvidia to buy [bold]Runa" (feed)'),
        ("buying", "as it says nothing new"),
        ("worth", "Read as an opinion"),
        ("Apple", "has not been told"),
    ],
)
def test_why_explains_an_item_by_its_story(newsd, title, words):
    assert words in newsd("why", title).out


def test_why_gives_times_in_the_users_zone(newsd):
    newsd.configure(alerts={"timezone": "Asia/Tokyo"})
    newsd.analyze("Nvidia withdraws its full-year forecast as orders collapse")
    steps = " ".join(newsd("why", "withdraws", "--json").json()[0]["steps"])
    assert " JST" in steps and "UTC" not in steps


def test_a_card_is_in_the_users_zone_and_marks_a_repeat(newsd):
    newsd.configure(alerts={"timezone": "Asia/Tokyo"})
    newsd.analyze({"title": "Nvidia recalls a graphics card", "published_at": "2026-06-08T22:30Z"})
    assert "2026-06-09 07:30" in newsd("signals").out
    assert "already told" in card(a_signal(repeat_of_told=True)).title.plain
    assert "already told" not in card(a_signal()).title.plain
