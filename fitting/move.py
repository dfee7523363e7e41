"""Fits the chance that a stock moves by two standard deviations on the day of a headline.

A linear model reads the headline. Boosted trees then weigh that reading with the hour and with the
coverage so far. They learn from readings made by a model that never saw the quarter in question,
since that is the kind they will be given. The trees learn the size of the move, which says more
than whether it crossed the line, and their output is then calibrated into a chance.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

from fitting import corpus
from fitting.labels import company_names
from fitting.linear import Design, Flags, Floats, regress
from newsd.agents.local.coverage import CoverageTracker, Note, circumstances
from newsd.agents.local.move_model import NO_HABIT, UNITS, move_features
from newsd.reading.companies import company_of
from newsd.reading.headline import read_text
from newsd.reading.network import BIAS

_FIRST_YEAR = 2020
"""Earlier years would count for almost nothing."""
_FOLDS = 3
_C = 0.05
_UNCLEAN_WEIGHT = 0.3
"""A headline from trading hours may follow the move that it is labelled with."""
_YEARLY_DECAY = 0.65
_HOT_FROM = 0.4
"""The heat from which a day counts as one with real news, most often results."""
_HABIT_PRIOR = 10.0
"""The weight of "no habit" against a stock's own record."""


@dataclass
class Rows:
    """The training records, without their text."""

    notes: list[Note] = field(default_factory=list)
    times: list[datetime] = field(default_factory=list)
    ticker_days: list[tuple[str, str]] = field(default_factory=list)
    clean: list[bool] = field(default_factory=list)
    sigmas: list[float] = field(default_factory=list)

    def read_all(self, datasets: Path, names: Mapping[str, str]) -> Iterator[list[str]]:
        """Fill the columns, and yield each record's text features."""
        for name in corpus.TRAIN:
            for record in corpus.priced(datasets, name):
                item = record.item
                if item.published_at.year < _FIRST_YEAR:
                    continue
                company = company_of(item.tickers[0], names.get(item.tickers[0]))
                read = read_text(item.title, company, item.published_at.year)
                self.notes.append(Note.of(read.reading, item.published_at, heat=0))
                self.times.append(item.published_at)
                self.ticker_days.append(record.ticker_day)
                self.clean.append(record.is_clean)
                self.sigmas.append(record.sigmas)
                yield move_features(read)

    def weights(self) -> Floats:
        """A busy day's headlines share one label, so each counts for less. So do old ones."""
        per_day = Counter(self.ticker_days)
        crowding = np.array([per_day[day] for day in self.ticker_days])
        years = np.array([at.year for at in self.times])
        recency = _YEARLY_DECAY ** (years.max() - years)
        weights: Floats = np.where(self.clean, 1, _UNCLEAN_WEIGHT) * recency / crowding**0.7
        return weights


def fit_move(datasets: Path) -> dict[str, Any]:
    rows = Rows()
    design = Design(rows.read_all(datasets, company_names(datasets)), _scale, min_rows=30)
    sigmas, weight = np.array(rows.sigmas), rows.weights()
    moved, size = sigmas >= corpus.UNUSUAL_SIGMAS, expit(2 * (sigmas - corpus.UNUSUAL_SIGMAS))
    tickers = np.array([ticker for ticker, _ in rows.ticker_days])
    fold = np.array([(at.year * 4 + (at.month - 1) // 3) % _FOLDS for at in rows.times])
    folds = [fold == number for number in range(_FOLDS)]

    heat = np.zeros(len(moved))
    for held in folds:
        model = regress(design.matrix[~held], moved[~held], weight[~held], _C)
        heat[held] = model.predict_proba(design.matrix[held])[:, 1]
    table, hot = _circumstances(rows, heat)
    habit = np.zeros((len(moved), len(NO_HABIT)))
    for held in folds:
        known = _habits(tickers, hot, size, weight * ~held)
        habit[held] = [known[ticker] for ticker in tickers[held]]
    return {
        "text": design.weights(regress(design.matrix, moved, weight, _C), smallest=0.004),
        "habits": _habits(tickers, hot, size, weight),
        **_calibrated_trees(np.hstack((table, habit)), size, moved, weight),
    }


def _circumstances(rows: Rows, heat: Floats) -> tuple[Floats, Flags]:
    """Each record's circumstances, and whether its day had been hot so far."""
    tracker = CoverageTracker()
    table, hot = [], []
    for note, at, (ticker, _), own in zip(
        rows.notes, rows.times, rows.ticker_days, heat.tolist(), strict=True
    ):
        note = note._replace(heat=own)
        coverage = tracker.add(ticker, note, at)
        table.append(circumstances(note, coverage, at))
        hot.append(max(own, coverage.heat) >= _HOT_FROM)
    return np.array(table, dtype=np.float64), np.array(hot)


def _habits(
    tickers: NDArray[np.str_], hot: Flags, size: Floats, weight: Floats
) -> dict[str, list[float]]:
    """How much more than others each stock moves, on hot days and on quiet ones."""
    names, index = np.unique(tickers, return_inverse=True)
    columns = []
    for counted in (weight * hot, weight * ~hot):
        excess = counted * (size - np.average(size, weights=counted))
        columns.append(np.bincount(index, excess) / (np.bincount(index, counted) + _HABIT_PRIOR))
    return dict(zip(names.tolist(), np.column_stack(columns).round(3).tolist(), strict=True))


def _calibrated_trees(table: Floats, size: Floats, moved: Flags, weight: Floats) -> dict[str, Any]:
    """Trees whose leaves add up to the log-odds of an unusual move."""
    trees = HistGradientBoostingRegressor(
        max_iter=40,
        learning_rate=0.15,
        max_depth=5,
        min_samples_leaf=300,
        early_stopping=False,
        random_state=0,
    ).fit(table, size, sample_weight=weight)
    line = regress(trees.predict(table)[:, None], moved, weight, c=100)
    slope, intercept = line.coef_.item(), line.intercept_.item()
    return {
        BIAS: round((intercept + slope * trees._baseline_prediction.item()) * UNITS),
        "trees": [_nested(tree.nodes, 0, slope) for (tree,) in trees._predictors],
    }


def _nested(nodes: Any, index: int, slope: float) -> Any:
    """A leaf is its value; a branch is [feature, threshold, at or below, above]."""
    node = nodes[index]
    if node["is_leaf"]:
        return round(float(node["value"]) * slope * UNITS)
    branches = (_nested(nodes, int(node[side]), slope) for side in ("left", "right"))
    return [int(node["feature_idx"]), round(float(node["num_threshold"]), 5), *branches]


def _scale(feature: str) -> float:
    is_compound = " " in feature or "&" in feature or ">" in feature
    return 0.45 if is_compound or feature.startswith("ticker:") else 0.8
