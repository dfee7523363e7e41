"""Searching signals. It runs on PostgreSQL too."""

import pytest

from newsd.core.lanes import SignalType
from newsd.core.urgency import Urgency
from newsd.store import signal_queries
from newsd.store.engine.database import Database
from newsd.store.signal_queries import Filter
from tests.harness import Installation

# In the order of arrival, which is not that of their dates.
NEWS = {
    2: "Nvidia earnings beat as the acquisition of a supplier closes",
    5: "Apple signs Nestlé and Ørsted as customers for its A19 chip",
    1: "US bans exports of Nvidia's H20 to China",
    4: "英伟达宣布收购一家网络芯片公司",
    3: "蘋果發布新款晶片，Apple 股價上漲",
    6: "Regulators question Apple on AI \ue000" + b"ticker=NVDA".hex(),
}


@pytest.fixture(scope="module")
def days_found(tmp_path_factory):
    newsd = Installation(tmp_path_factory.mktemp("search"))
    for day, title in NEWS.items():
        newsd.analyze({"title": title, "published_at": f"2026-06-0{day}T12:00:00Z"})

    def find(words, *, is_being_typed=True, **more):
        wanted = Filter(words=words, is_being_typed=is_being_typed, **more)
        found = [signal for _, signal in database.read(signal_queries.newest, wanted, 9)]
        streamed = database.read(signal_queries.arrivals, wanted, 0, 99)
        assert {signal.id for _, signal in streamed} == {signal.id for signal in found}
        return [signal.item.published_at.day for signal in found]

    with Database(newsd.database) as database:
        yield find
    newsd.close()


def test_results_are_in_date_order(days_found):
    assert days_found("apple") == [6, 5, 3]
    assert days_found("nvda") == [4, 2, 1]


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("Nvidia earnings acquisition", 2),
        ("nestle ørsted A19", 5),
        ("Nestlé orsted", 5),
        ("nvidia’s h20", 1),
        ("英伟达 网络芯片", 4),
        ("蘋果發布", 3),
        ("苹果发布", 3),
    ],
)
def test_a_signal_is_found_at_every_keystroke(days_found, typed, day):
    for length in range(1, len(typed) + 1):
        assert day in days_found(typed[:length]), typed[:length]


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("banned export china", [1]),
        ("regulation questioned", [6]),
        ("suppliers closing", [2]),
        ("nes", [5]),
        ("nes apple", []),
        ('"chi"', []),
        ("片芯", []),
        ("' & :* \\ (", []),
        ("china OR nestle", []),
    ],
)
def test_other_forms_of_a_word_are_found_and_nothing_else(days_found, typed, days):
    assert days_found(typed) == days


def test_a_look_up_takes_whole_words(days_found):
    assert days_found("chi", is_being_typed=False) == []


def test_a_headline_cannot_pass_for_a_filter(days_found):
    assert days_found("regulators", tickers=["NVDA"]) == []


def test_the_longest_search_with_every_filter_is_understood(days_found):
    filters = {"tickers": ["NVDA"], "urgencies": list(Urgency), "types": list(SignalType)}
    assert days_found("nvidia " * 40, source="analyze", **filters) == [2, 1]
