"""While the database is down every health signal says so, and no news is lost."""

import signal
import sqlite3
import threading
import time
from contextlib import closing, contextmanager

import pytest

from tests.fakes.server import Answer
from tests.faults.promises import check_promises, checking_health
from tests.harness import eventually

pytestmark = pytest.mark.on_sqlite


@pytest.fixture
def host(world, newsd):
    """A daemon with a dashboard, which has sent one alert."""
    newsd.status()
    title = world.publish(world.headline())
    host = world.start(dashboard=True)
    eventually(lambda: world.has_alerted(title) and world.is_at_rest())
    return host


def test_answers_that_arrive_on_a_full_disk_are_kept_until_there_is_room(world, newsd, model):
    answer, disk_is_full = model.script, threading.Event()
    model.script = lambda call: disk_is_full.wait(60) and answer(call)
    newsd.configure(llm=model.settings())
    newsd.status()
    world.publish(world.headline())
    host = world.start()
    eventually(lambda: len(model.calls) == 5)

    with host.full_disk():
        disk_is_full.set()
        time.sleep(1)
        assert not newsd.sql("SELECT * FROM ledger")
    eventually(world.is_at_rest)

    check_promises(world)
    assert len(model.calls) == 6


def test_a_locked_database_shows_everywhere_and_a_rolling_feed_loses_nothing(world, newsd, host):
    @contextmanager
    def locked():
        with closing(sqlite3.connect(newsd.database, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    assert newsd.status()["healthy"]
    with checking_health(world, host, locked()):
        world.publish_briefly()
        host.send(signal.SIGHUP)
        eventually(lambda: "a reload would lose the news" in host.log)
        assert "newsd is not working: the database is failing" in host.get("/")[1]
        assert "the database is failing" in host.get("/health")[1]
        assert str(newsd.database) not in host.get("/healthz")[1]
        eventually(lambda: not newsd.status()["healthy"])
        assert "NOT WORKING" in newsd("status").out

    eventually(lambda: world.is_at_rest() and newsd.status()["healthy"])
    check_promises(world)
    assert world.notices() == ["trouble", "recovered"]


def test_a_damaged_database_is_not_healthy(world, newsd, host):
    [(page,)] = newsd.sql("SELECT rootpage FROM sqlite_master WHERE name = 'seen_keys'")
    with closing(sqlite3.connect(newsd.database, timeout=30, isolation_level=None)) as other:
        eventually(lambda: other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0)
        [size] = other.execute("PRAGMA page_size").fetchone()
        with newsd.database.open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)
    newsd.sql("INSERT INTO paces (destination) VALUES ('to make the daemon drop its cache')")
    world.publish(world.headline())

    eventually(lambda: host.get("/healthz")[0] == 503 and world.notices() == ["trouble"])
    eventually(lambda: any("malformed" in each for each in newsd.status()["problems"]))


def test_a_deleted_file_is_noticed_and_written_again(world, newsd, host):
    @contextmanager
    def deleted():
        newsd.database.unlink()
        assert "was deleted while newsd" in newsd("status", status=1).err
        yield
        eventually(newsd.database.exists)

    with checking_health(world, host, deleted()):
        pass
    eventually(world.is_at_rest)
    assert world.end(host, signal.SIGTERM) == 0
    newsd.run_once()

    check_promises(world)
    assert len(world.alerts()) == 2


def test_a_stop_just_after_the_file_is_replaced_keeps_both(world, newsd, host):
    for file in newsd.folder.glob("newsd.db*"):
        file.unlink()
    newsd("watch", "add", "BA")
    assert world.end(host, signal.SIGTERM) == 0
    newsd.run_once()

    assert len(world.alerts()) == 1
    assert list(newsd.folder.glob("newsd.db.replaced-*"))


def test_a_file_written_again_is_locked_again(newsd, host):
    for file in newsd.folder.glob("newsd.db*"):
        file.unlink()
    eventually(lambda: "has been written again" in host.log)
    assert newsd.status()["daemon_pid"] == host.pid
    assert "already running" in newsd.run_once(status=1).err


def test_a_database_that_cannot_be_opened_is_told_once_over_restarts(world, newsd):
    newsd.run_once()
    whole = newsd.database.read_bytes()
    newsd.database.write_bytes(b"ruined" * 1000)
    for _ in range(2):
        assert "not a database" in newsd("run", status=2).err
    newsd.database.write_bytes(whole)
    for _ in range(2):
        newsd.run_once()

    assert world.notices("database") == ["trouble", "recovered"]


def test_a_notice_of_a_broken_database_that_did_not_arrive_is_sent_at_the_next_start(newsd, server):
    newsd.configure(destinations=[{"name": "ops", "url": server.url("/hook")}])
    newsd.database.write_bytes(b"ruined" * 1000)
    for status in (503, 200, 200):
        server.serve("/hook", Answer(status=status))
        newsd("run", "--once", status=2)
    assert len(server.asked("/hook")) == 2
