"""Feeds as publishers really serve them, through the whole pipeline."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import FormatError
from newsd.sources.feed import parse_feed
from tests.fakes.feeds import rss
from tests.fakes.server import Answer

CASES = Path(__file__).parents[1] / "cases" / "feeds"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
CLOCK = "2026-06-09T22:00:00Z"
ENTITIES = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
ENTITY_BOMB = f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e0 "Nvidia ">{ENTITIES}]>' + rss(
    "<item><title>&e9;</title></item>"
)


@pytest.fixture(autouse=True)
def one_feed(newsd, server):
    newsd.configure(sources=[{"name": "feed", "kind": "rss", "url": server.url("/feed")}])


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_stores_exactly_its_items(newsd, server, name):
    case = EXPECTED[name]
    for file in case["files"]:
        server.serve("/feed", (CASES / file).read_bytes())
        newsd.run_once(clock=CLOCK, status=1 if case.get("error") else 0)

    items = newsd.items()
    assert sorted(item["title"] for item in items) == sorted(case["titles"])
    assert (
        case.get("published", {}).items() <= {i["title"]: i["published_at"] for i in items}.items()
    )
    assert all(item["published_at"] < "2026-06-10" for item in items)
    assert bool(newsd.status()["sources"][0]["last_error"]) == bool(case.get("error"))


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Answer(b" " * (11 << 20)), "too large"),
        (
            Answer(gzip.compress(b" " * (60 << 20), 1), headers={"Content-Encoding": "gzip"}),
            "too large",
        ),
        (Answer(ENTITY_BOMB), "entit"),
    ],
    ids=["huge", "compression bomb", "entity bomb"],
)
def test_a_bomb_is_refused_by_name(newsd, server, page, cause):
    server.serve("/feed", page)
    newsd.run_once(status=1)

    assert cause in newsd.status()["sources"][0]["last_error"]
    assert newsd.items() == []


@given(st.data())
def test_a_damaged_feed_gives_clean_titles_or_a_clear_error(data):
    whole = (CASES / "plain.2.xml").read_bytes()
    at = data.draw(st.integers(0, len(whole)))
    damaged = (
        whole[:at] + data.draw(st.binary(max_size=8)) + whole[at + data.draw(st.integers(0, 40)) :]
    )
    try:
        entries = [found.entry for found in parse_feed(damaged)]
    except FormatError as error:
        assert str(error)
    else:
        assert all(entry.title == " ".join(entry.title.split()) != "" for entry in entries)
