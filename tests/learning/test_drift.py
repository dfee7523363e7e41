import random
from datetime import timedelta

import pytest

from newsd.core.signal import Timing
from newsd.learning.drift import PeriodStats, compare
from tests.fakes.records import NOON, a_signal, an_item

WEEK = timedelta(days=7)
USUAL = [
    a_signal(an_item(source=source), impact)
    for source in ("cnbc", "cnbc", "sec", "yahoo")
    for impact in (0.1, 0.1, 0.1, 0.15, 0.15, 0.2, 0.2, 0.3, 0.4, 0.7)
]


def drifted(recent, *, set_aside=0, seed=0):
    start = NOON - 5 * WEEK
    past = random.Random(seed).choices(USUAL, k=480)
    past[0] = past[0].model_copy(update={"created_at": start})
    before = PeriodStats(start, NOON - WEEK, past)
    report = compare(before, PeriodStats(NOON - WEEK, NOON, recent, set_aside))
    return {each.measure for each in report.comparisons if each.drifted}


def test_chance_alone_seldom_raises_a_warning():
    weeks = [drifted(random.Random(-n - 1).choices(USUAL, k=120), seed=n) for n in range(100)]
    assert sum(map(bool, weeks)) <= 3


def changed(signals, **fields):
    return [signal.model_copy(update=fields) for signal in signals]


@pytest.mark.parametrize(
    ("recent", "expected"),
    [
        (USUAL * 2 + [a_signal(an_item(source="sec"), 0.8)] * 40, "mean impact"),
        (USUAL * 2 + changed(USUAL, degraded=True), "degraded"),
        ([each for each in USUAL * 4 if each.item.source != "sec"], "from sec"),
        (USUAL * 9, "signals a day"),
        ([], "signals a day"),
    ],
)
def test_a_real_change_is_named(recent, expected):
    assert expected in drifted(recent)


def test_items_set_aside_count_as_errors():
    assert drifted(USUAL * 3, set_aside=20) == {"set aside"}


def test_one_failure_or_an_old_backlog_is_not_drift():
    assert drifted(USUAL * 3 + changed(USUAL[:1], degraded=True)) == set()
    assert drifted(USUAL * 3 + changed(USUAL * 9, timing=Timing.OLD)) == set()


def test_the_command_reads_the_database_and_exits_1_on_drift(newsd):
    assert newsd("drift", "--json").json()["status"] == "too_little_data"

    def news(title, newest, hours_apart, count):
        times = (newest - timedelta(hours=n * hours_apart) for n in range(count))
        return [{"title": title, "ticker": "NVDA", "published_at": str(at)} for at in times]

    newsd.configure(stories={"enabled": False})
    newsd.analyze(
        *news("Nvidia to speak at a conference", NOON - WEEK, 5, 67),
        *news("Nvidia files for bankruptcy", NOON, 5, 33),
    )
    weekly = ("drift", "--against", 7)
    assert "No drift" in newsd(*weekly, clock=str(NOON - WEEK)).out
    assert "rated ALERT or FLASH" in newsd(*weekly, clock=str(NOON), status=1).out
