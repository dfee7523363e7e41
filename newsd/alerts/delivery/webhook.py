"""Delivery to a plain webhook: everything singly, and at once."""

import asyncio
import json
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts import pacing
from newsd.alerts.channels import webhook
from newsd.alerts.channels.base import SendRate
from newsd.alerts.delivery.pending import MAX_PENDING
from newsd.alerts.delivery.worker import DeliveryWorker
from newsd.alerts.hold_policy import HoldPolicy
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.clock import Clock
from newsd.core.errors import FetchError
from newsd.core.signal import Signal
from newsd.net.client import HttpClient
from newsd.store import outbox, rate_limits
from newsd.store.engine.writer import Store
from newsd.store.outbox import Delivery
from newsd.store.rate_limits import RateLimitState

AT_ONCE = 4
_UNLIMITED = SendRate(timedelta())


class WebhookDelivery(DeliveryWorker):
    def __init__(
        self,
        settings: Settings,
        destination: DestinationSettings,
        store: Store,
        now: Clock,
        http: HttpClient,
    ) -> None:
        super().__init__(settings, destination, store, now)
        self._http = http

    async def step(self) -> float | None:
        now = self._now()
        wait_s, due, signals = await self._store.read(self._next, now, tuple(self._tried))
        if not due:
            return wait_s or None
        await asyncio.gather(*(self._deliver(each, signals.get(each.id)) for each in due))
        return 0

    def _next(
        self, connection: Connection, now: datetime, skip: tuple[str, ...]
    ) -> tuple[float, list[Delivery], dict[str, Signal]]:
        destination = self._destination
        if wait_s := pacing.wait_s(rate_limits.of(connection, destination.name), _UNLIMITED, now):
            then = now + timedelta(seconds=wait_s)
            return wait_s * len(outbox.waiting(connection, destination.name, then, 1, skip)), [], {}
        policy = HoldPolicy(destination, now, summaries_come=self._settings.summary.enabled)
        policy = replace(policy, last_chance=self._last_chance)
        limit = MAX_PENDING if destination.wait_for_summary_s else AT_ONCE
        waiting = outbox.waiting(connection, destination.name, now, limit, skip)
        due = [each for each in waiting if not policy.hold_on(each)][:AT_ONCE]
        return 0, due, outbox.signals_of(connection, due)

    async def _deliver(self, delivery: Delivery, signal: Signal | None) -> None:
        content = json.loads(delivery.body or "{}")
        if signal:
            content["signal"] = signal.model_dump(mode="json")
        try:
            await webhook.post(self._http, self._destination, delivery.kind, delivery.id, content)
        except FetchError as error:
            if throttle_s := pacing.throttle_s(error, delivery.attempts):
                limits = RateLimitState(throttled_until=self._now() + timedelta(seconds=throttle_s))
                await self._store.write(self._throttle, limits)
            await self._record(self._failure([delivery], error))
        else:
            await self._record(lambda db: outbox.record_sent(db, [delivery], self._now()))
            self._note_sent([delivery])

    def _throttle(self, connection: Connection, limits: RateLimitState) -> None:
        """Of several requests refused together, the one told to wait longest decides."""
        name, now = self._destination.name, self._now()
        longest = max(
            limits, rate_limits.of(connection, name), key=lambda p: p.throttled_until or now
        )
        rate_limits.save(connection, name, longest)
