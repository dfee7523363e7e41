"""Fits how grave a headline sounds, and what type of event it reports."""

from pathlib import Path
from typing import Any

import numpy as np

from fitting import corpus
from fitting.linear import Design, regress
from newsd.agents.local.reading import read
from newsd.core.urgency import ALERT_FROM

_INVENTED_WEIGHT = 4.0
"""Invented headlines are clear cases; many real ones sit on the line between two grades."""
_ORDINARY_WEIGHT = 0.12
_ORDINARY_ONE_IN = 16
_C = 0.3


def fit_wording(datasets: Path) -> dict[str, Any]:
    weighted = weighted_examples(datasets)
    examples = [example for example, _ in weighted]
    features = [read(e.item.title, e.item, e.names).wording_features() for e in examples]
    weight = np.array([weight for _, weight in weighted])
    design = Design(features, _scale, min_rows=2)
    gravity = regress(design.matrix, [example.is_grave for example in examples], weight, _C)

    typed = [row for row, example in enumerate(examples) if example.type and example.is_grave]
    kinds = [str(examples[row].type) for row in typed]
    types = {
        kind: regress(design.matrix[typed], [k == kind for k in kinds], weight[typed], _C)
        for kind in sorted(set(kinds))
    }
    return {
        "gravity": design.weights(gravity, smallest=0.005),
        "types": {kind: design.weights(model, smallest=0.03) for kind, model in types.items()},
    }


def weighted_examples(datasets: Path) -> list[tuple[corpus.Example, float]]:
    files = sorted(corpus.DATA.glob("invented_*.txt"))
    real = corpus.real(datasets, unlabelled_one_in=_ORDINARY_ONE_IN)
    return [
        *((example, 1.0) for example in real.labelled),
        *((example, _INVENTED_WEIGHT) for file in files for example in corpus.invented(file)),
        *((example, _ORDINARY_WEIGHT) for example in real.unlabelled if _is_ordinary(example)),
    ]


def _is_ordinary(example: corpus.Example) -> bool:
    """The labelled headlines were picked for sounding grave; these show what most news is like."""
    top = read(example.item.title, example.item, example.names).top
    return top is None or top.impact < ALERT_FROM


def _scale(feature: str) -> float:
    """Classes carry over to new wording, so they are trusted more than words and pairs."""
    if feature.startswith("frame:"):
        return 1.0
    if feature.isupper():
        return 0.4 if "&" in feature else 1.0
    return 0.4 if " " in feature else 0.7
