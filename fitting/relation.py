"""Fits how one report stands to another: the same event, a reversal, a mere repeat."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from fitting import labels
from fitting.corpus import DATA, INVENTED_AT, TRAIN, make_item
from fitting.labels import STAND_IN_NAME, STAND_IN_TICKER, Example
from fitting.network import Table, Targets, exported, train
from newsd.core.reading import EventKind, Frame, Stage
from newsd.reading.companies import Company, Size, names_of
from newsd.reading.headline import read_text
from newsd.stories.matching import may_be_related
from newsd.stories.relation import HEADS, relation_features, share_a_name
from newsd.stories.report import Report

_MOST_FEATURES, _UNITS, _EPOCHS, _DROPOUT = 15_000, 32, 16, 0.2
_EARLIER_EVENTS, _REPORTS_OF_AN_EVENT = 4, 3
_REAL_WEIGHTS = {"same_event": 0.25, "reverses": 0.08}
"""Real pairs are many and much alike, and hardly any is a reversal."""
# How long after the first report an invented one is taken to come.
_HOURS = (0, 0, 0, 4, 4, 12, 30, 150, 500)


class Pair(NamedTuple):
    new: Report
    old: Report
    targets: Targets


def fit_relation(datasets: Path) -> dict[str, Any]:
    pairs = [*real_pairs(datasets), *invented_pairs(DATA / "pairs.txt")]
    rows = (relation_features(pair.new, pair.old) for pair in pairs)
    table = Table.of(HEADS, rows, [pair.targets for pair in pairs])
    return exported(train(table, _UNITS, _EPOCHS, _DROPOUT), table.features, _MOST_FEATURES)


def real_pairs(datasets: Path) -> Iterator[Pair]:
    for file in sorted(DATA.glob("*_train.txt")):
        feeds: defaultdict[Company | None, list[Example]] = defaultdict(list)
        for example in labels.real(datasets, file.name, TRAIN):
            if example.event and example.label.frame is Frame.FACT:
                feeds[example.company].append(example)
        for feed in feeds.values():
            yield from _pairs_in(sorted(feed, key=lambda example: example.at))


def _pairs_in(feed: Sequence[Example]) -> Iterator[Pair]:
    """Each report of an event, against the first reports of the company's last few events."""
    events: dict[str | None, list[tuple[Example, Report]]] = {}
    for example in feed:
        new = _report(example.title, example.company, example.at)
        for reports in list(events.values())[-_EARLIER_EVENTS:]:
            for earlier, old in reports:
                if may_be_related(new, old) and (known := _known(example, earlier, new, old)):
                    yield Pair(
                        new, old, {head: (yes, _REAL_WEIGHTS[head]) for head, yes in known.items()}
                    )
        own = events.setdefault(example.event, [])
        own += [(example, new)][: _REPORTS_OF_AN_EVENT - len(own)]


def _known(example: Example, earlier: Example, new: Report, old: Report) -> dict[str, bool]:
    """The labels make each turn a new event, where newsd makes it part of the story."""
    stage, earlier_stage = example.label.stage, earlier.label.stage
    if example.event == earlier.event:
        is_level = (stage is Stage.UNDONE) == (earlier_stage is Stage.UNDONE)
        return {"same_event": True} | ({"reverses": False} if is_level else {})
    if not (example.label.kind is earlier.label.kind and share_a_name(new, old)):
        return {"same_event": False}
    if example.label.kind is EventKind.DEAL and earlier_stage is not Stage.UNDONE:
        return {"same_event": True, "reverses": stage is Stage.UNDONE}
    return {"same_event": False} if stage is earlier_stage else {}


def invented_pairs(path: Path) -> Iterator[Pair]:
    """Each later headline against the first report, and against one of its rewordings."""
    choose = random.Random(0).choice
    acme = Company(STAND_IN_TICKER, names_of(STAND_IN_TICKER, STAND_IN_NAME), Size.LARGE)
    for story in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        first, *later = story.strip().splitlines()
        company, later = acme if "@" in first else None, [x for x in later if x[0] in "=+!/"]
        firsts = [first, *(line[2:] for line in later if line[0] == "=")]
        olds = [_report(title, company, INVENTED_AT) for title in firsts]
        for line in later:
            mark = line[0]
            new = _report(line[2:], company, INVENTED_AT + timedelta(hours=choose(_HOURS)))
            known = {"same_event": mark != "/"} | ({} if mark == "/" else {"reverses": mark == "!"})
            targets = {head: (yes, 1.0) for head, yes in known.items()}
            yield Pair(new, olds[0], targets | {"repeats": (mark == "=", 1.0)})
            # A rewording may leave details out, so against it another is not sure to be a repeat.
            if (old := choose(olds)) is not olds[0] and old.wording != new.wording:
                yield Pair(new, old, targets | {"repeats": (mark == "=", 0.4)})


def _report(title: str, company: Company | None, at: datetime) -> Report:
    title = title.replace("@", STAND_IN_NAME) if at.year == INVENTED_AT.year else title
    item = make_item(title, (company.ticker,) if company else (), at)
    return Report(item, read_text(title, company, at.year))
