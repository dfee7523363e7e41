"""Eleven weeks of a simulated user's feedback, on real headlines.

python -m benchmarks.feedback [--stream megacap|sp500] [--users 5]

The user is a few rules, not a person. They sort headlines into topics, either by keywords of their
own, so that newsd's mistakes about the kind count against it, or by newsd's kinds.

They vote on 90% of alerts each evening, and in week 6 come to want what had annoyed them most.
Noise is recurring once four alerts on its ticker and topic have gone before. It is counted in weeks
8 to 11, without the FLASH and official alerts that may never be muted.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from benchmarks.interruptions import DATASETS, analysed
from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Verdict
from newsd.core.signal import Signal
from newsd.learning.feedback import consult, vote
from newsd.learning.precedents import action_for
from newsd.store.engine.database import Database

WEEKS = 11
CHANGES_MIND_IN_WEEK = 6
LAST_WEEKS = range(WEEKS - 3, WEEKS + 1)
VOTES_ON = 0.9
MISCLICKS = 0.05
RECURS_AFTER = 4
"""Noise is recurring once this many alerts on its ticker and topic have gone before it."""

_TOPICS = {
    "results": r"earnings|\bq[1-4]\b|quarter|results|guidance|outlook|\beps\b",
    "lawsuits": r"lawsuit|\bsue[sd]?\b|jury|trial|court|verdict|settle|antitrust|probe|fined?\b",
    "staff": r"lay ?offs?|job cuts?|workforce|\bceo\b|\bcfo\b|step(s|ping)? down|depart|executive",
    "deals": r"acqui|\bbuys?\b(?! before)|takeover|\bdeal\b|merger|stake|invest(s|ment)?\b|partner",
}
_OTHER_TOPICS = {
    "politics": r"tariff|china|chinese|beijing|export|sanction|trump|biden|iran|\bwar\b",
    "prices": r"soar|surg|jump|plung|slid|sink|tumbl|rall(y|ies)|\bfall|\brise|\bdrop|climb",
    "results": _TOPICS["results"],
}
_YET_OTHER_TOPICS = {
    "people": r"musk|cook|huang|zuckerberg|ackman|buffett|cramer|hastings|founder|\bceo\b",
    "ai": r"\bai\b|openai|anthropic|artificial intelligence|chips?\b|data cent",
    "forecasts": r"forecast|outlook|guidance|estimates|expectations|predict",
}
STREAMS = {"megacap": ("impact-megacap-2026", 30), "sp500": ("impact-sp500", 100)}
"""Each data set, and how many of its busiest tickers are watched."""

Topic = tuple[str, str]


@dataclass(frozen=True)
class User:
    dislikes: tuple[str, ...]
    keywords: Mapping[str, str] | None = None
    """Without these, the user's topics are exactly newsd's kinds."""
    marks_useful: bool = True

    def topic_of(self, signal: Signal) -> Topic:
        ticker, title = next(iter(signal.item.touches), ""), signal.item.title.lower()
        if not self.keywords:
            return ticker, signal.signal_type
        found = (name for name, words in self.keywords.items() if re.search(words, title))
        return ticker, next(found, "other")


USERS = {
    "A": User(("lawsuits", "staff", "deals"), _TOPICS),
    "B": User(("legal", "management", "merger")),
    "C": User(("politics", "prices", "results"), _OTHER_TOPICS),
    "D": User(("earnings", "guidance", "policy_change")),
    "E": User(("people", "ai", "forecasts"), _YET_OTHER_TOPICS),
    "F": User(("product", "capital", "other", "macro_event", "guidance")),
}
"""The method was tuned on A, B and C in the megacap stream. Keep the rest out of any tuning."""


@dataclass(frozen=True)
class Alert:
    week: int
    signal: Signal
    wanted: bool
    recurring: bool

    @property
    def muted(self) -> bool:
        return bool(self.signal.feedback and self.signal.feedback.acted)


def replay(
    signals: Sequence[Signal], user: User, settings: FeedbackSettings, seed: int
) -> list[Alert]:
    """Alerts come through the day. Each evening the user reads them and the digest, and votes."""
    chance, start = random.Random(seed), signals[0].created_at
    alerts = [s for s in signals if s.urgency.is_alert and not s.repeat_of_told]
    seen: Counter[Topic] = Counter()
    forgiven: Topic | None = None
    delivered: list[Alert] = []
    with tempfile.TemporaryDirectory() as folder, Database(Path(folder) / "newsd.db") as database:
        for day, todays in groupby(alerts, lambda signal: (signal.created_at - start).days):
            week, first = day // 7 + 1, len(delivered)
            if week > WEEKS:
                break
            if week >= CHANGES_MIND_IN_WEEK and not forgiven:
                # From now on they want what had annoyed them most.
                disliked = (topic for topic in seen if topic[1] in user.dislikes)
                forgiven = max(disliked, key=seen.__getitem__, default=None)
            for signal in todays:
                topic = user.topic_of(signal)
                wanted = topic[1] not in user.dislikes or topic == forgiven
                consulted = database.read(consult, settings, signal)
                delivered.append(Alert(week, consulted, wanted, seen[topic] >= RECURS_AFTER))
                seen[topic] += 1
            _vote(database, delivered[first:], chance, user, start + timedelta(days=day + 1))
    return delivered


def _vote(
    database: Database, alerts: Sequence[Alert], chance: random.Random, user: User, now: datetime
) -> None:
    for alert in alerts:
        votes, misclicked = chance.random() < VOTES_ON, chance.random() < MISCLICKS
        if alert.muted and alert.wanted:
            database.write(vote, alert.signal, Verdict.MISSED, "", now)
        elif votes and not alert.muted:
            verdict = Verdict.USEFUL if alert.wanted != misclicked else Verdict.NOISE
            if user.marks_useful or verdict is Verdict.NOISE:
                database.write(vote, alert.signal, verdict, "", now)


def recurring_noise(alerts: Sequence[Alert], *, mutable: bool = True) -> list[Alert]:
    """In the last four weeks: what may be muted, or else the FLASH and hard-rule alerts."""
    late = (each for each in alerts if each.week in LAST_WEEKS and each.recurring)
    return [each for each in late if not each.wanted and bool(action_for(each.signal)) == mutable]


def _report(name: str, alerts: Sequence[Alert]) -> None:
    groups = (
        [each for each in alerts if each.week == 1],
        recurring_noise(alerts),
        recurring_noise(alerts, mutable=False),
        [each for each in alerts if each.week in LAST_WEEKS and not each.wanted],
        [each for each in alerts if each.wanted],
    )
    shares = (f"{sum(each.muted for each in group)} of {len(group)}" for group in groups)
    print(f"{name:16}" + "".join(f"{share:>16}" for share in shares), flush=True)


def compare(signals: Sequence[Signal], users: int) -> None:
    on, off = FeedbackSettings(), FeedbackSettings(enabled=False)
    trials = {"A, memory off": (USERS["A"], off)}
    for name, user in USERS.items():
        trials[name] = (user, on)
        trials[f"{name}, noise only"] = (replace(user, marks_useful=False), on)
    print(f"SIMULATED users, {users} to a row. Alerts muted (noise is of weeks 8-11):")
    headings = ("week 1", "recurring noise", "never mutable", "all noise", "wanted")
    print(f"{'':16}" + "".join(f"{heading:>16}" for heading in headings))
    lost: Counter[str] = Counter()
    for name, (user, settings) in trials.items():
        alerts = [alert for seed in range(users) for alert in replay(signals, user, settings, seed)]
        _report(name, alerts)
        muted = (alert for alert in alerts if alert.wanted and alert.muted)
        lost.update(f"{name}, week {each.week}: {each.signal.item.title}" for each in muted)
    print("\nEvery wanted alert that was muted, and for how many users:")
    for line, count in lost.items():
        print(f"{count:3} {line}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.feedback")
    parser.add_argument("--datasets", type=Path, default=DATASETS)
    parser.add_argument("--stream", choices=STREAMS, default="megacap")
    parser.add_argument("--users", type=int, default=5, help="They differ in when they slip.")
    arguments = parser.parse_args()
    folder, tickers = STREAMS[arguments.stream]
    compare(analysed(arguments.datasets / folder / "dev.jsonl.gz", tickers), arguments.users)


if __name__ == "__main__":
    main()
