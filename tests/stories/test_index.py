from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.item import Facts
from newsd.stories.index import LOOKBACK, StoryIndex
from tests.fakes.records import NOON, an_item

DEAL = "Nvidia to buy Runa for $700 million"


class Desk:
    """Numbers its items from 0, and keeps them as the database would."""

    def __init__(self, names=None):
        self.index, self.names, self.stored, self._ids = StoryIndex(), names or {}, [], count()

    def __call__(self, title, hours=0, **fields):
        at = NOON + timedelta(hours=hours)
        item = an_item(title, id=str(next(self._ids)), published_at=at, **fields)
        placed = self.index.place(item, self.names)
        self.stored.append((item.model_copy(update={"story_id": placed.story_id}), placed.repeats))
        return placed

    def restart(self):
        self.index = StoryIndex()
        for item, repeats in self.stored:
            self.index.remember(item, self.names, repeats=repeats)


@pytest.fixture
def place():
    return Desk()


@pytest.mark.parametrize(
    ("title", "reason", "reverses"),
    [
        ("Nvidia to buy Runa for $900 million", "a new figure: $900 million", False),
        ("Nvidia denies plan to buy Runa", "a denial: “denies”", True),
        ("Nvidia's Runa takeover evaporates", "may undo it: “evaporates”", True),
        ("Runa to buy Nvidia for $700 million", "the parties have changed places", True),
    ],
)
def test_a_change_says_why(place, title, reason, reverses):
    place(DEAL)
    placed = place(title)
    assert (placed.story_id, placed.repeats) == ("story_0", None)
    assert (placed.change.reason, placed.change.reverses) == (reason, reverses)


def test_a_repeat_points_at_the_item_that_said_it(place):
    place("Nvidia reports third-quarter results")
    place("Nvidia Q3 revenue misses estimates")
    assert place("Nvidia falls short on sales in Q3").repeats == "1"


def test_a_denial_is_told_once_and_so_is_its_undoing(place):
    place(DEAL)
    place("Nvidia denies plan to buy Runa")
    assert place("Nvidia refutes report of Runa takeover").repeats == "1"
    assert place(DEAL).repeats == "0"  # a late copy
    assert place("Nvidia agrees to acquire Runa").change.reverses


def test_another_watched_company_is_told(place):
    title = "Nvidia and Apple sign chip deal"
    place(title)
    assert place(title, tickers=("AAPL",)).change.adds_company
    assert place(title, tickers=("NVDA", "AAPL")).repeats


def test_each_more_official_source_is_analysed_once(place):
    place(DEAL)
    assert place(DEAL, source_kind="press_release").change.reason == "a more official source"
    assert place(DEAL, source_kind="press_release").repeats
    assert place(DEAL, source_kind="sec").change.reason == "a more official source"
    assert place(DEAL).repeats


@pytest.mark.parametrize(
    "fields",
    [
        {"source_kind": "sec", "facts": Facts(form="8-K")},
        {"source_kind": "official", "tickers": ()},
        {"source_kind": "rss", "tickers": (), "facts": Facts(market_wide=True)},
        {"source_kind": "econ_calendar", "facts": Facts(reminder=True)},
        {"source_kind": "halts", "facts": Facts(halt_code="T1")},
        {"source_kind": "reddit"},
    ],
)
def test_documents_with_one_title_are_separate(place, fields):
    title = "Federal Reserve issues FOMC statement"
    assert [place(title, **fields).story_id for _ in range(2)] == ["story_0", "story_1"]


def test_two_filings_are_not_merged_through_a_news_report(place):
    place(DEAL)
    assert [place(DEAL, source_kind="sec").story_id for _ in range(2)] == ["story_0", "story_2"]


@pytest.mark.parametrize("fields", [{"facts": Facts(reminder=True)}, {"source_kind": "stocktwits"}])
def test_news_does_not_join_a_reminder_or_a_social_rollup(place, fields):
    place(DEAL, **fields)
    assert place(DEAL).story_id == "story_1"


def test_results_do_not_join_their_preview(place):
    place("Nvidia Q3 earnings preview: what to expect")
    assert place("Nvidia Q3 earnings beat estimates", hours=5).story_id == "story_1"


