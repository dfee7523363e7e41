"""Fits how grave a headline sounds, and what type of event it reports."""

from pathlib import Path
from typing import Any

import numpy as np

from fitting import corpus
from fitting.linear import Design, regress
from newsd.agents.local.reading import read

_INVENTED_WEIGHT = 2.5
"""Invented headlines are clear cases; many real ones sit on the line between two grades."""
_C = 0.3


def fit_wording(datasets: Path) -> dict[str, Any]:
    files = sorted(corpus.DATA.glob("invented_*.txt"))
    examples = [*corpus.labelled(datasets), *(e for file in files for e in corpus.invented(file))]
    features = [read(e.item.title, e.item, e.names).wording_features() for e in examples]
    weight = np.array([_INVENTED_WEIGHT if example.type else 1.0 for example in examples])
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


def _scale(feature: str) -> float:
    """Classes carry over to new wording, so they are trusted more than words and pairs."""
    if feature.startswith("frame:"):
        return 1.0
    if feature.isupper():
        return 0.4 if "&" in feature else 1.0
    return 0.4 if " " in feature else 0.7
