"""What must be true of an installation, whatever it has been through."""

import time
from collections import Counter, defaultdict
from contextlib import contextmanager

from tests.harness import eventually


def check_promises(world, set_aside=()):
    signals = world.newsd.signals()
    _every_item_has_one_outcome(world, signals, set_aside)
    _every_alert_arrived_under_one_id(world, signals)
    assert not world.bought_again, world.bought_again


@contextmanager
def checking_health(world, host, outage):
    """Put `host`, the leader, through an outage: every signal must fail, and then recover.

    Yields the seconds that it took for `/healthz` to fail and for the notice to arrive.
    """
    eventually(lambda: host.get("/healthz")[0] == 200)
    told, beats = len(world.notices()), lambda: len(world.server.asked("/beat"))
    with outage:
        began = time.monotonic()
        rolled_off = world.publish_briefly()
        eventually(lambda: host.get("/healthz")[0] == 503)
        to_503, last_beat = time.monotonic() - began, beats()
        eventually(lambda: world.notices()[told:][-1:] == ["trouble"])
        yield round(to_503, 1), round(time.monotonic() - began, 1)
        assert "newsd_stuck 1" in host.get("/metrics")[1]
        time.sleep(0.6)
        assert beats() == last_beat
    eventually(lambda: host.get("/healthz")[0] == 200 and beats() > last_beat)
    eventually(lambda: world.notices()[-1] == "recovered" and world.state_of(rolled_off))


def _every_item_has_one_outcome(world, signals, set_aside):
    rows = world.newsd.sql("SELECT id, title, state, shares_signal_of FROM items")
    assert Counter(title for _, title, _, _ in rows) == Counter(world.published)
    own = Counter(signal["item"]["id"] for signal in signals)
    for item_id, title, state, shares in rows:
        outcomes = {
            "done": own[item_id],
            "repeat": own[shares],
            "unmatched": title.startswith("Village"),
            "set_aside": title in set_aside,
        }
        assert outcomes.get(state) == sum(outcomes.values()) == 1, (title, state, outcomes)


def _every_alert_arrived_under_one_id(world, signals):
    ids = defaultdict(set)
    for request in world.alerts():
        body = request.json()
        ids[body["signal"]["item"]["id"]] |= {body["id"], request.headers["webhook-id"]}
    urgent = [signal for signal in signals if signal["urgency"] in ("ALERT", "FLASH")]
    owed = [signal for signal in urgent if not signal["repeat_of_told"]]
    assert ids == {signal["item"]["id"]: {signal["id"]} for signal in owed}

    told = Counter((signal["item"]["story_id"], signal["urgency"]) for signal in owed)
    assert set(told.values()) == {1}, "a story was told twice"
    assert {story for story, _ in told} == {signal["item"]["story_id"] for signal in urgent}
