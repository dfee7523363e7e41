"""Fuzz one parser with atheris: python -m tests.fuzzing TARGET SECONDS [FOLDER OF MORE SEEDS]

Each distinct crash is saved under found/, where the tests replay it from then on.

It needs `pip install atheris`. The targets are in targets.py.
"""

import hashlib
import json
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["newsd", "aiohttp.cookiejar", "aiohttp._cookie_helpers"]):
    from tests.fuzzing.targets import TARGETS, survive

HERE = Path(__file__).parent
MAX_BYTES = 8000
ODD_VALUES = (None, True, -1, 1e308, 10**30, "", "9" * 30, "\ud800", [], {}, [None], {"": None})


def main(name, seconds, *more_seeds):
    seen = set()

    def attempt(data):
        try:
            survive(name, data)
        except Exception as error:
            ours = [
                f for f in traceback.extract_tb(error.__traceback__) if "venv" not in f.filename
            ]
            if (where := (type(error), ours[-1].filename, ours[-1].lineno)) not in seen:
                seen.add(where)
                path = HERE / "found" / f"{name}-{hashlib.sha256(data).hexdigest()[:8]}"
                path.write_bytes(data)
                print(f"CRASH {path.name}: {error!r:.100} at {where[1]}:{where[2]}", flush=True)

    with tempfile.TemporaryDirectory() as corpus:
        for folder in (HERE.parent / "cases", *map(Path, more_seeds)):
            for seed in folder.glob(TARGETS[name][1]):
                Path(corpus, seed.name).write_bytes(shortened(seed.read_bytes()))
        flags = [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-timeout=10", "-seed=1"]
        atheris.Setup([sys.argv[0], corpus, *flags], attempt, custom_mutator=mutate)
        atheris.Fuzz()


def shortened(data):
    """A JSON seed keeps its shape, with fewer members."""

    def prune(value):
        if isinstance(value, dict):
            members = list(value.items())
            return {k: prune(v) for k, v in (members if len(members) < 30 else members[:2])}
        return [prune(each) for each in value[:2]] if isinstance(value, list) else value

    try:
        return json.dumps(prune(json.loads(data))).encode()
    except ValueError:
        return data


def mutate(data, max_size, seed):
    """Flipped bytes seldom leave JSON valid, so half the time one value is swapped instead."""

    def swap(value, choice):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        key = keys[choice % len(keys)]
        deeper = isinstance(value[key], dict | list) and value[key] and choice % 11
        choice //= len(keys) + 1
        value[key] = swap(value[key], choice) if deeper else ODD_VALUES[choice % len(ODD_VALUES)]
        return value

    try:
        if seed % 2:
            return json.dumps(swap(json.loads(data), seed // 2)).encode()[:max_size]
    except (ValueError, TypeError, ZeroDivisionError, RecursionError):
        pass
    return atheris.Mutate(data, max_size)


if __name__ == "__main__":
    main(*sys.argv[1:])
