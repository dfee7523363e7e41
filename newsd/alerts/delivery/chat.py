"""Delivery to a person: one message at a time, worded as it leaves, at the channel's pace."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from itertools import takewhile

import structlog
from sqlalchemy import Connection

from newsd.alerts import pacing
from newsd.alerts.channels.base import Channel, RejectedError
from newsd.alerts.channels.catalogue import channel_for
from newsd.alerts.compose import MAX_ALERTS_IN_FULL, alert_message
from newsd.alerts.delivery.pending import PendingDeliveries, load_pending, queue_digest
from newsd.alerts.delivery.worker import DeliveryWorker
from newsd.alerts.hold_policy import in_reading_order
from newsd.alerts.message import Line, Message, most_that_fit, prose, split_to_fit, truncate_to_fit
from newsd.alerts.notices import notice_message
from newsd.core.errors import FetchError
from newsd.core.signal import Signal
from newsd.store import outbox, rate_limits
from newsd.store.outbox import Delivery, DeliveryKind, DeliveryState
from newsd.store.rate_limits import RateLimitState

log = structlog.get_logger()

EDIT_WITHIN = timedelta(hours=1)
_EDIT_AGAIN = _DIGEST_AGAIN = timedelta(seconds=30)

Record = Callable[[Connection], None]


@dataclass(frozen=True)
class _Outcome:
    record: Record
    throttle_s: float = 0


class ChatDelivery(DeliveryWorker):
    _next_digest_at: datetime | None = None

    @cached_property
    def _channel(self) -> Channel:
        return channel_for(self._destination, self._http, self._settings.network.allow_hosts)

    async def step(self) -> float | None:
        now, destination = self._now(), self._destination
        if destination.digests and now >= (self._next_digest_at or now):
            await self._queue_digest(now)
        pending, editable, limits = await self._store.read(self._look, now, tuple(self._tried))
        if destination.digests and (
            snoozed := list(filter(pending.policy.is_snoozed, pending.waiting))
        ):
            state = DeliveryState.FOR_DIGEST
            await self._store.write(outbox.change, snoozed, state=state, reason="snoozed")
            return 0
        call = self._next_call(pending, editable, now)
        if wait_s := pacing.wait_s(limits, self._channel.rate, now):
            return wait_s if call or pending.waiting else None
        if call is None:
            return None
        outcome = await call()
        limits = pacing.after_call(limits, self._channel.rate, self._now(), outcome.throttle_s)

        def record(connection: Connection) -> None:
            outcome.record(connection)
            rate_limits.save(connection, destination.name, limits)

        await self._record(record)
        return 0

    async def _queue_digest(self, now: datetime) -> None:
        self._next_digest_at = now + _DIGEST_AGAIN
        with self._failures.contain("digest"):
            slot = await self._store.write(queue_digest, self._settings, self._destination, now)
            self._next_digest_at = slot.at

    def _look(
        self, connection: Connection, now: datetime, skip: tuple[str, ...]
    ) -> tuple[PendingDeliveries, list[Delivery], RateLimitState]:
        name = self._destination.name
        waiting, policy = load_pending(connection, self._settings, self._destination, now, skip)
        pending = PendingDeliveries(waiting, replace(policy, last_chance=self._last_chance))
        return pending, outbox.editable(connection, name), rate_limits.of(connection, name)

    def _next_call(
        self, pending: PendingDeliveries, editable: Sequence[Delivery], now: datetime
    ) -> Callable[[], Awaitable[_Outcome]] | None:
        """The next request to make: alerts, then notices, then digests, then edits."""
        if alerts := pending.policy.next_alerts(pending.waiting):
            return partial(self._send_alerts, alerts)
        # A notice that is held keeps back those behind it, so that they arrive in order.
        in_order = (each for each in pending.waiting if each.kind is DeliveryKind.NOTICE)
        if notices := list(takewhile(lambda each: not pending.policy.hold_on(each), in_order)):
            return partial(self._send_notices, notices[:1] if notices[0].rejected else notices)
        texts = (d for d in pending.waiting if d.kind in (DeliveryKind.DIGEST, DeliveryKind.TEXT))
        if due := [each for each in texts if not pending.policy.hold_on(each)]:
            return partial(self._send_part, min(due, key=lambda each: (each.queued_at, each.id)))
        for first in editable:
            together = [each for each in editable if each.sent_in == first.sent_in]
            if now >= first.next_try_at and all(each.has_summary for each in together):
                return partial(self._add_summaries, in_reading_order(together))
        return None

    async def _send_alerts(self, alerts: Sequence[Delivery]) -> _Outcome:
        """As many as fit; the rest stay waiting, for the next message."""
        signals, now = await self._store.read(outbox.signals_of, alerts), self._now()

        def wording(count: int) -> Message:
            return self._wording(alerts[:count], signals, now)

        count = 1
        with self._failures.contain("fitting messages"):
            count = most_that_fit(len(alerts), lambda count: self._channel.fits(wording(count)))
        unfinished = any(signals[each.id].summary_en is None for each in alerts[:count])
        edit = unfinished and count <= MAX_ALERTS_IN_FULL and self._settings.summary.enabled
        return await self._send(alerts[:count], wording(count), edit=edit)

    async def _send_notices(self, notices: Sequence[Delivery]) -> _Outcome:
        def wording(count: int) -> Message:
            return notice_message(notices[:count], self._destination)

        count = most_that_fit(len(notices), lambda count: self._channel.fits(wording(count)))
        return await self._send(notices[:count], wording(count))

    async def _send_part(self, delivery: Delivery) -> _Outcome:
        try:
            with self._bugs_as_rejections():
                body = json.loads(delivery.body or "{}")
                whole = Message(**body) if delivery.kind is DeliveryKind.DIGEST else prose(**body)
                parts = split_to_fit(whole, self._channel.fits)
        except RejectedError as error:
            return _Outcome(self._failure([delivery], error))
        number = min(delivery.parts_sent + 1, len(parts))
        return await self._send([delivery], parts[number - 1], parts_left=len(parts) - number)

    async def _send(
        self,
        together: Sequence[Delivery],
        message: Message,
        *,
        edit: bool = False,
        parts_left: int = 0,
    ) -> _Outcome:
        first = together[0]
        message_id = " ".join([*(each.id for each in together), str(first.parts_sent)])
        try:
            with self._bugs_as_rejections():
                reference = await self._channel.send(
                    truncate_to_fit(message, self._channel.fits), message_id
                )
        except FetchError as error:
            failures = max(each.attempts for each in together)
            return _Outcome(self._failure(together, error), pacing.throttle_s(error, failures))
        if parts_left:
            progress = {"parts_sent": first.parts_sent + 1, "attempts": 0, "last_error": None}
            return _Outcome(lambda db: outbox.change(db, together, **progress))
        self._note_sent(together)
        now, reference = self._now(), reference if edit else None
        return _Outcome(lambda db: outbox.record_sent(db, together, now, reference))

    async def _add_summaries(self, together: Sequence[Delivery]) -> _Outcome:
        """The alert has arrived, so a failure here is never a failed delivery."""
        first, now = together[0], self._now()
        sent_at, signals = first.sent_at or now, await self._store.read(outbox.signals_of, together)
        blank = {"summary_en": None, "summary_zh": None}
        as_sent = {id_: signal.model_copy(update=blank) for id_, signal in signals.items()}
        message = truncate_to_fit(self._wording(together, signals, sent_at), self._channel.fits)
        adds_something = message != self._wording(together, as_sent, sent_at)
        try:
            if adds_something and self._channel.fits(message) and now < sent_at + EDIT_WITHIN:
                with self._bugs_as_rejections():
                    await self._channel.edit(first.edit_reference or "", message)
        except FetchError as error:
            log.info("Summary not added", id=first.id, error=str(error))
            if not isinstance(error, RejectedError):
                later = now + _EDIT_AGAIN
                return _Outcome(
                    lambda db: outbox.change(db, together, next_try_at=later),
                    pacing.throttle_s(error, 0),
                )
        return _Outcome(lambda db: outbox.change(db, together, edit_reference=None))

    def _wording(
        self, alerts: Sequence[Delivery], signals: dict[str, Signal], now: datetime
    ) -> Message:
        as_routed = [signals[a.id].model_copy(update={"urgency": a.urgency}) for a in alerts]
        reasons = {each.id: each.reason for each in alerts}
        with self._failures.contain("wording"):
            return alert_message(as_routed, self._destination.language, now, reasons)
        return _bare_message(alerts)


def _bare_message(alerts: Sequence[Delivery]) -> Message:
    """The tier, tickers and headlines from the outbox, for when wording them properly fails."""
    urgency = max((each.urgency for each in alerts), key=lambda tier: tier.rank)
    lines = (Line(text=f"{' '.join(each.tickers)} {each.title}".strip()) for each in alerts)
    return Message(title=str(urgency), lines=tuple(lines), urgency=urgency)
