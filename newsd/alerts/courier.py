"""Emptying one destination's share of the outbox. Each has its own, so none waits for another."""

import asyncio
import contextlib
from collections.abc import Collection
from datetime import datetime, timedelta

import structlog

from newsd.alerts.webhook import send_signal
from newsd.config.settings import DestinationSettings
from newsd.core.clock import Clock
from newsd.core.errors import FetchError, StoreError
from newsd.net.client import HttpClient
from newsd.store import outbox
from newsd.store.outbox import Delivery
from newsd.store.writer import Store

log = structlog.get_logger()

AT_ONCE = 4
FIRST_RETRY_S = 1
LONGEST_RETRY_S = 300
_LOOK_AGAIN_S = 0.5
_GONE = 410


def next_try_at(error: FetchError, failures_before: int, now: datetime) -> datetime | None:
    """Only 410 Gone ends the trying: any other refusal may be a mistake that the user can mend."""
    if error.status == _GONE:
        return None
    back_off_s = min(FIRST_RETRY_S * 2 ** min(failures_before, 20), LONGEST_RETRY_S)
    return now + timedelta(seconds=max(back_off_s, error.retry_after_s or 0))


class Courier:
    def __init__(
        self, destination: DestinationSettings, store: Store, http: HttpClient, now: Clock
    ) -> None:
        self._destination, self._store, self._http, self._now = destination, store, http, now
        self._wake = asyncio.Event()
        self._stopping = False
        self._throttled_until = now()
        self.sent = 0

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        """Make `run` return once nothing is due."""
        self._stopping = True
        self.wake()

    async def run(self, *, once_each: bool = False) -> None:
        tried: set[str] = set()
        while True:
            self._wake.clear()
            stopping = self._stopping
            try:
                batch = await self._deliver_due(skip=tried, obey_throttle=not once_each)
            except StoreError as error:
                log.error("Cannot use the outbox", error=str(error))
                batch = []
                await asyncio.sleep(5)
            if once_each:
                tried.update(batch)
            if batch:
                continue
            if stopping:
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), _LOOK_AGAIN_S)

    async def _deliver_due(self, skip: Collection[str], obey_throttle: bool) -> list[str]:
        """Try the next few alerts, and return their ids."""
        if obey_throttle and self._now() < self._throttled_until:
            return []
        name = self._destination.name
        due = await self._store.read(outbox.due, name, self._now(), AT_ONCE, skip)
        await asyncio.gather(*map(self._deliver, due))
        return [delivery.signal.id for delivery in due]

    async def _deliver(self, delivery: Delivery) -> None:
        where = {"signal": delivery.signal.id, "destination": delivery.destination}
        try:
            await send_signal(self._http, self._destination, delivery.signal)
        except FetchError as error:
            again_at = next_try_at(error, delivery.attempts, self._now())
            if error.retry_after_s:
                self._throttled_until = self._now() + timedelta(seconds=error.retry_after_s)
            await self._store.write(outbox.record_failure, delivery, str(error), again_at)
            if again_at is None:
                log.error("Alert refused for good", error=str(error), **where)
            elif not delivery.attempts:
                log.warning(
                    "Alert not delivered; it stays in the outbox", error=str(error), **where
                )
        else:
            await self._store.write(outbox.record_sent, delivery, self._now())
            self.sent += 1
            log.info("Alert delivered", **where)
