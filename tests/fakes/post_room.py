"""The outbox and its delivery workers on a real database, under a clock that the test moves."""

import itertools
from contextlib import AsyncExitStack
from datetime import timedelta

from newsd.agents.local.coverage import Coverage
from newsd.alerts.delivery.factory import workers_for
from newsd.alerts.routing import queue_alerts
from newsd.config.load import Config
from newsd.config.settings import Settings
from newsd.daemon.monitor import HealthMonitor
from newsd.net.client import HttpClient
from newsd.pipeline.context import context_from
from newsd.store import items, outbox, signals
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from tests.fakes.records import NOON, a_signal, an_item

IMPACTS = {"FLASH": 0.9, "ALERT": 0.7, "DIGEST": 0.4, "FYI": 0.1}


class PostRoom:
    def __init__(self, folder):
        self.now, self._path = NOON, folder / "newsd.db"
        self.parts, self._numbers = AsyncExitStack(), itertools.count(1)

    def clock(self):
        return self.now

    async def open(self, *destinations, **settings):
        usual = {"sources": [], "network": {"allow_hosts": ["127.0.0.1"]}}
        self.settings = Settings(**{**usual, "destinations": destinations, **settings})
        self.context = context_from(Config(self.settings, None, self._path), self.clock)
        await self.restart()

    async def restart(self):
        """Nothing survives but the database."""
        await self.close()
        self.database = self.parts.enter_context(Database(self._path))
        store = await self.parts.enter_async_context(Store(self.database))
        http = await self.parts.enter_async_context(HttpClient(self.context.hosts))
        self.workers = workers_for(self.settings, store, http, self.clock, self.context.failures)
        self.monitor = HealthMonitor(self.context, store, http)

    async def close(self):
        await self.parts.aclose()

    def publish(self, title=None, ticker="NVDA", tier="ALERT", item=(), adjustment=None, **fields):
        number = next(self._numbers)
        usual = {
            "id": f"item{number:04}",
            "tickers": tuple(ticker.split()),
            "url": f"https://news.example/{number}",
            "publisher": "Wire",
            "published_at": self.now - timedelta(minutes=2),
            "first_seen_at": self.now,
        }
        news = an_item(title or f"Story number {number:04}", **usual | dict(item))
        signal = a_signal(news, IMPACTS[tier], **fields)
        stored = StoredItem(
            item=news,
            coverage=Coverage().model_dump(),
            timing=signal.timing,
            state=ItemState.DONE,
            rank=0,
        )

        def write(connection):
            items.add(connection, [stored])
            signals.add(connection, signal)
            queue_alerts(connection, self.settings, signal, self.now, adjustment)

        self.database.write(write)
        return signal

    async def deliver(self):
        """Do all that is due at this instant."""
        for worker in self.workers:
            while await worker.step() == 0:
                pass

    async def wait(self, every_s=None, **length):
        """Let time pass, delivering now, at the end, and every so many seconds between."""
        end = self.now + timedelta(**length)
        await self.deliver()
        while self.now < end:
            self.now = min(self.now + timedelta(seconds=every_s), end) if every_s else end
            await self.deliver()

    def states(self):
        return [each.state for each in self.database.read(outbox.newest)]
