"""Eleven weeks of a simulated user's feedback, on real headlines.

python -m benchmarks.feedback [--tickers 30] [--users 5]

The user is a few rules, not a person. They sort headlines into topics by keywords of their own and
never see newsd's kind of news, so newsd's mistakes about the kind count against it.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from benchmarks.interruptions import DATASETS, analysed
from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Verdict
from newsd.core.signal import Signal
from newsd.learning.feedback import consult, vote
from newsd.learning.precedents import action_for
from newsd.store.database import Database

WEEKS = 11
CHANGES_MIND_IN_WEEK = 6
LAST_WEEKS = range(WEEKS - 3, WEEKS + 1)
VOTES_ON = 0.9
SLIPS = 0.05
RECURS_AFTER = 4
"""Noise is recurring once this many alerts on its ticker and topic have gone before it."""

_TOPICS = {
    "results": r"earnings|\bq[1-4]\b|quarter|results|guidance|outlook|\beps\b",
    "lawsuits": r"lawsuit|\bsue[sd]?\b|jury|trial|court|verdict|settle|antitrust|probe|fined?\b",
    "staff": r"lay ?offs?|job cuts?|workforce|\bceo\b|\bcfo\b|step(s|ping)? down|depart|executive",
    "deals": r"acqui|\bbuys?\b(?! before)|takeover|\bdeal\b|merger|stake|invest(s|ment)?\b|partner",
}
_DISLIKED = ("lawsuits", "staff", "deals")

Topic = tuple[str, str]
Taste = Callable[[Signal], Topic]


@dataclass(frozen=True)
class Alert:
    week: int
    signal: Signal
    wanted: bool
    recurring: bool

    @property
    def muted(self) -> bool:
        return bool(self.signal.feedback and self.signal.feedback.acted)


def topic_in_words(signal: Signal) -> Topic:
    title = signal.item.title.lower()
    topic = next((name for name, words in _TOPICS.items() if re.search(words, title)), "other")
    return next(iter(signal.item.touches), ""), topic


def topic_as_filed(signal: Signal) -> Topic:
    """A user whose topics are exactly newsd's kinds: the memory alone, with no misfiling."""
    kinds = {"legal": "lawsuits", "management": "staff", "merger": "deals"}
    return next(iter(signal.item.touches), ""), kinds.get(signal.signal_type, signal.signal_type)


def replay(
    signals: Sequence[Signal], topic_of: Taste, settings: FeedbackSettings, seed: int, slips: float
) -> list[Alert]:
    """Alerts come through the day. Each evening the user reads them and the digest, and votes."""
    chance, start = random.Random(seed), signals[0].created_at
    alerts = [s for s in signals if s.urgency.is_alert and not s.repeat_of_told]
    seen: Counter[Topic] = Counter()
    forgiven: Topic | None = None
    told: list[Alert] = []
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder) / "newsd.db") as database:
        for day, todays in groupby(alerts, lambda signal: (signal.created_at - start).days):
            week, first = day // 7 + 1, len(told)
            if week > WEEKS:
                break
            if week >= CHANGES_MIND_IN_WEEK and not forgiven:
                # From now on they want what had annoyed them most.
                forgiven = max((t for t in seen if t[1] in _DISLIKED), key=seen.__getitem__)
            for signal in todays:
                topic = topic_of(signal)
                wanted = topic[1] not in _DISLIKED or topic == forgiven
                consulted = database.read(consult, settings, signal)
                told.append(Alert(week, consulted, wanted, seen[topic] >= RECURS_AFTER))
                seen[topic] += 1
            _vote(database, told[first:], chance, slips, start + timedelta(days=day + 1))
    return told


def _vote(
    database: Database, alerts: Sequence[Alert], chance: random.Random, slips: float, now: datetime
) -> None:
    for alert in alerts:
        votes, slipped = chance.random() < VOTES_ON, chance.random() < slips
        if alert.muted and alert.wanted:
            database.write(vote, alert.signal, Verdict.MISSED, "", now)
        elif votes and not alert.muted:
            verdict = Verdict.USEFUL if alert.wanted != slipped else Verdict.NOISE
            database.write(vote, alert.signal, verdict, "", now)


def recurring_noise(alerts: Sequence[Alert]) -> list[Alert]:
    """In the last four weeks, leaving out what may never be muted."""
    late = (each for each in alerts if each.week in LAST_WEEKS and action_for(each.signal))
    return [each for each in late if each.recurring and not each.wanted]


def _report(name: str, runs: Sequence[Sequence[Alert]]) -> None:
    alerts = [alert for run in runs for alert in run]
    noise = [each for each in alerts if each.week in LAST_WEEKS and not each.wanted]
    wanted = [each for each in alerts if each.wanted]
    groups = ([a for a in alerts if a.week == 1], recurring_noise(alerts), noise, wanted)
    shares = (f"{sum(each.muted for each in group)} of {len(group)}" for group in groups)
    print(f"{name:38}" + "".join(f"{share:>17}" for share in shares))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.feedback")
    parser.add_argument("--datasets", type=Path, default=DATASETS)
    parser.add_argument("--tickers", type=int, default=30)
    parser.add_argument("--users", type=int, default=5, help="They differ in when they slip.")
    arguments = parser.parse_args()
    signals = analysed(arguments.datasets / "impact-megacap-2026/dev.jsonl.gz", arguments.tickers)
    on, off = FeedbackSettings(), FeedbackSettings(enabled=False)
    trials = {
        "memory off": (topic_in_words, off, SLIPS),
        "own topics, 5% of votes slip": (topic_in_words, on, SLIPS),
        "own topics, no slips": (topic_in_words, on, 0),
        "newsd's kinds, 5% of votes slip": (topic_as_filed, on, SLIPS),
        "newsd's kinds, no slips": (topic_as_filed, on, 0),
    }
    print(f"SIMULATED users, {arguments.users} to a row. Alerts muted:")
    headings = ("week 1", "recurring noise", "all noise", "wanted")
    print(f"{'':55}{'weeks 8-11':>17}{'weeks 8-11':>17}")
    print(f"{'':38}" + "".join(f"{heading:>17}" for heading in headings))
    lost: Counter[str] = Counter()
    for name, (taste, settings, slips) in trials.items():
        runs = [replay(signals, taste, settings, seed, slips) for seed in range(arguments.users)]
        _report(name, runs)
        muted = (alert for run in runs for alert in run if alert.wanted and alert.muted)
        lost.update(f"{name}, week {each.week}: {each.signal.item.title}" for each in muted)
    print("\nEvery wanted alert that was muted, and for how many users:")
    for line, users in lost.items():
        print(f"{users:3} {line}")


if __name__ == "__main__":
    main()
