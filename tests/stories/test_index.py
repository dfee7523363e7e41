from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.item import Facts
from newsd.core.reading import Frame
from newsd.reading.reader import read_item
from newsd.stories.index import StoryIndex
from tests.fakes.records import NOON, an_item

DEAL = "Nvidia to buy Runa for $7 billion"


class Feed:
    """Numbers its items from 0, and keeps them as the database would."""

    def __init__(self, names=None):
        self.index, self.names, self.stored, self._ids = StoryIndex(), names or {}, [], count()

    def __call__(self, title, hours=0, **fields):
        at = NOON + timedelta(hours=hours)
        item = an_item(title, id=str(next(self._ids)), published_at=at, **fields)
        placed = self.index.place(item, read_item(item, self.names))
        as_placed = {"story_id": placed.story_id, "reading": placed.reading}
        self.stored.append((item.model_copy(update=as_placed), placed))
        return placed

    def restart(self):
        self.index = StoryIndex()
        for item, placed in self.stored:
            if not placed.repeats:
                self.index.remember(item, read_item(item, self.names), placed.change)


@pytest.fixture
def place():
    return Feed()


@pytest.mark.parametrize(
    ("title", "reason", "reverses"),
    [
        ("Nvidia to buy Runa for $900 million", "A new figure: $900 million", False),
        ("Nvidia denies plan to buy Runa", "Report denied", True),
        ("Nvidia walks away from its Runa takeover", "Deal abandoned", True),
        ("Runa to buy Nvidia for $7 billion", "May contradict the earlier report", True),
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
    assert (
        place(DEAL, source_kind="press_release").change.reason == "Now from a more official source"
    )
    assert place(DEAL, source_kind="press_release").repeats
    assert place(DEAL, source_kind="sec").change.reason == "Now from a more official source"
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
    place = Feed({"ZRBX": "Zorbex Therapeutics Inc"})
    place("Zorbex Therapeutics files for Chapter 11", tickers=("ZRBX",))
    assert place("Bankruptcy filing from ZRBX", tickers=("ZRBX",)).repeats == "0"


def test_a_chinese_report_repeats_an_english_one(place):
    place("Nvidia announces $50 billion buyback")
    assert place("英伟达宣布500亿美元回购").repeats == "0"


@pytest.mark.parametrize(
    ("summary", "is_repeat"),
    [
        ("The chipmaker is paying $7 billion for the start-up, which has 150 staff.", True),
        ("Nvidia denied the report.", False),
        ("The purchase has been called off.", False),
        ("The price is $950 million.", False),
    ],
)
def test_the_summary_under_a_kept_headline_is_read(place, summary, is_repeat):
    place("Nvidia to buy Runa", summary="Nvidia will pay $7 billion.")
    assert bool(place("Nvidia to buy Runa", summary=summary).repeats) is is_repeat


def test_a_daily_column_is_new_each_day_and_a_late_copy_is_not(place):
    column = "Why Nvidia stock is moving today"
    assert [place(column, hours).story_id for hours in (0, 24)] == ["story_0", "story_1"]
    place(DEAL, hours=48)
    assert place(DEAL, hours=72).repeats == "2"


def test_a_story_is_found_behind_a_busy_day(place):
    place(DEAL)
    for number in range(300):
        place(f"Nvidia launches model X{number}")
    assert place("Nvidia acquires Runa in $7B deal", hours=3).repeats == "0"


RESULTS = "Nvidia Q3 EPS of $1.32 beats by $0.08, revenue of $35.1B beats by $1.9B"


@pytest.mark.parametrize(
    "title",
    [
        "NVIDIA Announces Financial Results for Third Quarter Fiscal 2026",
        "Nvidia sees fourth-quarter revenue below estimates",
        "Nvidia adds $50 billion to its buyback",
        "Nvidia stock falls 8% after hours",
        "Nvidia profit tops forecasts but data center sales disappoint",
    ],
)
def test_results_are_one_story_in_either_order(title):
    for first, second in ((RESULTS, title), (title, RESULTS)):
        place = Feed()
        place(first)
        placed = place(second, hours=0.2)
        assert placed.story_id == "story_0"
        assert not placed.change.is_turn


def test_a_filing_joins_the_news_of_its_results(place):
    place(RESULTS)
    facts = Facts(form="8-K", form_items=("2.02", "9.01"))
    filed = place("NVIDIA CORP: 8-K", hours=0.3, source_kind="sec", facts=facts)
    assert filed.story_id == "story_0"


def test_a_finance_chief_who_leaves_on_results_night_is_another_story(place):
    place(RESULTS)
    assert place("Nvidia CFO Ada Quill to step down", hours=0.1).story_id == "story_1"


def test_events_of_two_kinds_with_nothing_in_common_are_two_stories(place):
    titles = ("Nvidia recalls chargers", "Nvidia loses a lawsuit", "Nvidia's chief quits")
    assert [place(title).story_id for title in titles] == ["story_0", "story_1", "story_2"]


def test_one_headline_never_joins_two_companies_results(place):
    both = ("NVDA", "AAPL")
    place("Nvidia and Apple earnings preview: what to expect", tickers=both)
    nvidia = place(RESULTS, hours=5)
    place("Nvidia beats estimates; Apple to report tomorrow", hours=6, tickers=both)
    apple = place("Apple Q4 EPS of $1.64 beats by $0.04", hours=29, tickers=("AAPL",))
    assert (nvidia.story_id, apple.story_id) == ("story_1", "story_3")


def test_commentary_attaches_to_a_story_and_turns_nothing(place):
    place(RESULTS)
    placed = place("Is Nvidia stock a buy after its earnings miss on margins?", hours=9)
    assert (placed.story_id, placed.change.is_turn) == ("story_0", False)


def test_a_rumour_turns_when_it_is_agreed(place):
    place("Nvidia in talks to buy Runa for $20 billion, sources say")
    assert place("Nvidia said to weigh $20 billion bid for Runa", hours=1).story_id == "story_0"
    placed = place("Nvidia agrees to acquire Runa for $21 billion", hours=24 * 9)
    assert (placed.story_id, placed.change.reason) == ("story_0", "Deal agreed")


@pytest.mark.parametrize("restarts", [False, True])
def test_a_late_report_is_a_recap_and_the_next_quarter_is_news(place, restarts):
    place(RESULTS)
    place("Nvidia names Ada Quill as CEO", hours=1)
    if restarts:
        place.restart()
    for number, title in enumerate(("Nvidia beats Q3 estimates", "Nvidia appoints Ada Quill CEO")):
        late = place(title, hours=24 * 20)
        assert (late.story_id, late.reading.frame) == (f"story_{number}", Frame.RECAP)
    assert place("Nvidia cuts its full-year outlook", hours=24 * 40).story_id == "story_4"
    assert place(RESULTS.replace("Q3", "Q4"), hours=24 * 90).story_id == "story_5"


@pytest.mark.parametrize(
    ("earlier", "hours", "title"),
    [
        (
            ["DOJ opens criminal probe into Nvidia over Huawei sales"],
            300,
            "Nvidia indicted on criminal charges over Huawei sales",
        ),
        (
            ["Broadcom offers to buy Nvidia for $90 billion"],
            300,
            "Nvidia agrees to be acquired by Broadcom for $120 billion",
        ),
        (
            ["Nvidia CEO Ada Quill to step down"],
            100,
            "Nvidia CFO Ben Orlov to step down, following CEO Quill",
        ),
        (
            [RESULTS, "Nvidia announces $5 billion share offering"],
            20,
            "Nvidia files for Chapter 11",
        ),
        (
            [DEAL, "Nvidia denies plan to buy Runa", "Nvidia agrees to acquire Runa"],
            40,
            "Nvidia walks away from its Runa takeover",
        ),
        ([], 0, "Nvidia denies fraud, files for Chapter 11 bankruptcy"),
    ],
)
def test_a_grave_development_is_never_silent(place, earlier, hours, title):
    told = {place(each, hours=n).story_id for n, each in enumerate(earlier)}
    placed = place(title, hours=hours)
    assert placed.reading.weight >= 0.6
    assert placed.story_id not in told or placed.change.is_turn


def test_a_report_written_before_a_denial_does_not_overtake_it(place):
    place(DEAL)
    place("Nvidia denies plan to buy Runa", hours=5)
    late = place("Nvidia agrees to acquire Runa", hours=1)
    assert not (late.change and late.change.is_turn)


def test_the_lanes_are_given_the_story_so_far(place):
    place(DEAL)
    assert place("Nvidia denies plan to buy Runa").change.so_far == (DEAL,)


WORDS = """Nvidia Apple Runa denies not beats misses raises cuts outlook profit to buy sues by as on
after , : ? - $5B 3% 2026 Q3 CEO quits shares fall China drops probe 裁员 不 回购 stocks"""
HEADLINES = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join)


@given(st.lists(HEADLINES | st.text(), max_size=12), st.integers(0, 12))
def test_a_restart_changes_no_decision(titles, restart_at):
    steady, restarted = Feed(), Feed()
    for number, title in enumerate(titles):
        if number == restart_at:
            restarted.restart()
        assert steady(title) == restarted(title)


@given(st.lists(HEADLINES, max_size=12))
def test_a_repeat_points_at_an_analysed_item_of_its_story(titles):
    place = Feed()
    for title in titles:
        if (placed := place(title)).repeats:
            earlier, its_place = place.stored[int(placed.repeats)]
            assert (earlier.story_id, its_place.repeats) == (placed.story_id, None)


@given(HEADLINES | st.text(min_size=1))
def test_a_copy_is_a_repeat(title):
    place = Feed()
    place(title)
    assert place(title).repeats == "0"


@given(st.from_regex(r"[a-z]{3,8}zes", fullmatch=True), st.sampled_from(["{} {}", "{1} {0}"]))
def test_a_word_in_no_list_is_never_passed_over(word, order):
    place = Feed()
    place(DEAL)
    assert place(order.format("Nvidia's $7 billion Runa takeover", word)).repeats is None


@pytest.mark.parametrize("measure", ["EPS", "adjusted EPS", "GAAP EPS"])
def test_results_given_by_any_eps_are_not_told_again_days_later(place, measure):
    first = place(f"Nvidia Q3 {measure} $1.32 beats $1.24 estimate")
    recap = place("Nvidia reports third-quarter results", hours=80)
    assert (recap.story_id, recap.reading.frame) == (first.story_id, Frame.RECAP)
