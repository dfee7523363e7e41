"""Feeds, a model and a receiver that misbehave when told to, and the hosts that run among them."""

import random
import signal
import string
import threading
from collections import Counter

from newsd.store.engine.database import Database
from newsd.store.engine.lock import daemons
from tests.fakes.feeds import rss, story
from tests.fakes.model import completion, ordinary_answer
from tests.fakes.server import Answer
from tests.faults.host import Host
from tests.harness import eventually

MODEL_TIMEOUT_S = 2
GARBAGE = ("I cannot help with that.", '{"impact_score": ', "\0\0\0", "[]")
_STAY_IN_THE_FEED = 20
_SAVED = """
    SELECT text FROM ledger JOIN items ON items.id = ledger.item_id
    WHERE title = ? AND caller = ? AND failure IS NULL
"""


class World:
    def __init__(self, newsd, server, model, seed=0):
        self.newsd, self.server, self.model = newsd, server, model
        self.chance = random.Random(seed)
        self.is_stormy = False
        self.hosts, self.ended = [], []
        self.published, self.received, self.bought_again = [], [], []
        self.faults = Counter()
        self._feeds = {"wire": {}, "paper": {}}
        self._answered, self._counting = set(), threading.Lock()
        self._weather = random.Random(seed)
        model.script = self._answer
        newsd.configure(
            llm=model.settings(timeout_s=MODEL_TIMEOUT_S),
            sources=[self._source(name) for name in self._feeds],
            destinations=[
                {"name": "ops", "kind": "webhook", "url": server.serve("/in", self._take)}
            ],
            workers={"failover_s": 4},
            alerts={"heartbeat_url": server.serve("/beat", ""), "heartbeat_every_s": 0.5},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for host in self.hosts:
            host.stop(signal.SIGKILL)

    def start(self, *, dashboard=False, **how):
        if dashboard:
            self.newsd.configure(web={"port": 0})
        is_worker = self.newsd.on_postgres and not dashboard
        self.hosts.append(Host(self.newsd, "worker" if is_worker else "run", **how))
        return self.hosts[-1]

    def end(self, host, how=signal.SIGKILL):
        self.hosts.remove(host)
        self.ended.append(host)
        return host.stop(how)

    def owner(self):
        with Database(self.newsd.database) as database:
            running = database.read(daemons, self.newsd.database)
        owners = [daemon.pid for daemon in running if daemon.owner]
        return next((host for host in self.hosts if host.pid in owners), None)

    def headline(self, company="Nvidia"):
        """One that is like no other."""
        words = ("".join(self.chance.choices(string.ascii_lowercase, k=7)) for _ in range(5))
        return f"{company} {' '.join(words)}"

    def publish(self, title, feed="wire"):
        self.published.append(title)
        self._feeds[feed] = {**self._feeds[feed], title: story(title)}
        return title

    def publish_a_few(self):
        """Three stories, of which one is told twice, and something that is not our news."""
        titles = [self.publish(self.headline()) for _ in range(3)]
        self.publish(f"UPDATE 1-{titles[0]}", "paper")
        self.publish(self.headline("Village"))

    def forget_old_news(self):
        """Like a real feed, ours drops old items, though never before they have been read."""
        stored = {title for (title,) in self.newsd.sql("SELECT title FROM items")}
        for name, feed in self._feeds.items():
            gone = stored.intersection(list(feed)[:-_STAY_IN_THE_FEED])
            self._feeds[name] = {title: xml for title, xml in feed.items() if title not in gone}

    def publish_briefly(self):
        """A story that leaves the feed as soon as it has been fetched, stored or not."""
        title = self.publish(self.headline())
        fetched = len(self.server.asked("/wire"))
        eventually(lambda: len(self.server.asked("/wire")) > fetched + 1)
        self._feeds["wire"] = {t: xml for t, xml in self._feeds["wire"].items() if t != title}
        return title

    def notices(self, key="health"):
        """The status of each notice about this incident, in order of first arrival."""
        bodies = {body["id"]: body for body in (each.json() for each in self.received)}
        return [body["status"] for body in bodies.values() if body.get("key") == key]

    def state_of(self, title):
        rows = self.newsd.sql("SELECT state FROM items WHERE title = ?", title)
        return rows[0][0] if rows else None

    def has_alerted(self, title):
        return any(each.json()["signal"]["item"]["title"] == title for each in self.alerts())

    def alerts(self):
        return [each for each in self.received if each.json()["type"] == "signal"]

    def is_at_rest(self):
        [(stored, unfinished, undelivered)] = self.newsd.sql("""SELECT
            (SELECT count(*) FROM items),
            (SELECT count(*) FROM items WHERE state IN ('inbox', 'finishing', 'following')),
            (SELECT count(*) FROM outbox WHERE state = 'waiting')""")
        return stored >= len(self.published) and not unfinished and not undelivered

    def _source(self, name):
        url = self.server.serve(f"/{name}", lambda _: rss(*self._feeds[name].values()))
        return {"name": name, "kind": "rss", "url": url, "every_s": 1}

    def _fault(self, **odds):
        """One of these faults by name, or None."""
        roll = self._weather.random()
        for name, chance in odds.items():
            if self.is_stormy and (roll := roll - chance) < 0:
                with self._counting:
                    self.faults[name] += 1
                return name
        return None

    def _answer(self, call):
        if (call.title, call.caller) in self._answered and self._is_saved(call):
            self.bought_again.append((call.title, call.caller))
        match self._fault(garbage=0.08, stall=0.02, throttle=0.01, model_error=0.02):
            case "garbage":
                return self._weather.choice(GARBAGE)
            case "stall":
                return Answer(status=504, delay_s=MODEL_TIMEOUT_S + 1)
            case "throttle":
                return Answer(status=429, headers={"Retry-After": "1"})
            case "model_error":
                return Answer("<html>Bad gateway</html>", status=502)
        self._answered.add((call.title, call.caller))
        delay_s = self.model.delay_s or self._weather.uniform(0, 0.1)
        return completion(ordinary_answer(call.caller, self.model.impact), delay_s=delay_s)

    def _is_saved(self, call):
        import psycopg

        try:
            saved = self.newsd.sql(_SAVED, call.title, call.caller)
        except psycopg.OperationalError:  # the server is restarting
            return False
        return any(text.endswith("}") for (text,) in saved)

    def _take(self, request):
        fault = self._fault(receiver_down=0.2, receiver_forgot_to_answer=0.1)
        if fault != "receiver_down":
            self.received.append(request)
        return Answer(status=503 if fault else 200, delay_s=self._weather.uniform(0, 0.02))
