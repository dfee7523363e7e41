"""`newsd sources`, the default sources, and kinds from other packages."""

import re
import time
import tomllib
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.config.load import parse_settings
from newsd.config.settings import SourceSettings
from newsd.sources.catalogue import resolve_sources
from newsd.sources.opml import plan_import, read_opml
from tests.fakes.feeds import rss
from tests.fakes.server import Answer
from tests.harness import eventually

ROOT = Path(__file__).parents[2]
NEWS = "Nvidia opens an office in Lisbon"


def opml(*outlines):
    return f"<?xml version='1.0'?><opml version='2.0'><body>{''.join(outlines)}</body></opml>"


def outline(title, url):
    return f"<outline type='rss' text={quoteattr(title)} xmlUrl={quoteattr(url)}/>"


def importing(newsd, text, *flags, status=0):
    return newsd("sources", "import", "-", *flags, stdin=text.encode(), status=status)


def listed(newsd):
    return {source["name"]: source for source in newsd("sources", "list", "--json").json()}


def test_pause_and_resume_reach_the_running_daemon_and_outlast_it(newsd, server):
    newsd.configure(
        sources=[
            {"name": name, "kind": "rss", "url": server.serve(f"/{name}", rss()), "every_s": 0.25}
            for name in ("wire", "steady")
        ]
    )

    def wire_is_silent():
        """While the other source is polled three times."""
        wire, steady = len(server.asked("/wire")), len(server.asked("/steady"))
        eventually(lambda: len(server.asked("/steady")) >= steady + 3)
        return len(server.asked("/wire")) == wire

    daemon = newsd.start()
    eventually(lambda: server.asked("/wire"))
    newsd("sources", "pause", "wire")
    eventually(wire_is_silent)
    assert daemon.stop() == 0

    restarted_at = time.monotonic()
    newsd.start()
    assert wire_is_silent() and server.asked("/wire")[-1].at < restarted_at
    assert listed(newsd)["wire"]["paused"]

    server.serve("/wire", rss(NEWS))
    newsd("sources", "resume", "wire")
    assert eventually(newsd.items)[0]["title"] == NEWS


def test_a_social_source_starts_paused_and_brings_its_lane_when_resumed(newsd, server):
    url = server.serve("/twits", {"messages": []})
    newsd.configure(sources=[{"name": "twits", "kind": "stocktwits", "url": url}])
    newsd.run_once()
    assert not server.requests and "sentimentpulse" not in newsd.status()["lanes"]

    assert "twits" in newsd("sources", "resume", "twits", "twit", status=2).err
    assert listed(newsd)["twits"]["paused"]
    newsd("sources", "resume", "twits")
    newsd.run_once()
    assert server.requests and "sentimentpulse" in newsd.status()["lanes"]


def test_trying_a_source_stores_nothing(newsd, server):
    good = {"name": "good", "kind": "rss", "url": server.serve("/good", rss(NEWS)), "paused": True}
    bad = {"name": "bad", "kind": "rss", "url": server.serve("/bad", Answer(status=403))}
    newsd.configure(sources=[good, bad])

    assert "1 item" in newsd("sources", "test", "good").out
    [check] = newsd("sources", "test", "--json", status=1).json()["checks"]
    assert "403" in check["detail"]
    assert newsd.items() == [] and listed(newsd)["bad"]["last_error"] is None


def test_imported_feeds_are_polled_and_a_second_import_adds_none(newsd, server):
    url = server.serve("/feed", rss(NEWS)) + "?a=1&copy=2"
    export = opml(
        "<outline text='Folder'>",
        f"<OUTLINE title='Q&A: Café' xmlurl=' {url} '/>",
        outline("The same", url),
        outline("Local", "file:///feed.xml"),
        "</outline>",
    )
    assert "Would add q-a-café" in importing(newsd, export, "--dry-run").out
    assert listed(newsd) == {}

    result = importing(newsd, export, "--json").json()
    assert result["added"] == [{"name": "q-a-café", "kind": "rss"}]
    assert [each["title"] for each in result["skipped"]] == ["The same", "Local"]
    assert importing(newsd, export, "--json").json()["added"] == []
    newsd.run_once()
    assert server.requests[0].query == {"a": "1", "copy": "2"}
    assert newsd.items()[0]["source"] == "q-a-café"


