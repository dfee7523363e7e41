"""The fault test. NEWSD_FAULT_KILLS=1000 is the long form; NEWSD_FAULT_SEED picks another storm.

The real daemon is killed after a random number of model requests, or during start-up. The model
stalls, throttles and answers garbage, and the receiver refuses alerts. Every 20 kills the clock
jumps and the database goes away, which every health signal must show. Two planted items, and no
others, must be set aside. On PostgreSQL there are three workers. The long form takes an hour.
"""

import os
import signal
import time
from collections import Counter

from tests.fakes import postgres
from tests.faults.host import KILLS, RAISES, set_clock
from tests.faults.promises import check_promises, checking_health
from tests.faults.world import World
from tests.harness import eventually

SIGKILLS = int(os.environ.get("NEWSD_FAULT_KILLS", "8"))
SEED = int(os.environ.get("NEWSD_FAULT_SEED", "0"))
KILLS_BETWEEN_DISASTERS = 20
HOUR = 3600


def test_nothing_is_lost_in_a_storm(newsd, server, model):
    with World(newsd, server, model, SEED) as world:
        storm = Storm(world)
        storm.rage()
        storm.subside()

        check_promises(world, storm.poisoned)
        states = Counter(state for (state,) in newsd.sql("SELECT state FROM items"))
        arrivals = Counter(request.json()["id"] for request in world.alerts())
        copies = newsd.sql("SELECT id FROM items WHERE repeats IS NOT NULL")
        assert copies and world.faults["garbage"], "the storm was too mild to tell"
        assert storm.cut_short, "no kill landed on work in progress"
        print(
            f"\nfaults: {dict(world.faults)}\nkills with items unfinished: {storm.cut_short}"
            f"\nitems: {dict(states)}\nmodel requests: {len(model.calls)}"
            f"\nalerts: {len(arrivals)}, arriving {arrivals.total()} times"
            f"\nseconds to a 503, and to a notice: {sorted(storm.delays, key=lambda d: d[1])}"
        )


class Storm:
    def __init__(self, world):
        self.world, self.newsd, self.chance = world, world.newsd, world.chance
        self.size = 3 if self.newsd.on_postgres else 1
        self.poisoned, self.cut_short, self.delays = [], 0, []

    def rage(self):
        world = self.world
        self.newsd.status()
        world.is_stormy = True
        self.poisoned.append(world.publish(world.headline(f"Nvidia {RAISES}")))
        for number in range(SIGKILLS):
            world.forget_old_news()
            if number % KILLS_BETWEEN_DISASTERS == 2:
                self.lose_database()
            if number % KILLS_BETWEEN_DISASTERS == 4:
                self.jump_clock()
            if number == KILLS_BETWEEN_DISASTERS:
                self.poisoned.append(world.publish(world.headline(f"Nvidia {KILLS}")))
            self.kill(the_owner=number % 2 == 0)

    def subside(self):
        self.world.is_stormy = False
        # A restart ends the back-off of alerts that met many refusals.
        self.world.end(self.until(self.world.owner))
        self.until(self.world.is_at_rest)
        self.until(lambda: all(host.is_ready for host in self.world.hosts))
        for host in self.world.hosts:
            host.send(signal.SIGTERM)
        for host in self.world.hosts:
            assert host.stop(0) == 0, host.log

    def kill(self, *, the_owner):
        self.keep_running()
        if self.chance.random() < 0.15:
            victim = self.world.hosts[-1]
            time.sleep(self.chance.uniform(0, 0.3))  # while it is starting
        else:
            victim = (
                self.until(self.world.owner) if the_owner else self.chance.choice(self.world.hosts)
            )
            self.get_busy()
        if victim in self.world.hosts:
            self.world.end(victim)
        self.world.faults["sigkill"] += 1
        self.cut_short += bool(
            self.newsd.sql("SELECT 1 FROM items WHERE state IN ('inbox', 'finishing')")
        )

    def lose_database(self):
        """A full disk on SQLite. On PostgreSQL, a server that is away and then restarts."""
        world = self.world
        self.until(lambda: all(world.state_of(each) == "set_aside" for each in self.poisoned))
        self.until(lambda: all(host.is_ready for host in world.hosts))
        leader = self.until(world.owner)
        self.until(lambda: "Watching" in leader.log)
        self.get_busy()
        on_postgres = self.newsd.on_postgres
        outage = postgres.shut_out(self.newsd.database) if on_postgres else leader.full_disk()
        with checking_health(world, leader, outage) as delays:
            self.delays.append(delays)
            world.publish_a_few()
        if on_postgres:
            self.get_busy()
            postgres.restart()
        self.recover_from("database_outage")

    def jump_clock(self):
        for ahead_s in (2 * HOUR, -2 * HOUR):
            self.get_busy()
            set_clock(self.newsd, ahead_s)
            self.recover_from("clock_jump")

    def recover_from(self, fault):
        """With no restart to help, new news must be read and scored."""
        self.world.faults[fault] += 1
        time.sleep(0.2)
        title = self.world.publish(self.world.headline())
        self.until(lambda: self.world.state_of(title) in ("finishing", "done"))

    def get_busy(self):
        """Return at some moment in the middle of the work on new items."""
        self.world.publish_a_few()
        calls, last = self.world.model.calls, self.world.published[-1]
        enough = len(calls) + self.chance.randint(1, 30)
        self.until(lambda: len(calls) >= enough or self.is_scored_through(last))
        time.sleep(self.chance.uniform(0, 0.1))

    def is_scored_through(self, title):
        waiting = "SELECT 1 FROM items WHERE state = 'inbox'"
        return self.world.state_of(title) and not self.newsd.sql(waiting)

    def until(self, condition):
        return eventually(lambda: self.keep_running() or condition())

    def keep_running(self):
        """As systemd would. Nothing but the planted bug may end a running process by itself."""
        for host in list(self.world.hosts):
            if host.exit_status == 2 and "connection failed" in host.log and not host.is_ready:
                self.world.end(host)  # it was started while the database was restarting
            elif host.exit_status is not None:
                assert (host.exit_status, len(self.poisoned)) == (-signal.SIGKILL, 2), host.log
                self.world.end(host)
                self.world.faults["killed_by_an_item"] += 1
        while len(self.world.hosts) < self.size:
            self.world.start(dashboard=True)
