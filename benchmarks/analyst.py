"""The local analyst's figures: clear cases, the dev stream, and speed.

python -m benchmarks.analyst [--cases FILE] [--no-stream] [--errors]
"""

import argparse
import time
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from fitting import corpus
from newsd.agents.local.analyst import assess
from newsd.agents.local.coverage import Coverage, CoverageTracker
from newsd.aggregation.merge import Merged, merge_answers
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.lanes import SENTIMENTPULSE

HELD_OUT = corpus.DATA / "held_out.txt"
_SETTINGS = Settings()

Scored = tuple[float, bool]


def signal(item: Item, coverage: Coverage, names: Mapping[str, str]) -> Merged:
    """The merged view of the four lanes that run by default."""
    answers = [a for lane, a in assess(item, coverage, names).items() if lane != SENTIMENTPULSE]
    return merge_answers(answers, _SETTINGS, item.facts)


def auc(scored: Sequence[Scored]) -> float:
    """The chance that a positive outscores a negative, with a tie counting as half."""
    wins = negatives = 0.0
    for _, tied in groupby(sorted(scored), key=lambda pair: pair[0]):
        truths = [truth for _, truth in tied]
        wins += truths.count(True) * (negatives + truths.count(False) / 2)
        negatives += truths.count(False)
    return wins / (negatives * (len(scored) - negatives))


def top_precision(scored: Sequence[Scored], share: float) -> float:
    top = sorted(scored, key=lambda pair: -pair[0])[: round(len(scored) * share)]
    return sum(truth for _, truth in top) / len(top)


def report_cases(path: Path, show_errors: bool) -> None:
    alerted: dict[bool, list[bool]] = {True: [], False: []}
    for example in corpus.invented(path):
        merged = signal(example.item, Coverage(), example.names)
        alerted[example.is_grave].append(merged.urgency.is_alert)
        if show_errors and merged.urgency.is_alert != example.is_grave:
            kind = "missed" if example.is_grave else "false alert"
            print(f"{kind}: {example.item.title} ({merged.reasoning.split(' | ')[0]})")
    for is_grave, name in ((True, "grave"), (False, "routine")):
        if found := alerted[is_grave]:
            print(
                f"{name} cases that alert: {sum(found)}/{len(found)}, {sum(found) / len(found):.1%}"
            )


def report_stream(datasets: Path, name: str) -> None:
    records = sorted(corpus.priced(datasets, name), key=lambda record: record.item.published_at)
    tracker = CoverageTracker()
    best: dict[tuple[str, str], Scored] = {}
    alerts = 0
    for record in records:
        merged = signal(record.item, tracker.observe(record.item), {})
        alerts += merged.urgency.is_alert
        if record.is_clean:
            scored = (merged.impact_score, record.moved)
            best[record.ticker_day] = max(scored, best.get(record.ticker_day, scored))
    days = list(best.values())
    print(f"{name}: {alerts / len(records):.1%} of {len(records):,} records alert")
    print(f"{len(days):,} ticker-days, {top_precision(days, 1):.1%} of which moved")
    print(f"AUC {auc(days):.3f}, precision in the top 5% {top_precision(days, 0.05):.3f}")
    _report_speed([record.item for record in records[:5_000]])


def _report_speed(items: Sequence[Item]) -> None:
    tracker = CoverageTracker()
    started = time.process_time()
    for item in items:
        assess(item, tracker.observe(item), {})
    each_ms = (time.process_time() - started) / len(items) * 1000
    print(f"observe and assess: {each_ms:.2f} ms of CPU an item")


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
