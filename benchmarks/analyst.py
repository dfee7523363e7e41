"""The local analyst's figures, taken from the output of `newsd analyze --no-store --json`.

python -m benchmarks.analyst [--cases FILE] [--errors] [--stream SET | --no-stream]

A ticker-day's score is the highest impact among its headlines that came outside trading hours and
report no move. The target is a move against SPY of two standard deviations. Headlines go in time
order, and no feature looks ahead.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from fitting import corpus
from newsd.agents.local.analyst import assess
from newsd.agents.local.coverage import CoverageTracker
from newsd.core.item import Item
from newsd.core.urgency import Urgency
from newsd.evaluation.metrics import auc
from newsd.reading.reader import read_item

HELD_OUT = corpus.DATA / "held_out.txt"
# Far enough apart that no case is another's coverage, or part of its story.
_BETWEEN_CASES = timedelta(days=130)
_MARKET_FUND = "SPY"
"""Given to cases that name no company, so that they pass the filter."""
_TIMED_ITEMS = 10_000

Scored = tuple[float, bool]
Line = dict[str, Any]


def analyze(records: Iterable[tuple[str, str, datetime]]) -> list[Line]:
    """What a new installation makes of each title, ticker and time."""
    text = "\n".join(
        json.dumps({"title": title, "ticker": ticker, "published_at": at.isoformat()})
        for title, ticker, at in records
    )
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "newsd.toml"
        config.write_text(f'database = "sqlite:///{folder}/newsd.db"\n')
        command = ["analyze", "-", "--no-store", "--json", "--config", str(config)]
        output = subprocess.check_output(
            [sys.executable, "-m", "newsd", *command], input=text.encode()
        )
    return [json.loads(line) for line in output.splitlines()]


def alerts(line: Line) -> bool:
    return Urgency(line["signal"]["urgency"]).is_alert


def top_precision(scored: Sequence[Scored], share: float) -> float:
    top = sorted(scored, key=lambda pair: -pair[0])[: round(len(scored) * share)]
    return sum(truth for _, truth in top) / len(top)


def report_cases(path: Path, show_errors: bool) -> None:
    examples = list(corpus.clear_cases(path))
    items = (example.item for example in examples)
    lines = analyze(
        (item.title, (*item.tickers, _MARKET_FUND)[0], item.published_at + number * _BETWEEN_CASES)
        for number, item in enumerate(items)
    )
    alerted: dict[bool, list[bool]] = {True: [], False: []}
    for example, line in zip(examples, lines, strict=True):
        alerted[example.is_grave].append(alerts(line))
        if show_errors and alerts(line) != example.is_grave:
            kind = "missed" if example.is_grave else "false alert"
            print(f"{kind}: {line['title']} ({line['signal']['reasoning'].split(' | ')[0]})")
    for is_grave, name in ((True, "grave"), (False, "routine")):
        if found := alerted[is_grave]:
            share = sum(found) / len(found)
            print(f"{name} cases that alert: {sum(found)}/{len(found)}, {share:.1%}")


def report_stream(datasets: Path, name: str) -> None:
    records = sorted(corpus.priced(datasets, name), key=lambda record: record.item.published_at)
    cpu_before_s = _children_cpu_s()
    lines = analyze((r.item.title, r.item.tickers[0], r.item.published_at) for r in records)
    cpu_s = _children_cpu_s() - cpu_before_s

    stories = {line["story_id"] for line in lines}
    alerting = {line["story_id"] for line in lines if alerts(line)}
    best: dict[tuple[str, str], Scored] = {}
    for record, line in zip(records, lines, strict=True):
        if record.is_clean:
            scored = (line["signal"]["impact_score"], record.moved)
            best[record.ticker_day] = max(scored, best.get(record.ticker_day, scored))
    days = list(best.values())
    print(f"{name}: {len(alerting) / len(stories):.1%} of {len(stories):,} stories alert")
    print(f"{len(days):,} ticker-days, {top_precision(days, 1):.1%} of which moved")
    area = auc([s for s, moved in days if moved], [s for s, moved in days if not moved])
    print(f"AUC {area:.3f}, precision in the top 5% {top_precision(days, 0.05):.3f}")
    print(f"{len(records):,} records, {len(records) / cpu_s:,.0f} a second of CPU with start-up")
    own_s = _analyst_cpu_s([record.item for record in records[:_TIMED_ITEMS]])
    share = own_s * len(records) / cpu_s
    print(f"reader and analyst: {own_s * 1000:.2f} ms an item, {share:.0%} of that")


def _analyst_cpu_s(items: Sequence[Item]) -> float:
    tracker = CoverageTracker()
    tracker.observe(items[0], read_item(items[0], {})[0])  # loads the rules and weights
    started = time.process_time()
    for item in items:
        read = read_item(item, {})[0]
        assess(item, read.reading, tracker.observe(item, read), {})
    return (time.process_time() - started) / len(items)


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.analyst")
    parser.add_argument("--cases", type=Path, default=HELD_OUT)
    parser.add_argument("--errors", action="store_true", help="list the cases it gets wrong")
    parser.add_argument("--datasets", type=Path, default=corpus.DATASETS)
    parser.add_argument("--stream", default=corpus.DEV, help="a set of priced headlines")
    parser.add_argument("--no-stream", action="store_true")
    arguments = parser.parse_args()
    report_cases(arguments.cases, arguments.errors)
    if not arguments.no_stream:
        report_stream(arguments.datasets, arguments.stream)


if __name__ == "__main__":
    main()
