"""From shadow to active and back, with a scripted model and with the local router."""

import itertools
import json
import signal
import threading
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest

from newsd.core.entry import Entry
from newsd.orchestrator import picker
from newsd.orchestrator.plan import is_audited
from newsd.stories.identity import item_id
from tests.fakes.feeds import rss
from tests.fakes.server import Answer
from tests.fakes.traffic import PICKED, headlines, leave_out_macromind
from tests.harness import eventually
from tests.web.running import dashboard

ACTIVE = {"mode": "active"}
ACTIVE_PICK = {"mode": "active", "picked": PICKED, "local_only": False, "error": None}
GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"
_numbers = itertools.count()


def wire_story(word, *, audited=False):
    """A new story for the source `wire`, numbered so that its id is audited, or is not."""
    at = datetime.now(UTC).replace(microsecond=0)
    while True:
        entry = Entry(title=f"Nvidia {word} story {next(_numbers)}", published_at=at)
        if is_audited(item_id(entry, "wire", "press_release")) == audited:
            date = f"<pubDate>{format_datetime(at)}</pubDate>"
            return f"<item><title>{entry.title}</title>{date}</item>"


def lanes_of(found):
    return [result["agent_id"] for result in found["agents_breakdown"]]


def signals_of(newsd, *records, **how):
    return [line["signal"] for line in newsd.analyze(*records, **how)]


def why_in_shadow(newsd):
    return " ".join(each for each in newsd.status()["warnings"] if "shadow" in each)


@pytest.fixture
def licensed(scripted, model):
    scripted.analyze(*headlines("plain", 1))
    assert "A skip approval was recorded" in scripted("replay", "--min-alerts", 1).out
    scripted.configure(orchestrator=ACTIVE)
    model.calls.clear()
    return scripted


def test_from_shadow_to_active_and_back(scripted, model, server):
    newsd = scripted
    newsd.configure(
        orchestrator=ACTIVE,
        sources=[{"name": "wire", "kind": "press_release", "url": server.serve("/feed", rss())}],
        destinations=[{"name": "ops", "url": server.serve("/hook", ""), "notices": True}],
    )

    def poll(*stories):
        """Their signals, and the log."""
        server.serve("/feed", rss(*stories))
        log, found = newsd.run_once().err, newsd.signals()
        return [s for xml in stories for s in found if f">{s['item']['title']}<" in xml], log

    def notices():
        posts = (post.json() for post in server.asked("/hook"))
        return [json.dumps(post) for post in posts if post["type"] != "signal"]

    unlicensed, log = poll(wire_story("plain"), wire_story("plain"))
    assert {(s["orchestrator"]["mode"], len(lanes_of(s))) for s in unlicensed} == {("shadow", 4)}
    assert "no replay has approved skipping" in log
    assert "no replay has approved skipping" in why_in_shadow(newsd)

    newsd("replay", "--min-alerts", 2)
    assert not why_in_shadow(newsd)
    model.calls.clear()
    (thin, full), _ = poll(wire_story("plain"), wire_story("plain", audited=True))
    assert thin["orchestrator"] == full["orchestrator"] == ACTIVE_PICK
    assert (lanes_of(thin), thin["skipped_lanes"]) == (PICKED, ["macromind"])
    assert (len(lanes_of(full)), full["skipped_lanes"]) == (4, [])
    assert [call.title for call in model.calls_by("macromind")] == [full["item"]["title"]]
    report = newsd("replay", "--min-alerts", 2, "--json").json()
    assert (report["signals"], report["ignored"]) == (3, 1)

    caught, log = poll(wire_story("macro", audited=True), wire_story("macro", audited=True))
    assert [each["urgency"] for each in caught] == ["ALERT", "ALERT"]
    assert log.count("lost its skip approval") == 1
    assert "without MacroMind" in why_in_shadow(newsd)

    [after], _ = poll(wire_story("macro"))
    assert (after["urgency"], after["orchestrator"]["mode"]) == ("ALERT", "shadow")
    [notice] = notices()
    assert "shadow mode" in notice and "without MacroMind" in notice
    newsd("replay", "--min-alerts", 2, status=1)

    newsd.configure(orchestrator=ACTIVE | {"pins": {"press_release": ["macromind"]}})
    newsd.analyze(*headlines("plain", 1))  # on which there is still a lane to skip
    newsd("replay", "--min-alerts", 2)
    newsd.run_once()
    assert not why_in_shadow(newsd)
    assert "may skip lanes again" in notices()[1]


