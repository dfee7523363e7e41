"""The fitted models, which `python -m fitting` writes as gzipped JSON."""

import gzip
import json
import math
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import repeat
from typing import Any

from newsd.agents.local.reading import ParsedText
from newsd.core.lanes import SignalType

WORDING_FILE = "wording.json.gz"
MOVE_FILE = "move.json.gz"
BIAS = "(bias)"
NO_HABIT = (0.0, 0.0)
UNITS = 1000
"""Weights are whole numbers of thousandths, so a sum is exact in any order."""


def gravity(reading: ParsedText) -> float:
    """The chance, from its wording alone, that this reports an event worth an alert."""
    return logistic(_sum(_load(WORDING_FILE)["gravity"], reading.wording_features()))


def likeliest_type(reading: ParsedText) -> SignalType:
    features = reading.wording_features()
    weights = _load(WORDING_FILE)["types"]
    return SignalType(max(weights, key=lambda name: _sum(weights[name], features)))


@lru_cache(maxsize=256)  # asked at intake and again at assessment
def heat(reading: ParsedText, tickers: tuple[str, ...]) -> float:
    """The chance, from the headline alone, of an unusually large price move that trading day."""
    return logistic(_sum(_load(MOVE_FILE)["text"], reading.move_features(tickers)))


def move_chance(circumstances: Sequence[float], ticker: str) -> float:
    """The same chance, given also the hour, the coverage so far and how this stock takes news."""
    model = _load(MOVE_FILE)
    features = (*circumstances, *model["habits"].get(ticker, NO_HABIT))
    total: int = model[BIAS]
    for node in model["trees"]:
        while type(node) is list:
            index, threshold, low, high = node
            node = low if features[index] <= threshold else high
        total += node
    return logistic(total / UNITS)


def logistic(log_odds: float) -> float:
    return 0.5 + math.tanh(log_odds / 2) / 2


def _sum(weights: dict[str, int], features: Iterable[str]) -> float:
    return (weights[BIAS] + sum(map(weights.get, features, repeat(0)))) / UNITS


@cache
def _load(file: str) -> dict[str, Any]:
    packed = files("newsd.agents.local").joinpath(file).read_bytes()
    model: dict[str, Any] = json.loads(gzip.decompress(packed))
    return model
