"""Replays a capable model's recorded answers through the real pipeline, beside the local analyst.

python -m tests.real_model.replay [NAME...] [--ask FOLDER] [--take FOLDER] [--mistakes]

To record, `--ask` writes each lane's prompt and its unanswered questions, numbered and shuffled.
The model's answers go in FOLDER/LANE.answers, as lines of `NUMBER IMPACT CONFIDENCE TYPE`, and
`--take` adds them to recordings/, by hash alone. Repeat until nothing is unanswered: the first
round asks about each item alone, and later ones add the alerts that the earlier answers raised.

The recordings cover every third ticker of events-stream, and the invented feed. A separate instance
of the model answered each lane, and saw no label, no other lane and no code.
"""

import argparse
import hashlib
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import tomlkit

from benchmarks.feeds import analyse, company_names, interrupts, print_row, watch
from fitting import corpus
from newsd.agents.prompts import instructions_for, version_of
from newsd.core.errors import NewsdError
from newsd.core.lanes import LANES
from newsd.evaluation.feeds.feed import Feed, read_feed, shipped_feed
from newsd.evaluation.feeds.scoring import score_feed
from tests.fakes.model import Call, ScriptedModel, lane
from tests.fakes.server import Server

RECORDINGS = Path(__file__).with_name("recordings")
TICKERS = {
    "dev": "ALL AVGO DG DRI ECL FTV HCA MAA NFLX PG TGT WELL",
    "dev-2026": "CAT DIS HON MRK PFE",
}
"""Whose whole feeds were recorded: every third ticker of each set, in the alphabet's order."""
INVENTED = "invented"
_MAY_BE_LOWERED_FROM = 0.5
_COLUMNS = ("Feed", "Scored by", "Caught", "In time", "Worth it", "Repeats", "Noise", "Local only")


class Recording:
    """Lines of `KEY IMPACT CONFIDENCE TYPE`. A key covers the lane, its prompt and the item."""

    def __init__(self, name: str) -> None:
        self._path = RECORDINGS / f"{name}.txt"
        lines = self._path.read_text().splitlines() if self._path.is_file() else []
        self._answers = {key: rest for key, *rest in map(str.split, lines)}
        self.unanswered: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """By lane and key, what was asked."""

    @property
    def missing(self) -> int:
        return sum(map(len, self.unanswered.values()))

    def answer(self, call: Call) -> dict[str, Any] | None:
        if call.caller not in LANES:
            return None
        key = _key(call)
        alone = self._answers.get(key)
        told = call.evidence.get("already_told")
        # Being told of earlier alerts is taken not to raise a low score, so only the rest is asked.
        if told and alone and float(alone[0]) >= _MAY_BE_LOWERED_FROM:
            key = _key(call, *told)
        if key not in self._answers:
            self.unanswered[call.caller][key] = call.body["messages"][1]["content"]
        if not (answer := self._answers.get(key, alone)):
            return lane(0, 0)
        impact, confidence, kind = answer
        return lane(float(impact), float(confidence), signal_type=kind, reasoning="Recorded.")

    def add(self, answers: Mapping[str, Sequence[str]]) -> None:
        self._answers.update({key: list(answer) for key, answer in answers.items()})
        lines = (" ".join((key, *rest)) for key, rest in sorted(self._answers.items()))
        self._path.write_text("".join(f"{line}\n" for line in lines))


def _key(call: Call, *told: str) -> str:
    version = version_of(instructions_for(call.caller))
    asked = " ".join((version, call.item["published_at"], call.title, *told))
    return hashlib.sha256(asked.encode()).hexdigest()[:12]


