"""A bug in anything optional costs no alert, and the user is told of it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from newsd.agents import lane_runner
from tests.fakes.channels import Ntfy
from tests.fakes.feeds import rss
from tests.harness import PATIENCE_S, eventually

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


def bug(*_, **__):
    raise KeyError("a planted bug")


@pytest.fixture
def phone(newsd, server):
    phone = Ntfy(server)
    feed = {"name": "feed", "kind": "rss", "url": server.serve("/feed", rss(GRAVE)), "every_s": 0.2}
    newsd.configure(sources=[feed], destinations=[phone.settings()])
    return phone


def told(phone, words):
    return sum(words in text for text in phone.texts)


@pytest.mark.parametrize(
    ("task", "target", "with_a_model"),
    [
        ("feedback or audit", "newsd.pipeline.publish.consult", False),
        ("feedback or audit", "newsd.pipeline.publish.note_proposal", False),
        ("wording", "newsd.alerts.delivery.chat.alert_message", False),
        ("digest", "newsd.alerts.delivery.chat.queue_digest", False),
        ("summary", "newsd.pipeline.score.plain_summary", False),
        ("summary", "newsd.aggregation.summary.Summariser.summarise", True),
        ("pick", "newsd.pipeline.score.pick_locally", False),
        ("pick", "newsd.orchestrator.picker.Picker.pick", True),
        ("facts", "newsd.daemon.jobs.facts.FactsJob.run_round", False),
        ("brief", "newsd.daemon.jobs.brief.BriefJob.run_round", False),
        ("showing signals", "newsd.cli.run.card", False),
    ],
)
def test_the_alert_goes_and_the_bug_is_told_once(
    newsd, phone, model, monkeypatch, task, target, with_a_model
):
    newsd.configure(facts={"enabled": True}, llm=model.settings() if with_a_model else None)
    monkeypatch.setattr(target, bug)
    newsd.run_once()
    assert told(phone, GRAVE) == 1
    newsd.run_once()

    assert told(phone, f"Part of newsd is failing ({task}): KeyError") == 1
    assert newsd.status()["set_aside"] == 0


def test_a_bug_in_one_lane_leaves_the_others_their_signal(newsd, phone, model, monkeypatch):
    evidence_for = lane_runner.evidence_for
    monkeypatch.setattr(
        lane_runner,
        "evidence_for",
        lambda lane, *more: bug() if lane == "macromind" else evidence_for(lane, *more),
    )
    newsd.configure(llm=model.settings())
    newsd.run_once()

    [signal_] = newsd.signals()
    lanes = {lane["agent_id"]: lane for lane in signal_["agents_breakdown"]}
    assert lanes.pop("macromind")["error"].startswith("internal_error")
    assert {lane["backend"] for lane in lanes.values()} == {"llm"}
    assert told(phone, GRAVE) == told(phone, "failing (lane macromind)") == 1


def test_a_task_that_works_again_closes_its_incident(newsd, phone, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr("newsd.daemon.jobs.brief.BriefJob.run_round", bug)
        newsd.run_once()
    newsd.run_once()
    assert told(phone, "works again: brief") == 1


def test_a_crash_of_the_dispatcher_stops_the_daemon_and_is_told_once(newsd, phone, monkeypatch):
    monkeypatch.setattr("newsd.pipeline.dispatch.Dispatcher._next_items", bug)
    for _ in range(2):
        assert "stopped, as scoring failed: KeyError" in newsd.run_once(status=1).err
    assert told(phone, "Part of newsd is failing (scoring)") == 1


@pytest.mark.parametrize("reader", ["gone", "stalled"])
def test_no_reader_of_the_console_can_stop_an_alert(newsd, phone, reader):
    reading, writing = os.pipe()
    if reader == "gone":
        os.close(reading)
    else:
        os.set_blocking(writing, False)
        with pytest.raises(BlockingIOError):
            while True:
                os.write(writing, b"x")
        os.set_blocking(writing, True)
    command = [sys.executable, "-m", "newsd", "run", "--config", newsd.config]
    with subprocess.Popen(command, stdout=writing, stderr=writing) as daemon:
        try:
            eventually(lambda: told(phone, GRAVE))
            daemon.terminate()
            assert daemon.wait(PATIENCE_S) == 0
        finally:
            daemon.kill()
    for descriptor in (writing, reading)[: 1 + (reader != "gone")]:
        os.close(descriptor)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_sighup_during_start_up_is_a_reload(newsd, phone):
    daemon = newsd.start(cold=True)

    def has_begun_to_load_the_command():
        return "pydantic_core" in Path(f"/proc/{daemon.process.pid}/maps").read_text()

    eventually(has_begun_to_load_the_command)
    daemon.process.send_signal(signal.SIGHUP)
    assert "Watching" not in daemon.log
    daemon.wait_for("Alert delivered").wait_for("The config is reloaded")
    assert daemon.stop() == 0
