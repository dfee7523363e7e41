"""The headlines in probes.txt, each placed after the first report of its story."""

from datetime import timedelta
from pathlib import Path

from benchmarks.matching import read_records
from benchmarks.stories import labelled_pairs, pair_scores
from newsd.reading.reader import read_item
from newsd.stories.index import StoryIndex
from tests.fakes.records import NOON, an_item

HERE = Path(__file__).parent
# Each pair that is placed wrongly today, and how. A new one fails, and so does one that is mended.
KNOWN_FAILURES = HERE / "known_failures.txt"


def faults():
    for line in (HERE / "probes.txt").read_text(encoding="utf-8").splitlines():
        if "|" in line:
            symbols, title = line.split("|")
            first = an_item(title.strip(), id="first", tickers=tuple(symbols.split()))
            first_read = read_item(first, {})
        elif line[:1] in tuple("=+!/"):
            index, later = StoryIndex(), NOON + timedelta(minutes=30)
            index.place(first, first_read)
            item = an_item(line[2:], id="next", tickers=first.tickers, published_at=later)
            if fault := fault_in(line[0], index.place(item, read_item(item, {}))):
                yield f"{fault}: {first.title} >> {item.title}"


def fault_in(mark, placed):
    is_apart, is_turn = placed.story_id == "story_next", placed.change and placed.change.is_turn
    if placed.repeats:
        return mark != "=" and "swallowed"
    if mark == "=":
        return (is_apart or is_turn) and "told twice"
    if mark == "!":
        return not (is_apart or is_turn) and "no turn"
    return mark == "/" and not is_apart and "joined"


def test_only_the_known_pairs_are_placed_wrongly():
    known = KNOWN_FAILURES.read_text(encoding="utf-8").splitlines()
    assert sorted(faults()) == [line for line in known if not line.startswith("#")]


def test_pair_f1_through_analyze(newsd, shared):
    records = read_records(shared / "datasets/stories-watchlist/dev.jsonl.gz")
    stories = [line["story_id"] for line in newsd.analyze(*records, flags=["--no-store"])]
    verdicts = [(stories[a] == stories[b], same) for a, b, same in labelled_pairs(records)]
    f1, precision, _ = pair_scores(verdicts)
    assert f1 >= 0.9
    assert precision >= 0.9
