"""The headlines that the shipped weights are fitted and measured on."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from newsd.core.errors import InputError
from newsd.core.item import Item

DATA = Path(__file__).parent / "data"
DATASETS = Path(__file__).resolve().parents[2] / "shared" / "datasets"
TRAIN = ("impact-sp500/train-2017-2020", "impact-sp500/train-2021-2024")
DEV = "impact-sp500/dev"
UNUSUAL_SIGMAS = 2
INVENTED_AT = datetime(2026, 3, 10, 15, tzinfo=UTC)
_GRAVE_FROM = 2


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


class ClearCase(NamedTuple):
    item: Item
    is_grave: bool


def clear_cases(path: Path) -> Iterator[ClearCase]:
    """Lines of "TICKER | headline", under headings that open with a grade from 0 to 3."""
    grade = 0
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            grade = int(line[1])
        elif line and not line.startswith("#"):
            ticker, _, title = line.rpartition(" | ")
            item = make_item(title, (ticker,) if ticker else (), INVENTED_AT)
            yield ClearCase(item, grade >= _GRAVE_FROM)


def priced(datasets: Path, name: str) -> Iterator[Priced]:
    for record in records(datasets, name):
        at = datetime.fromisoformat(record["published_at"])
        yield Priced(
            item=make_item(record["headline"], (record["ticker"],), at),
            ticker_day=(record["ticker"], record["trading_day"]),
            is_clean=not (record["market_open"] or record["reports_move"]),
            sigmas=abs(record["z"]),
        )
