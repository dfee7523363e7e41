"""What each release stored opens, whole, in this one. The files beside this never change."""

import gzip
import json

import pytest

from newsd.store.engine.schema import HEAD
from tests.releases.write import CLOCK, HERE

FORMATS = sorted(file.stem for file in HERE.glob("*.json"))


def only_what_was_there(now, then):
    """A later release may add fields."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: only_what_was_there(now[key], then[key]) for key in now.keys() & then.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(only_what_was_there, now, then))
    return now


def test_this_format_has_its_database():
    assert HEAD in FORMATS


@pytest.mark.parametrize("name", FORMATS)
def test_a_released_database_says_what_it_said_and_its_waiting_alert_goes(
    newsd_on_sqlite, server, name
):
    newsd = newsd_on_sqlite
    newsd.database.write_bytes(gzip.decompress((HERE / f"{name}.sqlite.gz").read_bytes()))
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])

    for command, then in json.loads((HERE / f"{name}.json").read_bytes()).items():
        now = newsd(*command.split(), "--json", clock=CLOCK).json()
        assert only_what_was_there(now, then) == then, command
    stories = newsd("stories", "--limit", 0, "--json").json()
    members = {item["id"]: story["id"] for story in stories for item in story["items"]}
    assert members == {item["id"]: item["story_id"] for item in newsd.items()}
    [vote] = newsd("feedback", "list", "--json").json()
    assert vote["story_id"] == members[vote["signal_id"].removeprefix("sig_")]
    answer = newsd("ask", "What was Quillon's revenue in fiscal 2025?", "--json", clock=CLOCK)
    assert answer.json()["value"] == 1_234_000_000

    newsd.run_once(clock=CLOCK)
    [post] = server.asked("/hook")
    assert "recalls" in post.json()["signal"]["item"]["title"]
