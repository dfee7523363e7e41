"""Time and memory of `newsd replay`: `python -m benchmarks.replay [SIGNALS]`.

The signals are invented, so the verdict means nothing. Each replay is the real command in a
process of its own. A tenth of the signals is replayed too, to show that memory does not grow.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path

from sqlalchemy import Connection

from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.lanes import LANES, LaneAnswer, SignalType, TickerLink
from newsd.core.market import MarketSession
from newsd.core.reply import Reply
from newsd.core.signal import LaneResult, Pick, Signal, Timing, signal_id_for
from newsd.core.urgency import tier_of
from newsd.orchestrator.plan import within_guard_rails
from newsd.store import items, signals
from newsd.store.engine.database import Database
from newsd.store.engine.sql import in_chunks, insert_missing
from newsd.store.items import StoredItem
from newsd.store.ledger import LEDGER
from newsd.store.tables import ItemState

KINDS = ("yahoo", "rss", "sec", "press_release", "official")
BIG_NEWS_SHARE = 0.15
START = datetime(2026, 1, 1, tzinfo=UTC)
REPLY = Reply(model="invented", text="x" * 400, input_tokens=900, output_tokens=90, cost_usd=2e-4)


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.toml").write_text('database = "sqlite:///newsd.db"\n')
        export, costs = str(folder / "recordings.jsonl"), []
        ways = {"database": [], "--export": ["--export", export], "--import": ["--import", export]}
        for first, size in ((0, count // 10), (count // 10, count)):
            with Database(folder / "newsd.db") as database:
                database.write(record, range(first, size))
            costs.append({way: measure(folder, size, ways[way]) for way in ways})
    for way in ways:
        small, large = (each[way] for each in costs)
        print(
            f"{way:9} {count:,} signals: {large.wall_s:.1f} s ({large.cpu_s:.1f} s of CPU), "
            f"{large.peak_mb:.0f} MB; ten times the signals take "
            f"{large.cpu_s / small.cpu_s:.1f} times the CPU and "
            f"{large.peak_mb / small.peak_mb:.2f} times the memory"
        )


def measure(folder: Path, size: int, options: list[str]) -> Cost:
    # A child's peak counts from its parent's size, so a small process stands between the two.
    command = [sys.executable, "-c", _MEASURING, sys.executable, "-m", "newsd", "replay", "--json"]
    command += ["--config", str(folder / "config.toml"), *options]
    began = time.monotonic()
    report, usage = subprocess.check_output(command).splitlines()
    if json.loads(report)["signals"] != size:
        raise SystemExit("the replay did not read every signal")
    cpu_s, peak = map(float, usage.split())
    return Cost(
        time.monotonic() - began, cpu_s, peak / (2**20 if sys.platform == "darwin" else 2**10)
    )


_MEASURING = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def record(connection: Connection, numbers: range) -> None:
    settings, reply = Settings(), {**asdict(REPLY), "pass_number": 1, "created_at": START}
    for chunk in in_chunks(numbers):
        batch = [invented_signal(number, settings) for number in chunk]
        done = [StoredItem(item=s.item, timing=Timing.LIVE, state=ItemState.DONE) for s in batch]
        items.add(connection, done)
        for signal in batch:
            signals.add(connection, signal)
        paid = product((signal.item.id for signal in batch), (*LANES, "orchestrator", "summary"))
        insert_missing(connection, LEDGER, [{**reply, "item_id": i, "caller": c} for i, c in paid])


def invented_signal(number: int, settings: Settings) -> Signal:
    chance, at = random.Random(number), START + timedelta(minutes=number)
    item = Item(
        id=chance.randbytes(10).hex(),
        title=f"An invented headline of an ordinary length about Nvidia, number {number}",
        source="benchmark",
        source_kind=chance.choice(KINDS),
        published_at=at,
        first_seen_at=at,
        tickers=("NVDA",),
        story_id=f"story_{number}",
    )
    scale = (0.3, 0.95) if chance.random() < BIG_NEWS_SHARE else (0.0, 0.45)
    answers = [invented_answer(lane, round(chance.uniform(*scale), 2)) for lane in LANES]
    picked = within_guard_rails(chance.sample([*LANES], 2), item.source_kind, [*LANES])
    return Signal(
        id=signal_id_for(item.id),
        item=item,
        created_at=at,
        market_session=MarketSession.REGULAR,
        degraded=False,
        timing=Timing.LIVE,
        agents_breakdown=tuple(LaneResult.of(a, backend="llm", latency_ms=900) for a in answers),
        orchestrator=Pick(mode="shadow", picked=picked),
        **vars(merge_answers(answers, settings, UrgencyBounds.of(item, settings))),
    )


def invented_answer(lane: str, impact: float) -> LaneAnswer:
    return LaneAnswer(
        agent_id=lane,
        signal_type=SignalType.EARNINGS,
        urgency=tier_of(impact),
        impact_score=impact,
        confidence_score=0.8,
        tickers_linked=(
            TickerLink(ticker="NVDA", impact_score=impact, link_type="direct"),
            TickerLink(ticker="TSM", impact_score=impact / 2, link_type="sector"),
        ),
        reasoning="An invented reason, of about the length that a model gives one. " * 2,
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
