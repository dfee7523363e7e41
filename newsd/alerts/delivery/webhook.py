"""Delivery to a plain webhook: everything singly, and at once."""

import asyncio
import json
from datetime import datetime, timedelta
from functools import cached_property

from sqlalchemy import Connection

from newsd.alerts import pacing
from newsd.alerts.channels import webhook
from newsd.alerts.channels.base import SendRate
from newsd.alerts.delivery.pending import MAX_PENDING, accounts_as_routed
from newsd.alerts.delivery.worker import LOOK_AGAIN_S, DeliveryWorker
from newsd.alerts.hold_policy import HoldPolicy
from newsd.config.destinations import Language
from newsd.core.errors import FetchError
from newsd.core.urgency import Urgency
from newsd.core.waiting import wait_for_event
from newsd.store import outbox, rate_limits
from newsd.store.outbox import Delivery
from newsd.store.rate_limits import RateLimitState
from newsd.stories.account import Account
from newsd.stories.facts import facts_of
from newsd.stories.price_line import price_line, worth_showing

AT_ONCE = 4
_UNLIMITED = SendRate(timedelta())


class WebhookDelivery(DeliveryWorker):
    @cached_property
    def _posting(self) -> dict[str, asyncio.Task[None]]:
        """The requests that are open, by delivery id."""
        return {}

    async def run(self, *, once_each: bool = False) -> None:
        try:
            await super().run(once_each=once_each)
            if self._posting:
                await asyncio.wait(self._posting.values())
        finally:
            for task in self._posting.values():
                task.cancel()
            await asyncio.gather(*self._posting.values(), return_exceptions=True)

    async def step(self) -> float | None:
        """Start what is due beside the requests still open, so that none waits for a slow one."""
        self._wake.clear()
        for id_ in [id_ for id_, task in self._posting.items() if task.done()]:
            self._posting.pop(id_).result()
        skip = (*self._tried, *self._posting)
        wait_s, due, accounts = await self._store.read(self._next, self._now(), skip)
        for each in due:
            # A FLASH has extra slots, in case every other request is hanging.
            if len(self._posting) < AT_ONCE * (2 if each.urgency is Urgency.FLASH else 1):
                task = asyncio.create_task(self._deliver(each, accounts.get(each.id)))
                task.add_done_callback(lambda _: self.wake())
                self._posting[each.id] = task
        if not self._posting:
            return wait_s or None
        await wait_for_event(self._wake, LOOK_AGAIN_S)
        return 0

    def _next(
        self, connection: Connection, now: datetime, skip: tuple[str, ...]
    ) -> tuple[float, list[Delivery], dict[str, Account]]:
        """How long the service must be left alone, or else what is due and its stories."""
        destination, name = self._destination, self._destination.name
        wait_s = pacing.wait_s(rate_limits.of(connection, name), _UNLIMITED, now)
        due_by = now + timedelta(seconds=wait_s)
        limit = MAX_PENDING if destination.wait_for_summary_s else AT_ONCE
        waiting = outbox.waiting(connection, name, due_by, limit, skip)
        # Notices go one at a time, to arrive in order. Only a FLASH goes ahead of one.
        for notice in outbox.waiting_notices(connection, name)[:1]:
            if notice.id not in skip and notice.next_try_at <= due_by:
                waiting.insert(sum(each.urgency is Urgency.FLASH for each in waiting), notice)
        if wait_s:
            return wait_s if waiting else 0, [], {}
        policy = HoldPolicy(
            destination,
            now,
            summaries_enabled=self._settings.summary.enabled,
            last_chance=self._last_chance,
        )
        due = [each for each in waiting if not policy.hold_on(each)][:AT_ONCE]
        accounts = accounts_as_routed(connection, [each for each in due if each.is_signal])
        return 0, due, {account.signal.id: account for account in accounts}

    async def _deliver(self, delivery: Delivery, account: Account | None) -> None:
        try:
            with self._bugs_as_rejections():
                content = json.loads(delivery.body or "{}")
                if account:
                    content["signal"] = account.signal.model_dump(mode="json")
                    with self._failures.contain("wording"):
                        content["story"] = _story_of(account, self._destination.language)
                        content["quotes"] = _quotes_of(
                            account, self._destination.language, self._now()
                        )
                await webhook.post(
                    self._http, self._destination, delivery.kind, delivery.id, content
                )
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


def _story_of(account: Account, language: Language) -> dict[str, object]:
    """The signal's story, as it stands when the request is made."""
    return {
        "id": account.signal.item.story_id,
        "label": account.description(language).label,
        "reports": len(account.reports),
        "facts": [fact.model_dump(mode="json") for fact in facts_of(account.reports)],
    }


def _quotes_of(account: Account, language: Language, now: datetime) -> list[dict[str, object]]:
    fields = {"ticker", "price", "last_close", "currency", "traded_at", "extended"}
    return [
        {
            **each.quote.model_dump(mode="json", include=fields),
            "change_pct": round(each.quote.change_pct, 2),
            "shares": each.shares,
            "value_change": each.value_change,
            "value_currency": each.currency,
            "text": price_line(each, now).say(language),
        }
        for each in worth_showing(account.positions, now)
    ]
