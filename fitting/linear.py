"""Logistic regression over named features, written out as the analyst reads it."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from newsd.agents.local.move_model import UNITS
from newsd.reading.network import BIAS

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class Design:
    """Which features each example has. A smaller `scale` holds a feature's weight nearer zero."""

    def __init__(
        self, rows: Iterable[Iterable[str]], scale: Callable[[str], float], min_rows: int
    ) -> None:
        counter = CountVectorizer(analyzer=sorted, min_df=min_rows, dtype=np.float64)
        present = counter.fit_transform(rows)
        self._names: list[str] = list(counter.get_feature_names_out())
        self._scales = np.array([scale(name) for name in self._names])
        self.matrix: csr_matrix = (present @ diags(self._scales)).tocsr()

    def weights(self, model: LogisticRegression, smallest: float) -> dict[str, int]:
        values = model.coef_[0] * self._scales
        kept = ((n, v) for n, v in zip(self._names, values, strict=True) if abs(v) >= smallest)
        return {name: round(value * UNITS) for name, value in (*kept, (BIAS, model.intercept_[0]))}


def regress(
    matrix: csr_matrix | Floats, truth: Sequence[bool] | Flags, weight: Floats, c: float
) -> LogisticRegression:
    return LogisticRegression(C=c, max_iter=400).fit(matrix, truth, sample_weight=weight)
