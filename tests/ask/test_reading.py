"""Reading a question about the news, with no database."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.evaluation.ask.companies import COMPANIES
from newsd.evaluation.ask.questions import load_questions
from newsd.ops.news.selection import wider
from newsd.research.ask.companies import Directory
from newsd.research.ask.words import Words
from newsd.research.news.periods import between_sessions, days_since, preceding, take_period
from newsd.research.news.question import Scope, Want
from newsd.research.news.reader import Reader

ZONE = ZoneInfo("America/New_York")
THURSDAY = datetime(2026, 6, 11, 15, tzinfo=ZONE)
DIRECTORY = Directory({ticker: [company.name] for ticker, company in COMPANIES.items()})
OWN = {"AAPL": ["Apple"], "COST": ["Costco"], "TSLA": ["Tesla"]}
READER = Reader(Directory(OWN), ["core", "moonshots"], THURSDAY)


@pytest.mark.parametrize(
    ("said", "ahead", "days"),
    [
        ("since Monday", False, "06-08 06-11"),
        ("on Friday", False, "06-05 06-05"),
        ("on Friday", True, "06-12 06-12"),
        ("last Thursday", False, "06-04 06-04"),
        ("last week", False, "06-01 06-07"),
        ("in the last week", False, "06-04 06-11"),
        ("the next two weeks", True, "06-11 06-25"),
        ("over the weekend", False, "06-06 06-07"),
        ("from June 2 to June 4", False, "06-02 06-04"),
        ("3 days ago", False, "06-08 06-08"),
        ("since the close", False, "06-10 06-11"),
        ("since I last looked on Tuesday", False, "06-09 06-11"),
        ("in May", False, "05-01 05-31"),
        ("上周三", False, "06-03 06-03"),
        ("最近三天", False, "06-08 06-11"),
    ],
)
def test_periods(said, ahead, days):
    period = take_period(Words(said), THURSDAY, looks_ahead=ahead)
    assert f"{period.first_day:%m-%d} {period.last_day:%m-%d}" == days


@given(st.integers(0, 24 * 800), st.sampled_from(["week", "month", "quarter", "year"]))
def test_last_this_and_next_meet_and_never_overlap(hours, unit):
    now = THURSDAY + timedelta(hours=hours)
    last, this, next_ = (take_period(Words(f"{w} {unit}"), now) for w in ("last", "this", "next"))
    assert last.until == this.since <= now < this.until == next_.since


_PIECES = (
    "last|next|since|999|0|31|June|2月|13月|30日|十十|years|days|ago|pm|25:00|in|2099|5%|top|report"
)


@given(st.lists(st.sampled_from(_PIECES.split("|")), max_size=6))
def test_no_mix_of_times_breaks_it(pieces):
    period = READER.read(" ".join(pieces)).question.period
    assert period is None or period.since <= period.until


def test_no_held_out_question_about_a_filed_figure_is_taken_for_news():
    reader = Reader(DIRECTORY, (), THURSDAY)
    asked = (case.turns[0] for case in load_questions("held_out") if case.group == "figures")
    assert [each for each in asked if reader.read(each).is_news] == []


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("whats the news on my biggest position", {"scope": Scope.LARGEST, "tickers": ()}),
        ("any news on moonshots", {"groups": ("moonshots",), "words": ()}),
        ("what will oil cost in six months", {"want": Want.ADVICE, "tickers": ()}),
        ("anything about Apple and AI", {"tickers": ("AAPL",), "words": ("ai",)}),
        ("any lawsiuts at tesal", {"tickers": ("TSLA",), "subjects": ("legal",)}),
        ("did the Tesla boss quit", {"subjects": ("management",), "words": ()}),
        ("everything except Tesla, what happened", {"tickers": (), "besides": ("TSLA",)}),
        ("other than earnings whats new at Apple", {"tickers": ("AAPL",), "besides": ()}),
        ("I am tired of Tesla alerts", {"tickers": ("TSLA",), "besides": ()}),
        ("any news except Apple, Tesla", {"tickers": (), "besides": ("AAPL", "TSLA")}),
        ("what's down today", {"want": Want.CHANGE, "tone": "bad"}),
        ("who's winning today", {"want": Want.CHANGE, "tone": "good"}),
        ("Which of my stocks is going to go up next month?", {"want": Want.ADVICE}),
        ("Back from Portugal. What were the big things?", {"words": ()}),
        ("Alert me if AAPL falls 5%", {"want": Want.START_ALERTS, "is_plain_rule": True}),
        ("AAPL 5% move alert", {"want": Want.START_ALERTS, "is_plain_rule": False}),
    ],
)
def test_what_is_read(text, parts):
    question = READER.read(text).question
    assert {name: getattr(question, name) for name in parts} == parts


@pytest.mark.parametrize(
    ("text", "tickers"),
    [("is V up or down", ("V",)), ("news on V KO and BRK B", ("V", "KO", "BRK.B"))],
)
def test_a_short_ticker_after_a_short_word_is_no_class_of_shares(text, tickers):
    own = Directory({"V": ["Visa"], "KO": ["Coca-Cola"], "BRK.B": ["Berkshire Hathaway"]})
    assert Reader(own, (), THURSDAY).read(text).question.tickers == tickers


def test_a_subject_is_tried_in_the_words_of_the_question_before_it_is_given_up():
    tried = [(each.subjects, each.words) for each in wider(READER.read("Apple payout?").question)]
    assert tried == [((), ("payout",)), ((), ())]


def test_two_questions_are_parted_and_a_remark_is_not_one():
    two = READER.read_all("Why is Apple down, and when does Tesla report?")
    assert [(r.question.want, *r.question.tickers) for r in two] == [
        (Want.MOVE, "AAPL"),
        (Want.CALENDAR, "TSLA"),
    ]
    assert len(READER.read_all("Been away all week, any news on Apple and Tesla?")) == 1


@given(st.text(max_size=500))
def test_no_text_breaks_it(text):
    assert all(0 <= each.chance < 1.001 for each in READER.read_all(text))


@pytest.mark.parametrize(
    ("said", "day", "since"),
    [
        ("last weekend", "06-14", "06-06 00:00"),
        ("this weekend", "06-14", "06-13 00:00"),
        ("last weekend", "06-15", "06-13 00:00"),
        ("since the close", "06-22", "06-18 16:00"),  # Friday was a holiday
        ("since the open", "06-19", "06-18 09:30"),
        ("since the close", "11-28", "11-27 13:00"),
    ],
)
def test_periods_around_weekends_and_holidays(said, day, since):
    now = datetime.fromisoformat(f"2026-{day} 12:00").replace(tzinfo=ZONE)
    assert f"{take_period(Words(said), now).since:%m-%d %H:%M}" == since


def test_the_day_and_the_night_before_reach_over_a_holiday():
    monday = datetime(2026, 6, 22, 12, tzinfo=ZONE)
    night = between_sessions(None, monday, is_after=True)
    assert f"{night.since:%d %H:%M} {night.until:%d %H:%M}" == "18 16:00 22 09:30"
    assert preceding(days_since(monday, monday), 1).first_day.day == 18


def test_a_day_before_the_calendar_begins_still_has_a_night():
    night = READER.read("Apple after hours 999 years ago").question.period
    assert night.since < night.until < THURSDAY
