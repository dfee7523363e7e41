"""Runs a network with one hidden layer, as `fitting/network.py` writes it.

It runs without NumPy, which would cost the daemon 15 MB. Each row of weights is packed into one
integer, a field for each unit, so that adding rows adds all their units at once. Only the rows
in use are kept so.
"""

import base64
import gzip
import json
import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import islice, repeat
from operator import add, mul, truediv
from typing import Any

_ROWS_KEPT = 16_384
_FILTER_MASK = 2**19 - 1
BIAS = "(bias)"
_USUAL_FEATURES = 80
Heads = Mapping[str, Sequence[Any]]
"""Each question that a network answers, and its possible answers."""


def input_scale(count: int) -> float:
    """So that a short, plain headline weighs as much as a long one with many slight cues."""
    return math.sqrt(_USUAL_FEATURES / (count + _USUAL_FEATURES / 8))


class _Packing:
    """Rows of signed whole numbers as single integers. `code` is an `array` type for one field."""

    def __init__(self, width: int, code: str) -> None:
        self._code, self._bytes = code, width * array(code).itemsize
        self._half = 1 << (8 * array(code).itemsize - 1)
        self._halves = int.from_bytes(array(code.upper(), repeat(self._half, width)), "little")

    def pack(self, row: Iterable[int]) -> int:
        return (int.from_bytes(array(self._code, row), "little") ^ self._halves) - self._halves

    def unpack(self, total: int) -> Sequence[int]:
        fields = (total + self._halves) ^ self._halves
        return array(self._code, fields.to_bytes(self._bytes, "little"))


class Network:
    def __init__(self, package: str, file: str, heads: Heads) -> None:
        model = json.loads(gzip.decompress(files(package).joinpath(file).read_bytes()))
        width = len(model["output"])
        self._heads = heads
        self._hidden, self._logits = _Packing(width, "h"), _Packing(len(model["bias"]), "q")
        self._width, self._weights = width, array("b", base64.b64decode(model["input"]))
        # A dictionary of all the features and their packed rows would take far more memory.
        hashes = array("q", map(_hash, model["features"]))
        self._places = array("I", sorted(range(len(hashes)), key=hashes.__getitem__))
        self._hashes = array("q", map(hashes.__getitem__, self._places))
        # Most pairs of words are unknown. This spares their search, and their place in the cache.
        self._may_know = bytearray(_FILTER_MASK + 1)
        for feature in model["features"]:
            self._may_know[hash(feature) & _FILTER_MASK] = True
        self._row = lru_cache(_ROWS_KEPT)(self._packed_row)
        self._output = list(map(self._logits.pack, model["output"]))
        self._bias, self._unit = model["bias"], model["unit"]

    def predict(self, features: Iterable[str]) -> list[dict[Any, float]]:
        """For each head, the chance of each answer."""
        may_know = self._may_know
        likely = [feature for feature in features if may_know[hash(feature) & _FILTER_MASK]]
        rows = [self._row(BIAS), *filter(None, map(self._row, likely))]
        units = zip(self._hidden.unpack(sum(rows)), self._output, strict=True)
        sums = self._logits.unpack(sum([unit * row for unit, row in units if unit > 0]))
        scale = self._unit * input_scale(len(rows))
        odds = map(math.exp, map(add, map(mul, sums, repeat(scale)), self._bias))
        return [_chances(values, odds) for values in self._heads.values()]

    def _packed_row(self, feature: str) -> int:
        """Zero for a feature that it was not fitted on."""
        at = bisect_left(self._hashes, wanted := _hash(feature))
        if at == len(self._hashes) or self._hashes[at] != wanted:
            return 0
        start = self._places[at] * self._width
        return self._hidden.pack(self._weights[start : start + self._width])


def _hash(feature: str) -> int:
    """Hash its UTF-8 bytes, since the strings "摩" and "id" have the same hash in Python."""
    return hash(feature.encode(errors="surrogatepass"))


def _chances(values: Sequence[Any], odds: Iterator[float]) -> dict[Any, float]:
    own = list(islice(odds, len(values)))
    return dict(zip(values, map(truediv, own, repeat(sum(own))), strict=True))