def test_required_lanes_start_beside_the_pick_and_the_rest_after_it(licensed, model, audit):
    def pick_once_the_required_have_asked(call):
        if call.caller == "orchestrator":
            eventually(lambda: model.calls_by("policyradar") and model.calls_by("sectorscan"))
            asked_before_the_pick.extend(each.caller for each in model.calls)
        return leave_out_macromind(call)

    asked_before_the_pick = []
    model.script = pick_once_the_required_have_asked
    audit(False)
    record = json.dumps(headlines("plain", 1)[0]).encode()
    card = licensed("analyze", "-", stdin=record).out

    assert sorted(asked_before_the_pick) == ["orchestrator", "policyradar", "sectorscan"]
    assert [call.caller for call in model.calls[3:]] == ["signalscope"]
    assert any("MacroMind" in line and "skipped" in line for line in card.splitlines())
    explained = licensed("why", json.loads(record)["title"], "--json").json()
    assert "The orchestrator skipped MacroMind." in explained[0]["steps"]


async def test_the_dashboard_shows_a_skipped_lane(licensed, audit):
    audit(False)
    async with dashboard(licensed) as web:
        await web.post("Nvidia plain story 1", source_kind="yahoo")
        await web.until("signals", lambda found: any(each["skipped_lanes"] for each in found))
        assert '<b>MacroMind</b> <span class="tag">skipped</span>' in (await web("/")).text
        assert "Skipping is on" in (await web("/orchestrator")).text


def test_when_the_pick_fails_every_lane_runs(licensed, model, audit):
    model.script = lambda call: Answer(status=400) if call.caller == "orchestrator" else None
    audit(False)
    [found] = signals_of(licensed, *headlines("plain", 1))
    assert found["orchestrator"]["error"]
    assert (len(lanes_of(found)), found["skipped_lanes"]) == (4, [])


def test_when_a_picked_lane_is_lost_the_skipped_ones_run(licensed, model, audit):
    model.script = lambda call: Answer(status=400) if call.caller == "signalscope" else None
    licensed.configure(llm=model.settings(fallback="none"))
    audit(False)
    [found] = signals_of(licensed, *headlines("plain", 1))
    assert found["orchestrator"] == ACTIVE_PICK
    assert (len(lanes_of(found)), found["skipped_lanes"]) == (4, [])


def test_a_slow_pick_does_not_hold_the_alert(licensed, model, audit, monkeypatch):
    def pick_after_the_signal(call):
        if call.caller == "orchestrator":
            eventually(lambda: len(licensed.sql("SELECT id FROM signals")) == 2)
        return leave_out_macromind(call)

    monkeypatch.setattr(picker, "PICK_GRACE_S", 0.01)
    model.script = pick_after_the_signal
    audit(False)
    [found] = signals_of(licensed, *headlines("plain", 1))
    assert (len(lanes_of(found)), found["orchestrator"]["picked"]) == (4, PICKED)


