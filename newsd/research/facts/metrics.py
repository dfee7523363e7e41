"""The figures that newsd knows by name. `metrics.toml` defines them."""

import re
import tomllib
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from importlib.resources import files

from pydantic import ConfigDict

from newsd.core.record import Record


class MetricKind(StrEnum):
    FLOW = "flow"
    """Earned or spent over a period, so periods add up."""
    BALANCE = "balance"
    PER_SHARE = "per_share"
    """Over a period, but not to be added or subtracted: the number of shares changes."""
    PERCENT = "percent"
    MULTIPLE = "multiple"


class Metric(Record):
    """A named figure and how to find it. The header of `metrics.toml` explains the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    en: str
    zh: str
    kind: MetricKind = MetricKind.FLOW
    concepts: tuple[str, ...] = ()
    sum: tuple[str, ...] = ()
    ratio: tuple[str, str] | None = None
    averaged: bool = False
    is_expense: bool = False
    said: str = ""
    hinted: str = ""
    becomes: dict[str, str] = {}  # noqa: RUF012 - pydantic copies it

    @property
    def is_rate(self) -> bool:
        return self.kind in (MetricKind.PERCENT, MetricKind.MULTIPLE)

    @property
    def is_at_a_date(self) -> bool:
        parts = [metrics()[name] for name in self.ratio or ()]
        is_ratio_of_balances = bool(parts) and all(part.is_at_a_date for part in parts)
        return self.kind is MetricKind.BALANCE or is_ratio_of_balances


@cache
def metrics() -> Mapping[str, Metric]:
    text = files("newsd.research.facts").joinpath("metrics.toml").read_text(encoding="utf-8")
    return {name: Metric.model_validate(entry) for name, entry in tomllib.loads(text).items()}


def words_of(concept: str) -> list[str]:
    """From `aapl:CommercialPaper` come "commercial" and "paper"."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", concept.rpartition(":")[2])
    return [part.lower() for part in parts]
