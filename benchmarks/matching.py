"""Accuracy and speed of company matching: `python -m benchmarks.matching [SHARED]`.

SHARED is the folder that holds `datasets` and `samples`; the default is ../shared.
"""

import gzip
import json
import random
import re
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from newsd.watchlist.companies import known_company
from newsd.watchlist.watchlist import Watched, Watchlist

Record = dict[str, Any]

SPEED_HEADLINES = 20_000
SPEED_ROUNDS = 5


def main(shared: Path) -> None:
    datasets = shared / "datasets"
    report_accuracy(read_records(datasets / "entities-ambiguous/dev.jsonl.gz"))

    records = read_records(datasets / "impact-sp500/dev.jsonl.gz")
    registrants = read_registrants(shared / "samples/sec/company_tickers.json")
    report_plain_mentions(records, registrants)
    headlines = sorted({record["headline"] for record in records})
    report_speed(random.Random(0).sample(headlines, SPEED_HEADLINES), registrants)


def read_records(path: Path) -> list[Record]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_registrants(path: Path) -> list[Watched]:
    """The SEC's ticker map, which lists the largest companies first."""
    return [
        Watched(row["ticker"].replace("-", "."), cik=row["cik_str"], registered_name=row["title"])
        for row in json.loads(path.read_bytes()).values()
    ]


def report_accuracy(records: Sequence[Record]) -> None:
    companies = {record["ticker"]: record["company"] for record in records}
    watchlist = Watchlist(map(Watched, companies))

    def whole_word(record: Record) -> bool:
        symbol, name = re.escape(record["ticker"]), re.escape(record["company"])
        return bool(re.search(rf"\b({symbol}|{name})\b", record["headline"]))

    def unhinted(record: Record) -> bool:
        return record["ticker"] in watchlist.match(record["headline"])

    def hinted(record: Record) -> bool:
        hints = [record["ticker"]] if record["filed_under_ticker"] else []
        return record["ticker"] in watchlist.match(record["headline"], hints=hints)

    matchers: dict[str, Callable[[Record], bool]] = {
        "whole words": whole_word,
        "newsd": unhinted,
        "newsd, with the feed's hint": hinted,
    }
    positives = sum(record["mentions_company"] for record in records)
    print(f"entities-ambiguous: {len(records)} model-labelled headlines, {positives} positive")
    for label, matches in matchers.items():
        verdicts = [record["mentions_company"] for record in records if matches(record)]
        precision, recall = sum(verdicts) / len(verdicts), sum(verdicts) / positives
        print(f"  {label:28} precision {precision:.3f}  recall {recall:.3f}")


def report_plain_mentions(records: Sequence[Record], registrants: Sequence[Watched]) -> None:
    """Recall by name: where a headline tags its company, as in "Acme (ACME)", remove the tag."""
    watchlist = Watchlist(registrants[:5000])
    found: dict[bool, list[bool]] = {True: [], False: []}
    for record in records:
        ticker, headline = record["ticker"], record["headline"]
        if ticker in watchlist and f" ({ticker})" in headline:
            matches = watchlist.match(headline.replace(f" ({ticker})", ""))
            found[known_company(ticker) is not None].append(ticker in matches)
    print("impact-sp500 dev: headlines still matched once their ticker tag is removed")
    for in_table, label in ((True, "in the table"), (False, "known by SEC name only")):
        hits = found[in_table]
        print(f"  {label:28} {sum(hits) / len(hits):.3f} of {len(hits):,}")


def report_speed(headlines: Sequence[str], registrants: Sequence[Watched]) -> None:
    print(f"speed: {len(headlines):,} headlines, CPU time, best of {SPEED_ROUNDS}")
    watchlists = []
    for size in (500, 5000):
        began = time.process_time()
        watchlists.append(Watchlist(registrants[:size]))
        print(f"  {size:5,} tickers: built in {time.process_time() - began:.2f} s")
    # Taking turns spreads any disturbance over both sizes.
    rounds = [[headlines_per_s(w, headlines) for w in watchlists] for _ in range(SPEED_ROUNDS)]
    small, large = map(max, zip(*rounds, strict=True))
    print(f"  {small:,.0f} a second against 500, {large:,.0f} against 5,000")
    print(f"  ten times the tickers take {small / large:.2f} times as long")


def headlines_per_s(watchlist: Watchlist, headlines: Sequence[str]) -> float:
    began = time.process_time()
    for headline in headlines:
        watchlist.match(headline)
    return len(headlines) / (time.process_time() - began)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared"))
