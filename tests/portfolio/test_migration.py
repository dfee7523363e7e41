import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from tests.releases.write import HERE

SHARES = {"MSFT": 12, "INTC": 7, "7203.T": 100, "AMZN": None, "TSLA": None}
VIEWS = {
    "7203.T": {"kind": "holding", "ticker": "7203.T", "price": 2500, "text": "for the long run"},
    "AMZN": {"kind": "holding", "ticker": "AMZN", "amount": 2000},
    "cash": {"kind": "holding", "sector": "cash", "amount": 500, "currency": "USD"},
    "META": {"kind": "holding", "ticker": "META", "price": 300},  # its shares went with the watch
    "1": {"kind": "goal", "amount": 50000, "year": 2035, "name": "home"},
    "2": {"kind": "thesis", "ticker": "TSLA", "stance": "bearish", "text": "Margins shrink"},
}


@pytest.fixture
def newsd(newsd_on_sqlite):
    """A released database, with every kind of holding that a release could store."""
    newsd = newsd_on_sqlite
    newsd.database.write_bytes(gzip.decompress((HERE / "0005.sqlite.gz").read_bytes()))
    with closing(sqlite3.connect(newsd.database)) as file, file:
        file.executemany("INSERT INTO watchlist VALUES (?, NULL, '[]', '[]', ?)", SHARES.items())
        file.executemany(
            "INSERT INTO views (id, noted_at, body) VALUES (?, '2026-01-02 03:04:05.000000', ?)",
            [(view_id, json.dumps(body)) for view_id, body in VIEWS.items()],
        )
    return newsd


def test_every_holding_and_view_comes_through(newsd, held):
    shares = {"NVDA": 10, "MSFT": 12, "INTC": 7, "7203.T": 100, "AMZN": None, "cash": None}
    assert held() == {"default": shares}
    views = {view["id"]: view for view in newsd("views", "list", "--json").json()}
    assert views.keys() == {*shares, "1", "2"}
    for view_id in views.keys() & VIEWS.keys():
        assert VIEWS[view_id].items() <= views[view_id].items()
        assert views[view_id]["noted_at"] == "2026-01-02T03:04:05Z"


def test_the_file_that_was_imported_before_is_not_counted_twice(imports, held):
    said = imports("Symbol,Quantity\nMSFT,12\nINTC,5\n", "--account", "broker").out
    assert held()["broker"] == {"MSFT": 12, "INTC": 5} and "MSFT" not in held()["default"]
    assert "default also has INTC" in said


def test_a_forgotten_view_s_id_is_not_given_again_even_after_an_undo(newsd):
    def id_of_a_new_view():
        newsd("views", "add", "risk", "--stance", "moderate")
        [risk] = (
            each for each in newsd("views", "list", "--json").json() if each["kind"] == "risk"
        )
        return risk["id"]

    newsd("views", "delete", "2")
    assert id_of_a_new_view() == "3"
    newsd("undo")
    assert id_of_a_new_view() == "4"
