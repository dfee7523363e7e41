"""Trains a network with one hidden layer on sparse features, and writes it in whole numbers."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer

from newsd.reading.network import BIAS, Heads, input_scale

Floats = NDArray[np.float32]
Targets = Mapping[str, tuple[object, float]]
"""By head, the right answer and how much it counts. A head that is left out has no label."""

_BATCH = 256
_INPUT_RATE, _OUTPUT_RATE = 0.02, 0.03
_UNIT_DROPOUT = 0.25
_A_SINGLE_WORD = 4
"""How many times its uses count against those of a phrase, when features are chosen."""
_INPUT_STEP, _OUTPUT_STEP = 1 / 96, 1 / 1024


class Table(NamedTuple):
    heads: Heads
    features: list[str]
    """The first is the bias, which every example has."""
    rows: csr_matrix
    answers: NDArray[np.int_]
    weights: Floats
    """Like `answers`, a column for each head."""

    @classmethod
    def of(cls, heads: Heads, rows: Iterable[Iterable[str]], targets: Sequence[Targets]) -> "Table":
        counter = CountVectorizer(analyzer=sorted, min_df=3, dtype=np.float32)
        matrix = counter.fit_transform(rows)
        matrix = hstack((np.ones((len(targets), 1), np.float32), matrix), format="csr")
        given = [[each.get(head, (heads[head][0], 0)) for head in heads] for each in targets]
        values = list(heads.values())
        return cls(
            heads,
            [BIAS, *counter.get_feature_names_out()],
            _scaled(matrix),
            np.array(
                [[values[n].index(value) for n, (value, _) in enumerate(row)] for row in given]
            ),
            np.array([[weight for _, weight in row] for row in given], np.float32),
        )

    def commonest(self, most: int) -> "Table":
        """With only the features that most examples have, so that none is cut after training."""
        uses = np.bincount(self.rows.indices, minlength=len(self.features))
        uses *= np.array([1 if " " in name else _A_SINGLE_WORD for name in self.features])
        kept = np.sort(np.argsort(-uses, kind="stable")[:most])
        rows = _scaled(self.rows[:, kept].sign())
        return self._replace(features=[self.features[index] for index in kept], rows=rows)

    def part(self, chosen: NDArray[Any]) -> "Table":
        return self._replace(
            rows=self.rows[chosen], answers=self.answers[chosen], weights=self.weights[chosen]
        )

    @property
    def spans(self) -> list[slice]:
        """Each head's outputs."""
        return list(starmap(slice, pairwise((0, *accumulate(map(len, self.heads.values()))))))


def _scaled(matrix: csr_matrix) -> csr_matrix:
    counts = np.diff(matrix.indptr)
    matrix.data *= np.repeat(np.array(list(map(input_scale, counts)), np.float32), counts)
    return matrix


@dataclass
class Weights:
    input: Floats
    output: Floats
    bias: Floats


def train(table: Table, units: int, epochs: int, dropout: float, pace: float = 1) -> Weights:
    """Adagrad on the cross-entropy of every head, averaged over the last half of the epochs.

    `pace` multiplies the learning rates.
    """
    random, outputs = np.random.default_rng(0), table.spans[-1].stop
    net = Weights(
        np.zeros((len(table.features), units), np.float32),
        random.normal(0, 0.3, (units, outputs)).astype(np.float32),
        np.zeros(outputs, np.float32),
    )
    net.input[0] = 0.3
    squares = Weights(*map(np.ones_like, vars(net).values()))
    mean = Weights(*map(np.zeros_like, vars(net).values()))
    averaged = epochs // 2
    for epoch in range(epochs):
        order = random.permutation(len(table.answers))
        for start in range(0, len(order), _BATCH):
            batch = table.part(order[start : start + _BATCH])
            _step(net, squares, batch, dropout, pace, random)
        if epoch >= epochs - averaged:
            for total, part in zip(vars(mean).values(), vars(net).values(), strict=True):
                total += part / averaged
    return mean


def _step(
    net: Weights,
    squares: Weights,
    batch: Table,
    dropout: float,
    pace: float,
    random: np.random.Generator,
) -> None:
    rows = batch.rows
    used, columns = np.unique(rows.indices, return_inverse=True)
    kept = (random.random(rows.nnz) >= dropout) / (1 - dropout)
    values = (rows.data * np.where(rows.indices == 0, 1, kept)).astype(np.float32)
    inputs = csr_matrix((values, columns, rows.indptr), shape=(rows.shape[0], len(used)))
    before = inputs @ net.input[used]
    gate = (before > 0) * (random.random(before.shape) >= _UNIT_DROPOUT) / (1 - _UNIT_DROPOUT)
    hidden = (before * gate).astype(np.float32)
    error = hidden @ net.output + net.bias
    for head, span in enumerate(batch.spans):
        chances = softmax(error[:, span], axis=1)
        chances[np.arange(len(chances)), batch.answers[:, head]] -= 1
        error[:, span] = chances * batch.weights[:, head, None]
    back = ((error @ net.output.T) * gate).astype(np.float32)
    updates: Sequence[tuple[Floats, Floats, Any, Floats, float]] = (
        (net.input, squares.input, used, inputs.T @ back, _INPUT_RATE),
        (net.output, squares.output, slice(None), hidden.T @ error, _OUTPUT_RATE),
        (net.bias, squares.bias, slice(None), error.sum(axis=0), _OUTPUT_RATE),
    )
    for part, square, where, gradient, rate in updates:
        total = square[where] + gradient * gradient
        square[where] = total
        part[where] -= pace * rate * gradient / np.sqrt(total)


def exported(net: Weights, features: Sequence[str], most: int) -> dict[str, Any]:
    """The `most` features that weigh most, as `newsd.reading.network.Network` reads them."""
    kept = np.sort(np.argsort(-np.linalg.norm(net.input, axis=1), kind="stable")[:most])
    inputs = np.clip(np.rint(net.input[kept] / _INPUT_STEP), -127, 127).astype(np.int8)
    return {
        "features": [features[index] for index in kept],
        "input": base64.b64encode(inputs.tobytes()).decode(),
        "output": np.rint(net.output / _OUTPUT_STEP).astype(int).tolist(),
        "bias": [round(each, 4) for each in net.bias.tolist()],
        "unit": _INPUT_STEP * _OUTPUT_STEP,
    }
