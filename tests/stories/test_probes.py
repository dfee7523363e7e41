"""The headlines in probes.txt, each placed after the first report of its story."""

from datetime import timedelta
from pathlib import Path

import pytest

from benchmarks.matching import read_records
from benchmarks.stories import labelled_pairs, pair_scores
from newsd.stories.index import StoryIndex
from tests.fakes.records import NOON, an_item


@pytest.fixture(scope="module")
def placed():
    """By mark, each headline's placement."""
    found = {mark: {} for mark in "=+!/"}
    for line in Path(__file__).with_name("probes.txt").read_text(encoding="utf-8").splitlines():
        if "|" in line:
            symbols, title = line.split("|")
            first = an_item(title.strip(), id="first", tickers=tuple(symbols.split()))
        elif line[:1] in found:
            index, later = StoryIndex(), NOON + timedelta(minutes=30)
            index.place(first, {})
            item = an_item(line[2:], id="next", tickers=first.tickers, published_at=later)
            found[line[0]][f"{first.title} >> {item.title}"] = index.place(item, {})
    return found


def failing(placements, is_right):
    return [pair for pair, placement in placements.items() if not is_right(placement)]


@pytest.mark.parametrize("mark", "+!/")
def test_nothing_new_is_taken_for_a_repeat(placed, mark):
    assert placed[mark]
    assert failing(placed[mark], lambda p: p.repeats is None) == []


def test_rewordings_stay_in_their_story_and_most_cost_nothing(placed):
    assert failing(placed["="], lambda p: p.story_id == "story_first") == []
    assert len(failing(placed["="], lambda p: p.repeats == "first")) <= 10


def test_contradictions_may_alert_again(placed):
    assert len(failing(placed["!"], lambda p: p.change is None or p.change.reverses)) <= 3


def test_other_events_get_their_own_story(placed):
    assert len(failing(placed["/"], lambda p: p.story_id == "story_next")) <= 1


def test_pair_f1_through_analyze(newsd, shared):
    records = read_records(shared / "datasets/stories-watchlist/dev.jsonl.gz")
    stories = [line["story_id"] for line in newsd.analyze(*records, flags=["--no-store"])]
    verdicts = [(stories[a] == stories[b], same) for a, b, same in labelled_pairs(records)]
    f1, precision, _ = pair_scores(verdicts)
    assert f1 >= 0.9
    assert precision >= 0.95
