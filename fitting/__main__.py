"""Refit the local analyst: `python -m fitting`. The same inputs give the same bytes."""

import argparse
import gzip
import json
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from fitting.corpus import DATASETS
from fitting.move import fit_move
from fitting.wording import fit_wording
from newsd.agents.local import models
from newsd.core.errors import NewsdError

_MODELS = {"wording": (fit_wording, models.WORDING_FILE), "move": (fit_move, models.MOVE_FILE)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fitting", description=__doc__)
    parser.add_argument("--datasets", type=Path, default=DATASETS)
    parser.add_argument("--out", type=Path, default=Path(models.__file__).parent)
    parser.add_argument("--only", choices=_MODELS, help="fit one model and keep the other")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else _MODELS:
        fit, file = _MODELS[name]
        with threadpool_limits(1):  # threads would add up in a different order each time
            model = fit(arguments.datasets)
        text = json.dumps(model, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        arguments.out.mkdir(parents=True, exist_ok=True)
        size = (arguments.out / file).write_bytes(gzip.compress(text.encode(), mtime=0))
        print(f"{file}: {size / 1000:,.0f} kB")


if __name__ == "__main__":
    try:
        main()
    except NewsdError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