def replay(feed: Feed, names: Mapping[str, str], recording: Recording) -> tuple[list[bool], int]:
    """Which items interrupt, and how many of those the local picker would not pay for."""
    with closing(Server()) as server, tempfile.TemporaryDirectory() as folder:
        model = ScriptedModel(server)
        model.script = recording.answer
        settings = {
            "database": "sqlite:///newsd.db",
            "watchlist": [],
            "llm": model.settings(max_in_flight=1),
            "orchestrator": {"picker": "local"},
            "network": {"allow_hosts": ["127.0.0.1"]},
        }
        config = Path(folder, "newsd.toml")
        config.write_text(tomlkit.dumps(settings))
        watch(feed, names, Path(folder, "newsd.db"))
        lines = analyse(feed.records, config, "--no-store")
    picks = (line["signal"]["orchestrator"] for line in lines if line["interrupts"])
    return [line["interrupts"] for line in lines], sum(pick["local_only"] for pick in picks)


def feed_named(name: str, datasets: Path) -> Feed:
    if name == INVENTED:
        return shipped_feed()
    rows = corpus.records(datasets, f"events-stream/{name}")
    chosen = (json.dumps(row) for row in rows if row["ticker"] in TICKERS[name].split())
    return read_feed("\n".join(chosen).encode())


def _ask(folder: Path, recordings: Mapping[str, Recording]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for lane_id in {lane_id for each in recordings.values() for lane_id in each.unanswered}:
        # In the order of their hashes, so that one item tells nothing of the next.
        asked = sorted(
            (key, name, " ".join(text.split()))
            for name, recording in recordings.items()
            for key, text in recording.unanswered[lane_id].items()
        )
        (folder / f"{lane_id}.prompt").write_text(instructions_for(lane_id))
        (folder / f"{lane_id}.keys").write_text(json.dumps([each[:2] for each in asked]))
        questions = (f"{number} {text}\n" for number, (_, _, text) in enumerate(asked))
        (folder / f"{lane_id}.questions").write_text("".join(questions))


def _take(folder: Path) -> None:
    taken: defaultdict[str, dict[str, Sequence[str]]] = defaultdict(dict)
    for path in folder.glob("*.answers"):
        keys = json.loads(path.with_suffix(".keys").read_text())
        for number, *answer in filter(None, map(str.split, path.read_text().splitlines())):
            key, name = keys[int(number)]
            taken[name][key] = answer[:3]
    for name, answers in taken.items():
        Recording(name).add(answers)


def _report(name: str, scorer: str, feed: Feed, told: list[bool], local_only: int) -> list[str]:
    score = score_feed(feed.items, told)
    rates = (rate.in_words for rate in (score.caught, score.in_time, score.worth_it))
    print_row(name, scorer, *rates, score.repeats, score.noise, local_only)
    return [f"{name} {scorer} {each.fault}: {each.headline}" for each in score.mistakes]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.real_model.replay")
    parser.add_argument("names", nargs="*", default=["dev", "dev-2026", INVENTED])
    parser.add_argument("--datasets", type=Path, default=corpus.DATASETS)
    parser.add_argument("--ask", type=Path, help="write the unanswered questions here")
    parser.add_argument("--take", type=Path, help="first add the answers in this folder")
    parser.add_argument("--mistakes", action="store_true", help="list each mistake's headline")
    arguments = parser.parse_args()
    if arguments.take:
        _take(arguments.take)
    names, mistakes = company_names(arguments.datasets), []
    recordings = {name: Recording(name) for name in arguments.names}
    print_row(*_COLUMNS)
    print_row("---", "---", *["--:"] * (len(_COLUMNS) - 2))
    for name, recording in recordings.items():
        feed = feed_named(name, arguments.datasets)
        local = interrupts(feed, names)
        mistakes += _report(name, "local analyst", feed, local, 0)
        mistakes += _report(name, "model", feed, *replay(feed, names, recording))
        if recording.missing:
            print_row(name, f"{recording.missing} answers are not recorded for today's prompts")
    if arguments.ask:
        _ask(arguments.ask, recordings)
    print(*mistakes if arguments.mistakes else (), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except NewsdError as error:
        sys.exit(str(error))