def test_news_of_another_company_under_the_ticker_stays_apart(place):
    place("Nvidia Q3 profit beats estimates")
    assert place("Fortive Q3 profit beats estimates").story_id == "story_1"


def test_two_companies_do_not_share_a_notice(place):
    place("Quarterly dividend declared")
    assert place("Quarterly dividend declared", tickers=("AAPL",)).story_id == "story_1"


def test_a_company_outside_the_table_is_known_by_its_given_name():
    place = Desk({"ZRBX": "Zorbex Therapeutics Inc"})
    place("Zorbex Therapeutics files for Chapter 11", tickers=("ZRBX",))
    assert place("Bankruptcy filing from ZRBX", tickers=("ZRBX",)).repeats == "0"


def test_a_chinese_report_repeats_an_english_one(place):
    place("Nvidia announces $50 billion buyback")
    assert place("英伟达宣布500亿美元回购").repeats == "0"


@pytest.mark.parametrize(
    ("summary", "is_repeat"),
    [
        ("The chipmaker is paying $700 million for the start-up, which has 150 staff.", True),
        ("Nvidia denied the report.", False),
        ("The purchase has been called off.", False),
        ("The price is $950 million.", False),
    ],
)
def test_the_summary_under_a_kept_headline_is_read(place, summary, is_repeat):
    place("Nvidia to buy Runa", summary="Nvidia will pay $700 million.")
    assert bool(place("Nvidia to buy Runa", summary=summary).repeats) is is_repeat


def test_a_daily_column_and_next_weeks_news_are_new(place):
    place("Why Nvidia stock is moving today")
    place(DEAL)
    assert place("Why Nvidia stock is moving today", hours=24).story_id == "story_2"
    assert place(DEAL, hours=24).repeats == "1"
    assert place(DEAL, hours=24 * 7).story_id == "story_4"


def test_a_story_is_found_behind_a_busy_day(place):
    place(DEAL)
    for number in range(300):
        place(f"Nvidia launches model X{number}")
    assert place("Nvidia acquires Runa in $700M deal", hours=3).repeats == "0"


def test_old_items_are_forgotten_but_a_late_one_flushes_nothing(place, monkeypatch):
    monkeypatch.setattr("newsd.stories.index._ALWAYS_HELD", 0)
    for hour in range(500):
        place(f"Nvidia launches model X{hour}", hours=hour)
    assert place.index.size == LOOKBACK // timedelta(hours=1) + 1
    place(DEAL, hours=0, first_seen_at=NOON + timedelta(hours=499))
    assert place("Nvidia launches model X498", hours=499).repeats == "498"


WORDS = """Nvidia Apple Runa denies not beats misses raises cuts outlook profit to buy sues by as on
after , : ? - $5B 3% 2026 Q3 CEO quits shares fall China drops probe 裁员 不 回购 stocks"""
HEADLINES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join)


@given(st.lists(HEADLINES | st.text(), max_size=12), st.integers(0, 12))
def test_a_restart_changes_no_decision(titles, restart_at):
    steady, restarted = Desk(), Desk()
    for number, title in enumerate(titles):
        if number == restart_at:
            restarted.restart()
        assert steady(title) == restarted(title)


@given(st.lists(HEADLINES, max_size=12))
def test_a_repeat_points_at_an_analysed_item_of_its_story(titles):
    place = Desk()
    for title in titles:
        if (placed := place(title)).repeats:
            earlier, its_own_source = place.stored[int(placed.repeats)]
            assert (earlier.story_id, its_own_source) == (placed.story_id, None)


@given(HEADLINES | st.text(min_size=1))
def test_a_copy_is_a_repeat(title):
    place = Desk()
    place(title)
    assert place(title).repeats == "0"


@given(st.from_regex(r"[a-z]{3,8}zes", fullmatch=True), st.sampled_from(["{} {}", "{1} {0}"]))
def test_a_word_in_no_list_is_never_passed_over(word, order):
    place = Desk()
    place(DEAL)
    assert place(order.format("Nvidia's $700 million Runa takeover", word)).repeats is None