def test_a_kill_after_the_pick_buys_nothing_twice(licensed, model, server):
    def hang_on_the_picked_lane(call):
        if call.caller == "signalscope":
            killed.wait(60)
        return leave_out_macromind(call)

    killed, before = threading.Event(), len(licensed.sql("SELECT * FROM ledger"))
    model.script = hang_on_the_picked_lane
    feed = server.serve("/feed", rss(wire_story("plain")))
    licensed.configure(sources=[{"name": "wire", "kind": "press_release", "url": feed}])
    daemon = licensed.start("run", "--once")
    eventually(lambda: len(licensed.sql("SELECT * FROM ledger")) == before + 3)
    eventually(lambda: model.calls_by("signalscope"))
    daemon.stop(signal.SIGKILL)
    killed.set()
    model.calls.clear()
    licensed.run_once()

    assert [call.caller for call in model.calls] == ["signalscope"]
    [found] = (each for each in licensed.signals() if each["item"]["source"] == "wire")
    assert (lanes_of(found), found["skipped_lanes"]) == (PICKED, ["macromind"])


def test_a_change_of_model_needs_new_evidence_and_one_of_weights_a_new_replay(licensed, audit):
    audit(False)
    licensed.configure(lanes={"sectorscan": {"weight": 2}})
    assert "the weights changed" in why_in_shadow(licensed)
    assert licensed("replay", "--min-alerts", 1, "--json").json()["licensed"]

    licensed.configure(orchestrator=ACTIVE | {"model": "smaller"})
    assert "the models changed" in why_in_shadow(licensed)
    assert "needs 1 tested alert from the current" in licensed("replay", "--min-alerts", 1).out
    assert signals_of(licensed, *headlines("plain", 1, start=1))[0]["skipped_lanes"] == []

    licensed("replay", "--min-alerts", 1)
    assert signals_of(licensed, *headlines("plain", 1, start=2))[0]["skipped_lanes"]


def test_a_failing_replay_withdraws_the_licence(licensed):
    assert "is withdrawn" in licensed("replay", status=1).out
    assert "a replay failed" in why_in_shadow(licensed)


def test_a_downgrade_in_shadow_mode_withdraws_it_too(licensed):
    licensed.configure(orchestrator={"mode": "shadow"})
    licensed.analyze(*headlines("macro", 1))
    licensed.configure(orchestrator=ACTIVE)
    assert "withdrawn" in why_in_shadow(licensed)


def test_other_kinds_stay_in_shadow_and_cannot_cost_the_licence(licensed, audit):
    audit(False)
    licensed.configure(orchestrator=ACTIVE | {"source_kinds": ["yahoo"]})
    licensed("replay", "--min-alerts", 1)
    other, wanted = signals_of(licensed, *headlines("macro", 1, kind="sec"), *headlines("plain", 1))
    assert (other["orchestrator"]["mode"], other["skipped_lanes"]) == ("shadow", [])
    assert wanted["skipped_lanes"] == ["macromind"]
    assert not why_in_shadow(licensed)


def test_a_trial_run_skips_too_and_its_demotion_is_not_kept(licensed, model, audit):
    audit(False)
    assert signals_of(licensed, *headlines("plain", 1), flags=["--no-store"])[0]["skipped_lanes"]

    audit(True)
    licensed.configure(llm=model.settings(max_in_flight=1))
    found = signals_of(licensed, *headlines("macro", 5), flags=["--no-store"])
    assert [each["orchestrator"]["mode"] for each in (found[0], found[-1])] == ["active", "shadow"]
    assert not why_in_shadow(licensed)


def test_the_local_router_earns_a_licence_too(newsd, audit):
    audit(False)
    newsd.configure(orchestrator=ACTIVE, stories={"enabled": False})
    [shadowed] = signals_of(newsd, {"title": GRAVE, "source_kind": "yahoo"})
    newsd("replay", "--min-alerts", 1)
    [active] = signals_of(newsd, {"title": f"{GRAVE} again", "source_kind": "yahoo"})

    assert (len(lanes_of(shadowed)), shadowed["orchestrator"]["mode"]) == (4, "shadow")
    assert (lanes_of(active), active["skipped_lanes"]) == (PICKED, ["macromind"])
    assert active["urgency"] == shadowed["urgency"]
