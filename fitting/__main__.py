"""Refit the shipped weights: `python -m fitting`. The same inputs give the same bytes.

    pip install -e '.[fit]'
    python -m fitting --datasets ../shared/datasets    # about ten minutes

The table of companies is an input too, and any change to an input moves the figures on whole feeds
by a few points. So refit only after a change to the labels, the rules, a word class or newsd/text.
Then measure again, and update `LOCAL_ANALYST_VERSION` and tests/stories/known_failures.txt.

Real headlines come from the training parts of impact-sp500 and topic-tweets. Invented ones supply
what those lack: Yahoo's styles, small companies, rare disasters and Chinese. `--only questions`
needs no data set, and follows a change to data/questions/ or to newsd/research/news.
"""

import argparse
import gzip
import json
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from fitting.corpus import DATASETS
from fitting.market import fit_market
from fitting.move import fit_move
from fitting.questions import fit_questions
from fitting.reader import fit_reader
from fitting.relation import fit_relation
from newsd.agents.local import move_model
from newsd.core.errors import NewsdError
from newsd.reading import market, model
from newsd.research.news import intent
from newsd.stories import relation

# In this order, as the others are fitted on what the first reads.
_MODELS = {
    "reader": (fit_reader, Path(model.__file__).with_name(model.MODEL_FILE)),
    "market": (fit_market, Path(market.__file__).with_name(market.MODEL_FILE)),
    "relation": (fit_relation, Path(relation.__file__).with_name(relation.MODEL_FILE)),
    "move": (fit_move, Path(move_model.__file__).with_name(move_model.MOVE_FILE)),
    "questions": (fit_questions, Path(intent.__file__).with_name(intent.MODEL_FILE)),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fitting", description=__doc__)
    parser.add_argument("--datasets", type=Path, default=DATASETS)
    parser.add_argument("--only", choices=_MODELS, help="fit one model and keep the others")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else _MODELS:
        fit, path = _MODELS[name]
        with threadpool_limits(1):  # threads would add up in a different order each time
            fitted = fit(arguments.datasets)
        text = json.dumps(fitted, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        size = path.write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{path.name}: {size / 1000:,.0f} kB")


if __name__ == "__main__":
    try:
        main()
    except NewsdError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