def test_an_import_keeps_the_defaults_the_comments_and_the_files_mode(newsd):
    newsd.configure(sources=None)
    written = newsd.config.read_text() + "# my own note\n[alerts]\nmax_age_h = 5"
    newsd.config.write_text(written)
    newsd.config.chmod(0o640)
    defaults = list(listed(newsd))
    importing(newsd, opml(outline("CNBC", "feed://cnbc.example/rss")))
    importing(newsd, opml(outline("", "https://www.federalreserve.gov/feeds/speeches.xml")))

    assert list(listed(newsd)) == [*defaults, "cnbc-2", "www-federalreserve-gov"]
    assert listed(newsd)["www-federalreserve-gov"]["kind"] == "official"
    assert newsd.config.read_text().startswith(written)
    assert newsd.config.stat().st_mode & 0o777 == 0o640


def test_an_opml_file_cannot_read_the_environment(newsd):
    importing(newsd, opml(outline("${HOME}", "https://feeds.example/?k=${HOME}")))
    [source] = tomllib.loads(newsd.config.read_text())["sources"]
    assert "${" not in source["url"] + source["name"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rss(NEWS), "not OPML"),
        (opml(), "no feeds"),
        (opml(outline("a", "https://a.example"))[:-9], "cut short"),
        ('<!DOCTYPE opml [<!ENTITY a "&b;&b;">]>' + opml(), "entities"),
        (opml(*[outline("a", "https://a.example")] * 1001), "over 1,000 feeds"),
        (" " * 2_000_001, "limit of 2 MB"),
    ],
    ids=range(6),
)
def test_a_refused_file_changes_nothing(newsd, text, cause):
    before = newsd.config.read_bytes()
    assert cause in importing(newsd, text, status=2).err
    assert newsd.config.read_bytes() == before


@given(st.lists(st.tuples(st.text(max_size=9), st.text(max_size=9)), min_size=1, max_size=4))
def test_whatever_is_imported_is_a_valid_source_with_its_own_name(feeds):
    export = opml(*(outline(title, f"https://{rest}") for title, rest in feeds))
    plan = plan_import(read_opml(export.encode()), ["feed"], [])
    names = [SourceSettings.model_validate(table).name for table in plan.tables]
    assert len({"feed", *names}) + len(plan.skipped) == len(feeds) + 1


def test_the_defaults_need_no_key_and_only_sec_and_bls_a_contact():
    anonymous = resolve_sources(parse_settings("", {}))
    running = {s.kind.name for s in anonymous if s.for_watchlist(["NVDA"]).is_active(None)}
    assert running == {"rss", "yahoo", "press_release", "halts", "econ_calendar", "official"}
    off = {source.name for source in anonymous if source.off}
    assert off == {"sec", "reddit", "bls-calendar", "bls-cpi", "bls-jobs", "bls-ppi"}

    known = resolve_sources(parse_settings('contact = "Ada ada@example.com"', {}))
    paused = {source.name for source in known if not source.is_active(None)}
    assert paused == {"prnewswire", "reddit", "stocktwits", "youtube"}
    assert {s.name for s in known if s.user_agent == "Ada ada@example.com"} == off - {"reddit"}


def test_the_manuals_plugin_works(newsd, server, tmp_path, monkeypatch):
    site = tmp_path / "site"
    (site / "newsd_desk-1.dist-info").mkdir(parents=True)
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    (site / "newsd_desk.py").write_text(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    (site / "newsd_desk-1.dist-info/METADATA").write_text("Name: newsd-desk\nVersion: 1\n")
    points = "[newsd.sources]\ndesk = newsd_desk:DESK\n"
    (site / "newsd_desk-1.dist-info/entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(site)
    url = server.serve("/notes", [{"id": 1, "headline": NEWS, "time": "2026-06-10T12:00:00Z"}])
    newsd.configure(sources=[{"name": "notes", "kind": "desk", "url": url, "author": "Ada"}])
    newsd.run_once()

    [item] = newsd.items()
    assert (item["title"], item["source_kind"], item["tickers"]) == (NEWS, "desk", ["NVDA"])
