"""The headlines that the local analyst is fitted and measured on."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from newsd.core.errors import InputError
from newsd.core.item import Item
from newsd.core.lanes import SignalType

DATA = Path(__file__).parent / "data"
DATASETS = Path(__file__).resolve().parents[2] / "shared" / "datasets"
TRAIN = ("impact-sp500/train-2017-2020", "impact-sp500/train-2021-2024")
DEV = "impact-sp500/dev"
UNUSUAL_SIGMAS = 2
ALERT_GRADE = 2
"""Grades are 0 routine, 1 moderate, 2 major or one step away, 3 major at the company itself."""

_STAND_IN_TICKER, _STAND_IN_NAME = "ACME", "Acme"
_INVENTED_AT = datetime(2026, 3, 10, 15, tzinfo=UTC)
_HEADING = re.compile(r"\[([0-3]) (\w+)\]")


@dataclass(frozen=True, slots=True)
class Example:
    item: Item
    names: dict[str, str]
    grade: int
    type: SignalType | None = None

    @property
    def is_grave(self) -> bool:
        return self.grade >= ALERT_GRADE


class RealHeadlines(NamedTuple):
    labelled: list[Example]
    unlabelled: list[Example]
    """A fixed sample of the rest, graded 0."""


@dataclass(frozen=True, slots=True)
class Priced:
    """A real headline, and what its stock did."""

    item: Item
    ticker_day: tuple[str, str]
    is_clean: bool
    """Published outside trading hours and not a report of the move itself."""
    sigmas: float
    """The day's move against the market, either way, in the stock's standard deviations."""

    @property
    def moved(self) -> bool:
        return self.sigmas >= UNUSUAL_SIGMAS


def make_item(title: str, tickers: tuple[str, ...], at: datetime) -> Item:
    return Item(
        id="",
        title=title,
        source="corpus",
        source_kind="rss",
        published_at=at,
        first_seen_at=at,
        tickers=tickers,
        story_id="",
    )


def records(datasets: Path, name: str) -> Iterator[dict[str, Any]]:
    path = datasets / f"{name}.jsonl.gz"
    if not path.is_file():
        raise InputError(f"{path} is missing; give the data sets' folder with --datasets")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def priced(datasets: Path, name: str) -> Iterator[Priced]:
    for record in records(datasets, name):
        at = datetime.fromisoformat(record["published_at"])
        yield Priced(
            item=make_item(record["headline"], (record["ticker"],), at),
            ticker_day=(record["ticker"], record["trading_day"]),
            is_clean=not (record["market_open"] or record["reports_move"]),
            sigmas=abs(record["z"]),
        )


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def real(datasets: Path, unlabelled_one_in: int) -> RealHeadlines:
    """Training headlines with their model-made grades, which are kept here by hash alone."""
    lines = (DATA / "labels.tsv").read_text(encoding="utf-8").splitlines()
    grades = dict(line.split("\t") for line in lines if not line.startswith("#"))
    found, seen = RealHeadlines([], []), set()
    for name in (*TRAIN, "topic-tweets/train"):
        for record in records(datasets, name):
            text = record.get("headline") or record["text"]
            key = text_hash(text)
            if key not in seen and (key in grades or int(key, 16) % unlabelled_one_in == 0):
                seen.add(key)
                at = datetime.fromisoformat(record.get("published_at", "2022-07-15T12:00Z"))
                example = Example(make_item(text, (), at), {}, int(grades.get(key, 0)))
                (found.labelled if key in grades else found.unlabelled).append(example)
    return found


def invented(path: Path) -> Iterator[Example]:
    """Headlines under `[grade type]` headings. The company is "@", or "TICKER | " comes first."""
    grade, kind = 0, SignalType.ROUTINE_NEWS
    for line in path.read_text(encoding="utf-8").splitlines():
        if heading := _HEADING.fullmatch(line):
            grade, kind = int(heading[1]), SignalType(heading[2])
        elif line and not line.startswith("#"):
            ticker, _, title = line.rpartition(" | ")
            names = {_STAND_IN_TICKER: _STAND_IN_NAME} if "@" in title else {}
            tickers = (ticker,) if ticker else tuple(names)
            item = make_item(title.replace("@", _STAND_IN_NAME), tickers, _INVENTED_AT)
            yield Example(item, names, grade, kind)
