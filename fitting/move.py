"""Fits the chance that a stock moves by two standard deviations on the day of a headline.

A linear model reads the headline. Boosted trees then weigh that reading with the hour and with the
coverage so far. They learn from readings made by a model that never saw the quarter in question,
since that is the kind they will be given.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from fitting import corpus
from fitting.linear import Design, Floats, regress
from newsd.agents.local.coverage import CoverageTracker, Note, circumstances
from newsd.agents.local.models import BIAS, UNITS
from newsd.agents.local.reading import read

_FOLDS = 3
_C = 0.05
_UNCLEAN_WEIGHT = 0.3
"""A headline from trading hours may follow the move that it is labelled with."""
_YEARLY_DECAY = 0.85


@dataclass
class Rows:
    """The training records, without their text."""

    notes: list[Note] = field(default_factory=list)
    times: list[datetime] = field(default_factory=list)
    ticker_days: list[tuple[str, str]] = field(default_factory=list)
    clean: list[bool] = field(default_factory=list)
    moved: list[bool] = field(default_factory=list)

    def read_all(self, datasets: Path) -> Iterator[set[str]]:
        """Fill the columns, and yield each record's text features."""
        for name in corpus.TRAIN:
            for record in corpus.priced(datasets, name):
                item = record.item
                reading = read(item.title, item, {})
                self.notes.append(Note.of(reading, item.published_at, heat=0))
                self.times.append(item.published_at)
                self.ticker_days.append(record.ticker_day)
                self.clean.append(record.is_clean)
                self.moved.append(record.moved)
                yield reading.move_features(item.tickers)

    def weights(self) -> Floats:
        """A busy day's headlines share one label, so each counts for less. So do old ones."""
        per_day = Counter(self.ticker_days)
        crowding = np.array([per_day[day] for day in self.ticker_days])
        years = np.array([at.year for at in self.times])
        recency = _YEARLY_DECAY ** (years.max() - years)
        weights: Floats = np.where(self.clean, 1, _UNCLEAN_WEIGHT) * recency / np.sqrt(crowding)
        return weights


def fit_move(datasets: Path) -> dict[str, Any]:
    rows = Rows()
    design = Design(rows.read_all(datasets), _scale, min_rows=15)
    return fit_rows(rows, design)


def fit_rows(rows: Rows, design: Design) -> dict[str, Any]:
    moved, weight = np.array(rows.moved), rows.weights()
    fold = np.array([(at.year * 4 + (at.month - 1) // 3) % _FOLDS for at in rows.times])
    heat = np.zeros(len(moved))
    for held in (fold == number for number in range(_FOLDS)):
        model = regress(design.matrix[~held], moved[~held], weight[~held], _C)
        heat[held] = model.predict_proba(design.matrix[held])[:, 1]
    trees = HistGradientBoostingClassifier(
        max_iter=90,
        learning_rate=0.08,
        max_depth=5,
        max_leaf_nodes=20,
        min_samples_leaf=300,
        early_stopping=False,
        random_state=0,
    ).fit(_circumstances(rows, heat), moved, sample_weight=weight)
    return {
        "text": design.weights(regress(design.matrix, moved, weight, _C), smallest=0.004),
        BIAS: round(float(trees._baseline_prediction.item()) * UNITS),
        "trees": [_nested(tree.nodes, 0) for (tree,) in trees._predictors],
    }


def _circumstances(rows: Rows, heat: Floats) -> Floats:
    tracker = CoverageTracker()
    table = []
    for note, at, (ticker, _), own in zip(
        rows.notes, rows.times, rows.ticker_days, heat.tolist(), strict=True
    ):
        note = note._replace(heat=own)
        table.append(circumstances(note, tracker.add(ticker, note, at), at))
    return np.array(table, dtype=np.float64)


def _nested(nodes: Any, index: int) -> Any:
    """A leaf is its value; a branch is [feature, threshold, at or below, above]."""
    node = nodes[index]
    if node["is_leaf"]:
        return round(float(node["value"]) * UNITS)
    branches = (_nested(nodes, int(node[side])) for side in ("left", "right"))
    return [int(node["feature_idx"]), round(float(node["num_threshold"]), 5), *branches]


def _scale(feature: str) -> float:
    return 0.6 if " " in feature or feature.startswith("ticker:") else 1.0
