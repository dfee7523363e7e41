"""Accuracy and cost of story detection: `python -m benchmarks.stories [SHARED]`.

SHARED is the folder that holds `datasets`; the default is ../shared.
"""

import gc
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations
from pathlib import Path

from benchmarks.matching import Record, read_records
from newsd.core.item import Item
from newsd.reading.reader import read_item
from newsd.stories.index import Placement, StoryIndex

TFIDF_THRESHOLDS = [step / 100 for step in range(5, 80)]
COST_SLICE = 5_000


def main(shared: Path) -> None:
    datasets = shared / "datasets"
    companies = read_records(datasets / "companies-sp500/companies.jsonl.gz")
    names = {company["ticker"]: company["name"] for company in companies}
    report_accuracy(read_records(datasets / "stories-watchlist/dev.jsonl.gz"), names)
    report_cost(read_records(datasets / "impact-sp500/dev.jsonl.gz"), names)


def item_of(number: int, record: Record) -> Item:
    at = datetime.fromisoformat(record["published_at"])
    return Item(
        id=str(number),
        title=record["headline"],
        source="benchmark",
        source_kind="rss",
        published_at=at,
        first_seen_at=at,
        tickers=(record["ticker"],),
        story_id=f"story_{number}",
    )


def place(index: StoryIndex, item: Item, names: dict[str, str]) -> Placement:
    return index.place(item, read_item(item, names))


def labelled_pairs(records: Sequence[Record]) -> Iterator[tuple[int, int, bool]]:
    groups = defaultdict(list)
    for number, record in enumerate(records):
        if record["story"] is not None:
            groups[record["group"]].append(number)
    for group in groups.values():
        for one, other in combinations(group, 2):
            yield one, other, records[one]["story"] == records[other]["story"]


def pair_scores(verdicts: Sequence[tuple[bool, bool]]) -> tuple[float, float, float]:
    """F1, precision and recall, from pairs of what was said and what is true."""
    right = sum(said and true for said, true in verdicts)
    said, true = (max(sum(column), 1) for column in zip(*verdicts, strict=True))
    return 2 * right / (said + true), right / said, right / true


def report_accuracy(records: Sequence[Record], names: dict[str, str]) -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer

    pairs = list(labelled_pairs(records))
    # Runs of characters do better here than words, with or without a stop list.
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
    vectors = vectorizer.fit_transform([record["headline"] for record in records])
    cosine = (vectors @ vectors.T).toarray()
    index = StoryIndex()
    placed = [place(index, item_of(*each), names) for each in enumerate(records)]
    results = {
        "TF-IDF, best threshold": max(
            pair_scores([(cosine[one, other] >= least, same) for one, other, same in pairs])
            for least in TFIDF_THRESHOLDS
        ),
        "newsd": pair_scores(
            [(placed[one].story_id == placed[other].story_id, same) for one, other, same in pairs]
        ),
    }
    print(f"stories-watchlist: {len(pairs)} pairs, {sum(same for *_, same in pairs)} of one story")
    for label, (f1, precision, recall) in results.items():
        print(f"  {label:24} F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}")


def report_cost(records: Sequence[Record], names: dict[str, str]) -> None:
    """Time the last items in an index that has seen all before them, and in one that has not."""
    in_order = sorted(records, key=lambda record: record["published_at"])
    items = [item_of(*each) for each in enumerate(in_order)]
    gc.freeze()  # or the collector's walks over the data set are timed too
    aged, young = StoryIndex(), StoryIndex()
    earlier, last = items[:-COST_SLICE], items[-COST_SLICE:]
    for item in earlier:
        place(aged, item, names)
    for item in earlier[-COST_SLICE:]:
        place(young, item, names)
    spent = {aged: 0.0, young: 0.0}
    # Taking turns spreads any disturbance over both.
    for start in range(0, COST_SLICE, 100):
        for index in spent:
            began = time.process_time()
            for item in last[start : start + 100]:
                place(index, item, names)
            spent[index] += time.process_time() - began
    print(f"cost: the last {COST_SLICE:,} headlines of impact-sp500 dev, CPU time")
    for index, seen in ((young, COST_SLICE), (aged, len(earlier))):
        ms = 1000 * spent[index] / COST_SLICE
        print(f"  after {seen:6,} items: {ms:.3f} ms an item")
    print(f"  the older index takes {spent[aged] / spent[young]:.2f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared"))
