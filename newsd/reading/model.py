"""The fitted reader, which `python -m fitting` writes."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from newsd.core.reading import EventKind, Frame, Role, Stage
from newsd.reading.network import Heads, Network

MODEL_FILE = "reader.json.gz"
INVENTED = "(invented)"
"""Marks the invented training headlines, where events are far commoner than in real feeds.

Small companies' headlines are given it too, as all the training examples for them are invented.
"""
HEADS: Heads = {
    "role": list(Role),
    "frame": list(Frame),
    "kind": list(EventKind),
    "stage": list(Stage),
    "level": ["noise", "may", "must"],
}


class Prediction(NamedTuple):
    """For each part of a reading, the chance of each value."""

    role: dict[Role, float]
    frame: dict[Frame, float]
    kind: dict[EventKind, float]
    stage: dict[Stage, float]
    level: dict[str, float]


def predict(features: Iterable[str]) -> Prediction:
    return Prediction(*_network().predict(features))


@cache
def _network() -> Network:
    return Network("newsd.reading", MODEL_FILE, HEADS)
