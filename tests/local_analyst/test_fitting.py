import gzip
import json
import random
import re
from datetime import timedelta
from importlib.resources import files

import pytest

from benchmarks.analyst import HELD_OUT, top_precision
from fitting import corpus
from newsd.agents.local import models
from newsd.core.errors import InputError
from tests.local_analyst.asking import NOON, signal


def test_the_weights_are_small_plain_json():
    names = (models.WORDING_FILE, models.MOVE_FILE)
    packed = [files("newsd.agents.local").joinpath(name).read_bytes() for name in names]
    assert sum(map(len, packed)) < 5_000_000
    assert all(isinstance(json.loads(gzip.decompress(each)), dict) for each in packed)


def test_labels_hold_hashes_and_no_text():
    _, *rows = (corpus.DATA / "labels.tsv").read_text().splitlines()
    assert len(rows) > 3_000
    assert all(re.fullmatch(r"[0-9a-f]{16}\t[0-3]", row) for row in rows)


@pytest.mark.parametrize("cases", [HELD_OUT, corpus.DATA / "seen_cases.txt"])
def test_the_clear_cases_keep_their_figures(cases):
    alerted = {True: [], False: []}
    for example in corpus.invented(cases):
        found = signal(example.item.title, tickers=example.item.tickers)
        alerted[example.is_grave].append(found.urgency.is_alert)
    assert sum(alerted[True]) / len(alerted[True]) >= 0.90
    assert sum(alerted[False]) / len(alerted[False]) <= 0.04


def test_a_missing_data_set_is_named(tmp_path):
    with pytest.raises(InputError, match=r"dev\.jsonl\.gz is missing"):
        next(corpus.records(tmp_path, corpus.DEV))


def test_a_refit_learns_what_moved_the_stock_and_gives_the_same_weights_twice(tmp_path):
    pytest.importorskip("sklearn")
    from fitting.move import fit_move

    dice = random.Random(0)
    (tmp_path / "impact-sp500").mkdir()
    for name in corpus.TRAIN:
        with gzip.open(tmp_path / f"{name}.jsonl.gz", "wt") as file:
            for day in range(400):
                at, moves = NOON - timedelta(days=day), dice.random() < 0.3
                record = {
                    "ticker": "ZNTR",
                    "published_at": at.isoformat(),
                    "trading_day": str(at.date()),
                    "headline": "Zentara quokka" if moves else "Zentara wombat",
                    "market_open": False,
                    "reports_move": False,
                    "z": 4 if moves else 0.3,
                }
                print(json.dumps(record), file=file)
    model = fit_move(tmp_path)
    assert model["text"]["quokka"] > 0 > model["text"]["wombat"]
    assert model == fit_move(tmp_path)


def test_precision_counts_only_the_top():
    assert top_precision([(0.1, True), (0.9, True), (0.8, False), (0.2, True)], 0.5) == 0.5
