"""What a new user types first."""

import shutil
import subprocess

import pytest

from tests.fakes.feeds import rss, story
from tests.fakes.server import Answer


def test_init_writes_a_private_config_and_sends_a_test_alert(newsd, server):
    newsd.config.unlink()
    answers = f"nvda, brk-b\nAda Example ada@example.com\n{server.serve('/hook', '')}\ny\n"
    newsd("init", stdin=answers.encode())

    assert newsd.config.stat().st_mode & 0o077 == 0
    assert [post.json()["type"] for post in server.asked("/hook")] == ["test"]
    assert [each["ticker"] for each in newsd("watch", "list", "--json").json()] == ["BRK.B", "NVDA"]
    assert not [warning for warning in newsd.status()["warnings"] if "SEC" in warning]
    assert "already exists" in newsd("init", "--yes", status=2).err


def test_init_writes_nothing_if_an_answer_is_wrong(newsd):
    newsd.config.unlink()
    assert "e-mail" in newsd("init", "--contact", "Ada", status=2).err
    assert not newsd.config.exists()


def test_doctor_says_what_fails_and_how_to_mend_it(newsd, server, model):
    model.script = lambda call: Answer({"error": {"message": "Bad key"}}, status=401)
    feeds = {"good": server.serve("/good", rss("Nvidia")), "page": server.serve("/page", "<html>")}
    sources = [{"name": name, "kind": "rss", "url": url} for name, url in feeds.items()]
    newsd.configure(sources=sources, llm=model.settings())
    report = newsd("doctor", "--json", status=1).json()

    failed = {check["name"]: check["remedy"] for check in report["checks"] if not check["ok"]}
    assert failed.keys() == {"source page", "model scripted"}
    assert "llm.api_key" in failed["model scripted"]
    assert newsd.items() == []


@pytest.mark.parametrize("command", [["status"], ["doctor"], ["run", "--once"]])
def test_silence_that_would_mislead_is_warned_of(newsd, command):
    result = newsd(*command)
    assert "Alerts go nowhere" in result.out + result.err
    assert "SEC is off" in result.out + result.err


def test_status_names_a_ticker_that_no_source_covers(newsd, server):
    feed = {"name": "feed", "kind": "rss", "url": server.url()}
    newsd.configure(watchlist=["NVDA", "ZZQX"], sources=[feed])
    assert newsd.status()["uncovered"] == ["ZZQX"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(newsd, tmp_path):
    unit = tmp_path / "newsd.service"
    unit.write_text(newsd("systemd").out)
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)

    assert (verdict.returncode, "newsd.service" in verdict.stderr) == (0, False)
    assert str(newsd.config) in unit.read_text()


def test_doctor_says_that_a_feed_has_gone_stale(newsd, server):
    url = server.serve("/old", rss(story("Nvidia", age_min=60 * 24 * 40)))
    newsd.configure(sources=[{"name": "old", "kind": "rss", "url": url}])
    assert "1 item, but its newest item is 40 days old" in newsd("doctor").out


def test_status_speaks_of_skipping_only_with_a_model(newsd, model):
    assert "Skipping" not in newsd("status").out
    newsd.configure(llm=model.settings())
    assert "Skipping" in newsd("status").out
