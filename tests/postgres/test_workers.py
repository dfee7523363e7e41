import itertools
import json
import re
import signal
import threading
import time
from urllib.request import Request, urlopen

import psycopg
import pytest

from newsd.store.engine.postgres import conninfo
from tests.fakes import postgres
from tests.faults.host import Host
from tests.faults.promises import check_promises, checking_health
from tests.harness import eventually


def start_workers(world, count):
    world.newsd.status()
    hosts = [world.start() for _ in range(count)]
    eventually(lambda: all(host.is_ready for host in hosts) and world.owner())
    return hosts


def test_three_workers_share_the_items_and_one_limit(world, newsd, model):
    newsd.configure(llm=model.settings(max_in_flight=4, daily_tokens=10**8))
    answer, in_flight, seen = model.script, set(), []

    def counting(call):
        in_flight.add(threading.get_ident())
        seen.append(len(in_flight))
        time.sleep(0.1)
        in_flight.remove(threading.get_ident())
        return answer(call)

    model.script = counting
    hosts = start_workers(world, 3)
    for _ in range(3):
        world.publish_a_few()
    eventually(world.is_at_rest)

    check_promises(world)
    assert max(seen) == 4
    assert all("Signal" in host.log for host in hosts)
    assert sum("now the owner" in host.log for host in hosts) == 1
    assert "3 workers" in newsd("status").out
    assert "already running" in newsd.run_once(status=1).err


def test_an_item_posted_to_any_worker_joins_its_story(world, newsd):
    [owner] = start_workers(world, 1)
    newsd.configure(web={"port": 0})
    world.hosts.append(dashboard := Host(newsd, "run"))
    title = world.publish("Nvidia halts shipments of H20 chips to China")
    eventually(lambda: dashboard.is_ready and world.has_alerted(title))

    address = re.search(r"http://127.0.0.1:\d+", dashboard.log)[0]
    again = "Nvidia halts H20 chip shipments to China"
    body = json.dumps({"title": again}).encode()
    request = Request(f"{address}/api/v1/items", body, {"Content-Type": "application/json"})
    urlopen(request).close()

    assert world.owner() is owner
    assert world.state_of(again) == "repeat"


def test_a_frozen_owner_is_replaced_and_steps_down_when_it_thaws(world):
    start_workers(world, 2)
    frozen = world.owner()
    frozen.send(signal.SIGSTOP)
    title = world.publish(world.headline())
    eventually(lambda: world.has_alerted(title))
    frozen.send(signal.SIGCONT)

    eventually(lambda: "no longer the owner" in frozen.log)
    assert world.end(world.owner(), signal.SIGTERM) == 0
    title = world.publish(world.headline())
    eventually(lambda: world.has_alerted(title) and world.is_at_rest())
    check_promises(world)


def test_a_worker_keeps_its_item_through_a_restart_of_the_server(world, newsd, model):
    newsd.configure(llm=model.settings(), workers={"failover_s": 3})
    start_workers(world, 2)
    model.delay_s = 8
    world.publish(world.headline())
    eventually(lambda: len(model.calls) == 5)
    model.delay_s = 0
    with postgres.shut_out(newsd.database):
        time.sleep(0.5)

    eventually(world.is_at_rest)
    assert len(model.calls) == 6
    listeners = """SELECT 1 FROM pg_stat_activity
        WHERE datname = current_database() AND query LIKE 'LISTEN "procrastinate%'"""
    eventually(lambda: len(newsd.sql(listeners)) == 2)


def test_grave_news_overtakes_a_queue_of_routine(world, newsd, model):
    newsd.configure(llm=model.settings(max_in_flight=4))
    answer, go_on = model.script, threading.Event()
    model.script = lambda call: go_on.wait(60) and answer(call)
    for _ in range(20):
        world.publish(world.headline())
    start_workers(world, 1)
    eventually(lambda: model.calls)
    grave = world.publish("Nvidia files for Chapter 11 bankruptcy")
    eventually(lambda: len(newsd.sql("SELECT 1 FROM procrastinate_jobs")) == 21)
    go_on.set()

    eventually(lambda: world.has_alerted(grave))
    ahead = itertools.takewhile(lambda call: call.title != grave, model.calls)
    assert len({call.title for call in ahead}) <= 3


def test_a_read_only_server_shows_everywhere_and_loses_nothing(world, newsd):
    newsd.status()
    host = world.start(dashboard=True)
    eventually(lambda: "Watching" in host.log)
    with checking_health(world, host, postgres.read_only(newsd.database)):
        eventually(lambda: not newsd.status()["healthy"])
    eventually(world.is_at_rest)
    check_promises(world)


def test_a_process_frozen_inside_a_transaction_is_cut_off_after_failover_s(world, newsd):
    [host] = start_workers(world, 1)
    with psycopg.connect(conninfo(newsd.database)) as frozen:  # with no time-out of its own
        frozen.execute("LOCK TABLE signals IN EXCLUSIVE MODE")
        title = world.publish(world.headline())
        eventually(lambda: world.has_alerted(title))
        with pytest.raises(psycopg.OperationalError):
            frozen.commit()
    assert "frozen process" in host.log
