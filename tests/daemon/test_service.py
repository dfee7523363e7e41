"""The real process, as systemd runs it."""

import json
import signal
import socket
import threading

import pytest

from tests.fakes.feeds import rss
from tests.fakes.model import lane
from tests.fakes.server import Answer, in_turn
from tests.harness import PATIENCE_S, eventually

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


@pytest.fixture(autouse=True)
def one_feed_and_a_webhook(newsd, server):
    feed = {"name": "feed", "kind": "rss", "url": server.serve("/feed", rss()), "every_s": 0.2}
    newsd.configure(
        sources=[feed | {"requests_per_s": 100}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
    )


def test_under_systemd_it_reports_in_logs_json_retries_and_runs_alone(newsd, server, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        address = f"newsd-test-{server.url().rpartition(':')[2]}"
        systemd.bind(f"\0{address}")
        systemd.settimeout(PATIENCE_S)
        daemon = newsd.start(cold=True, NOTIFY_SOCKET=f"@{address}", WATCHDOG_USEC="9000000")
        assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]

        assert "already" in newsd.run_once(status=1).err
        assert newsd.status()["daemon_pid"] == daemon.process.pid

        server.serve("/hook", in_turn(Answer(status=500), ""))
        newsd("watch", "add", "BA")
        server.serve("/feed", rss("Boeing files for bankruptcy protection"))
        daemon.wait_for("Alert delivered")
        refused, taken = server.asked("/hook")
        assert refused.headers["webhook-id"] == taken.headers["webhook-id"]
        assert taken.at - refused.at >= 0.9

        assert daemon.stop() == 0
        eventually(lambda: systemd.recv(99) == b"STOPPING=1")
    assert all("event" in json.loads(line) for line in daemon.log.splitlines())


def test_sigterm_finishes_the_item_in_hand(newsd, server, model):
    may_answer = threading.Event()
    model.script = lambda call: may_answer.wait(PATIENCE_S) and None
    server.serve("/feed", rss(GRAVE))
    newsd.configure(llm=model.settings())
    daemon = newsd.start()
    eventually(lambda: model.calls)
    daemon.process.terminate()
    daemon.wait_for("Stopping")
    may_answer.set()

    assert daemon.process.wait(PATIENCE_S) == 0
    assert len(server.asked("/hook")) == 1


def test_after_a_kill_only_the_unanswered_lane_is_bought_again(newsd, server, model):
    model.script = lambda call: Answer(delay_s=PATIENCE_S) if call.caller == "macromind" else None
    server.serve("/feed", rss(GRAVE))
    newsd.configure(llm=model.settings())
    daemon = newsd.start()
    eventually(lambda: len(model.calls) == 5 and len(newsd.sql("SELECT 1 FROM ledger")) == 4)
    daemon.stop(signal.SIGKILL)
    model.script = lambda call: None
    model.calls.clear()
    newsd.run_once()

    assert sorted(call.caller for call in model.calls) == ["macromind", "summary"]
    assert len(server.asked("/hook")) == 1


def test_with_no_network_it_says_so_once_and_keeps_trying(newsd, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        newsd.configure(
            sources=[{"name": n, "kind": "rss", "url": url, "every_s": 0.1} for n in "ab"]
        )
        daemon = newsd.start().wait_for("No news source can be reached")
        eventually(lambda: newsd.sql("SELECT 1 FROM sources WHERE failures > 1"))

    assert daemon.stop() == 0
    assert daemon.log.count("No news source can be reached") == 1
    assert "Source is failing" not in daemon.log


def test_a_summary_cut_off_by_a_kill_resumes_while_other_items_wait(newsd, server, model):
    model.script = lambda call: Answer(delay_s=PATIENCE_S) if call.caller == "summary" else None
    server.serve("/feed", rss(GRAVE))
    newsd.configure(llm=model.settings(timeout_s=600))
    daemon = newsd.start()
    eventually(lambda: any(call.caller == "summary" for call in model.calls))
    model.script = lambda call: None if call.title == GRAVE else Answer(delay_s=600)
    server.serve("/feed", rss(GRAVE, "Apple opens a shop in Lima"))
    eventually(lambda: len(newsd.items()) == 2)
    daemon.stop(signal.SIGKILL)
    newsd.start()

    eventually(lambda: newsd.signals()[0]["summary_en"])
    assert len(newsd.signals()) == 1


def test_hanging_posts_do_not_delay_the_next_flash(newsd, server, model):
    slow = ["Apple recalls phones", "Nvidia loses a lawsuit", "Apple's chief quits", GRAVE]
    flash = "Nvidia files for bankruptcy"
    model.script = lambda call: lane(0.95 if call.title == flash else 0.7) | {"agents": []}
    server.serve("/hook", lambda post: Answer(delay_s=0 if flash.encode() in post.body else 600))
    hook = {"name": "ops", "url": server.url("/hook"), "timeout_s": 600}
    newsd.configure(llm=model.settings(), destinations=[hook], summary={"enabled": False})
    server.serve("/feed", rss(*slow))
    daemon = newsd.start()
    eventually(lambda: len(server.asked("/hook")) == 4)
    server.serve("/feed", rss(*slow, flash))

    daemon.wait_for("Alert delivered")
    assert [flash.encode() in post.body for post in server.asked("/hook")] == [False] * 4 + [True]
