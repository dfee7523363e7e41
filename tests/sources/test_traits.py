"""What a kind declares about its items takes effect, in a plug-in as in a built-in kind."""

import json
import subprocess
import sys

import pytest

from newsd.core import source_kinds
from newsd.core.source_kinds import Origin, Traits, traits_of
from newsd.orchestrator.plan import required_lanes
from newsd.reading.reader import read_item
from newsd.reading.summaries import is_first_hand
from newsd.sources.catalogue import BUILT_IN
from newsd.sources.records import read_records
from newsd.stories.report import Authority, Report, stands_alone
from tests.fakes.records import an_item

PLUGIN = """
from newsd.core.entry import Entry
from newsd.core.item import Facts
from newsd.core.source_kinds import Origin
from newsd.sources.kind import Kind

def poll(poll):
    return poll.read_all(lambda response: [Entry(title=response.body.decode())])

plain = Kind(name="plain", poll=poll)
forum = Kind(name="forum", poll=poll, origin=Origin.SOCIAL)
misnamed = Kind(name="chat", poll=poll, origin=Origin.SOCIAL)
alias = Kind(name="notes", poll=poll)
ministry = Kind(name="ministry", poll=poll, origin=Origin.AGENCY, pins=("macromind",))
registry = Kind(name="registry", poll=poll, facts_in_text=lambda text: Facts(form=text.split()[0]))
"""
GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


def forget_plugins():
    traits_of.cache_clear()
    source_kinds._plugins.cache_clear()
    sys.modules.pop("newsd_traits", None)


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    (tmp_path / "newsd_traits.py").write_text(PLUGIN)
    info = tmp_path / "newsd_traits-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: newsd-traits\nVersion: 1.0\n")
    names = ("plain", "forum", "ministry", "registry", "broken", "misnamed", "alias")
    points = "".join(f"{name} = newsd_traits:{name}\n" for name in names)
    (info / "entry_points.txt").write_text(f"[newsd.sources]\n{points}")
    monkeypatch.syspath_prepend(tmp_path)
    forget_plugins()
    yield
    forget_plugins()


@pytest.mark.parametrize(
    ("kind", "authority", "first_hand", "alone"),
    [
        ("rss", Authority.PRESS, False, False),
        ("yahoo", Authority.PRESS, False, False),
        ("halts", Authority.PRESS, False, False),
        ("press_release", Authority.COMPANY, True, False),
        ("sec", Authority.OFFICIAL, True, False),
        ("official", Authority.OFFICIAL, True, False),
        ("econ_calendar", Authority.OFFICIAL, False, False),
        ("reddit", Authority.PRESS, False, True),
        ("stocktwits", Authority.PRESS, False, True),
        ("youtube", Authority.PRESS, False, True),
        ("plain", Authority.PRESS, False, False),
        ("ministry", Authority.OFFICIAL, True, False),
        ("forum", Authority.PRESS, False, True),
    ],
)
def test_origin_decides_how_an_item_is_read_and_grouped(kind, authority, first_hand, alone):
    item = an_item(source_kind=kind)
    assert Report(item, read_item(item, {})[0]).authority is authority
    assert (is_first_hand(item), stands_alone(item)) == (first_hand, alone)


@pytest.mark.parametrize(("kind", "social"), [("plain", False), ("forum", True)])
def test_a_social_plugin_wakes_sentimentpulse_and_cannot_alert(newsd, server, kind, social):
    newsd.configure(sources=[{"name": "mine", "kind": kind, "url": server.serve("/a", GRAVE)}])
    newsd.run_once()

    [signal] = newsd.signals()
    assert ("sentimentpulse" in [lane["agent_id"] for lane in signal["agents_breakdown"]]) == social
    assert (signal["urgency"] in ("ALERT", "FLASH")) != social


def test_traits_under_another_name_are_refused_and_not_ignored(newsd, server):
    source = {"name": "mine", "url": server.serve("/a", GRAVE)}
    newsd.configure(sources=[{**source, "kind": "misnamed"}])
    assert "must name its Kind 'misnamed'" in " ".join(newsd.run_once(status=2).err.split())

    newsd.configure(sources=[{**source, "kind": "alias"}])
    newsd.run_once()
    assert [item["source_kind"] for item in newsd.items()] == ["notes"]


def test_a_plugins_pins_cannot_be_skipped():
    enabled = ("signalscope", "macromind", "policyradar")
    assert required_lanes("ministry", enabled) == ("macromind", "policyradar")
    assert required_lanes("plain", enabled) == ("policyradar",)


def test_a_plugin_finds_the_facts_in_a_record_of_its_kind():
    [record] = read_records(json.dumps({"title": "8-K filed", "source_kind": "registry"}).encode())
    assert record.entry.facts.form == "8-K"


@pytest.mark.parametrize("kind", ["broken", "carrier pigeon"])
def test_a_record_may_name_a_kind_that_cannot_be_loaded(newsd, kind):
    [line] = newsd.analyze({"title": GRAVE, "source_kind": kind})
    assert line["signal"]["item"]["source_kind"] == kind
    assert traits_of(kind) == Traits(origin=Origin.PRESS, pins=())


def test_each_built_in_kind_is_listed_under_its_own_name():
    assert [kind.name for kind in BUILT_IN.values()] == list(BUILT_IN)


def test_reading_the_config_imports_no_source():
    script = (
        "import sys; from newsd.config.load import parse_settings;"
        "parse_settings('orchestrator.source_kinds = [\"sec\"]', {});"
        "print([name for name in sys.modules if name.startswith('newsd.sources')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
