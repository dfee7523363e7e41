"""Delivery to a person: one message at a time, worded as it leaves, at the channel's pace."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, partial
from itertools import takewhile

import structlog
from sqlalchemy import Connection

from newsd.alerts import pacing
from newsd.alerts.buttons import button_rows, with_votes_ticked
from newsd.alerts.channels.base import Channel, RejectedError
from newsd.alerts.channels.catalogue import channel_for
from newsd.alerts.compose import MAX_ALERTS_IN_FULL, alert_message
from newsd.alerts.delivery.digests import queue_digest
from newsd.alerts.delivery.edits import Edit, EditFinder, SentMessage, editable_messages
from newsd.alerts.delivery.pending import PendingDeliveries, accounts_as_routed, load_pending
from newsd.alerts.delivery.worker import DeliveryWorker, Write
from newsd.alerts.edit_policy import Shown, retry_at
from newsd.alerts.message import Line, Message, most_that_fit, prose, split_to_fit, truncate_to_fit
from newsd.alerts.notices import notice_message
from newsd.core.errors import FetchError
from newsd.core.urgency import highest_tier
from newsd.store import outbox, rate_limits, telegram
from newsd.store.outbox import Delivery, DeliveryKind, DeliveryState
from newsd.store.rate_limits import RateLimitState
from newsd.stories.account import Account

log = structlog.get_logger()

_DIGEST_AGAIN = timedelta(seconds=30)
_LOOK_FOR_ALERTS_S = 0.25
_TEXTS = (DeliveryKind.DIGEST, DeliveryKind.TEXT, DeliveryKind.REPLY)


@dataclass(frozen=True)
class _Outcome:
    record: Write
    throttle_s: float = 0


_Call = Callable[[], Awaitable[_Outcome]]


class ChatDelivery(DeliveryWorker):
    _next_digest_at: datetime | None = None

    @cached_property
    def _channel(self) -> Channel:
        return channel_for(self._destination, self._http, self._settings.network.allow_hosts)

    @cached_property
    def _edits(self) -> EditFinder:
        return EditFinder(self._store, self._rewording)

    async def step(self) -> float | None:
        now, destination = self._now(), self._destination
        if destination.digests and now >= (self._next_digest_at or now):
            await self._queue_digest(now)
        pending, editable, limits = await self._store.read(self._load, now)
        snoozed = list(filter(pending.policy.is_snoozed, pending.waiting))
        if snoozed and destination.digests:
            state = DeliveryState.FOR_DIGEST
            await self._store.write(outbox.change, snoozed, state=state, reason="snoozed")
            return 0
        call = self._next_call(pending) or await self._next_edit(pending, editable, now)
        if wait_s := pacing.wait_s(limits, self._channel.rate, now):
            return wait_s if call or pending.waiting else None
        if call is None:
            return None
        outcome = await call()
        limits = pacing.after_call(limits, self._channel.rate, self._now(), outcome.throttle_s)

        def record(connection: Connection) -> None:
            outcome.record(connection)
            rate_limits.save(connection, destination.name, limits)
            if moved_to := self._channel.moved_to:
                telegram.save_move(connection, destination.chat, moved_to)

        await self._record(record)
        return 0

    async def _queue_digest(self, now: datetime) -> None:
        self._next_digest_at = now + _DIGEST_AGAIN
        with self._failures.contain("digest"):
            slot = await self._store.write(
                queue_digest, self._settings, self._destination, now, self._channel.fits
            )
            self._next_digest_at = slot.at

    def _load(
        self, connection: Connection, now: datetime
    ) -> tuple[PendingDeliveries, list[SentMessage], RateLimitState]:
        name, pending = self._destination.name, self._pending(connection, now)
        return pending, editable_messages(connection, name), rate_limits.of(connection, name)

    def _pending(self, connection: Connection, now: datetime) -> PendingDeliveries:
        skip = tuple(self._tried)
        waiting, policy = load_pending(connection, self._settings, self._destination, now, skip)
        return PendingDeliveries(waiting, replace(policy, last_chance=self._last_chance))

    def _next_call(self, pending: PendingDeliveries) -> _Call | None:
        """The next message to send: alerts, then notices, then digests."""
        if alerts := pending.policy.next_alerts(pending.waiting):
            return partial(self._send_alerts, alerts)
        # A notice that is held keeps back those behind it, so that they arrive in order.
        in_order = (each for each in pending.waiting if each.kind is DeliveryKind.NOTICE)
        if notices := list(takewhile(lambda each: not pending.policy.hold_on(each), in_order)):
            return partial(self._send_notices, notices[:1] if notices[0].rejected else notices)
        texts = (d for d in pending.waiting if d.kind in _TEXTS)
        if due := [each for each in texts if not pending.policy.hold_on(each)]:
            return partial(self._send_part, min(due, key=lambda each: (each.queued_at, each.id)))
        return None

    async def _next_edit(
        self, pending: PendingDeliveries, editable: Sequence[SentMessage], now: datetime
    ) -> _Call | None:
        """None while an alert is about to go, as the edit would use up the rate limit."""
        soon = replace(pending.policy, now=now + 2 * self._channel.rate.gap)
        if soon.next_alerts(pending.waiting):
            return None
        edit = await self._edits.next_edit(editable, now, last_chance=self._last_chance)
        return partial(self._edit, edit) if edit else None

    async def _send_alerts(self, alerts: Sequence[Delivery]) -> _Outcome:
        """Send as many as fit. The rest stay waiting, for the next message."""
        now = self._now()
        accounts = await self._store.read(accounts_as_routed, alerts)

        def wording(count: int) -> Message:
            message = self._wording(alerts[:count], accounts[:count], now)
            return message or _bare_message(alerts[:count])

        count = 1
        with self._failures.contain("fitting messages"):
            count = most_that_fit(len(alerts), lambda count: self._channel.fits(wording(count)))
        worded_at = now if count <= MAX_ALERTS_IN_FULL else None
        return await self._send(alerts[:count], wording(count), worded_at=worded_at)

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
        worded_at: datetime | None = None,
        parts_left: int = 0,
    ) -> _Outcome:
        """With `worded_at`, the message may be filled in later."""
        first = together[0]
        message_id = " ".join([*(each.id for each in together), str(first.parts_sent)])
        try:
            with self._bugs_as_rejections():
                message = truncate_to_fit(message, self._channel.fits)
                reference = await self._channel.send(message, message_id)
        except FetchError as error:
            failures = max(each.attempts for each in together)
            return _Outcome(self._failure(together, error), pacing.throttle_s(error, failures))
        if parts_left:
            progress = {"parts_sent": first.parts_sent + 1, "attempts": 0, "last_error": None}
            return _Outcome(lambda db: outbox.change(db, together, **progress))
        self._note_sent(together)
        now, editing = self._now(), {}
        if worded_at and reference:
            shown = Shown(message=message, first_at=worded_at, last_at=worded_at)
            editing = {"edit_reference": reference, "body": shown.model_dump_json()}
        return _Outcome(lambda db: outbox.record_sent(db, together, now, **editing))

    async def _edit(self, edit: Edit) -> _Outcome:
        """The alert has arrived, so a failure here is never a failed delivery."""
        first, now = edit.alerts[0], self._now()
        values: dict[str, object] = {}
        throttle_s = 0.0
        try:
            with self._bugs_as_rejections():
                # An edit replaces the buttons, so it must repeat the tick on a vote.
                buttons = await self._store.read(with_votes_ticked, edit.message.buttons)
                message = edit.message.model_copy(update={"buttons": buttons})
                request = self._channel.edit(first.edit_reference or "", message)
                if await self._unless_an_alert_is_due(request):
                    values["body"] = edit.shown.after_edit(edit.message, now).model_dump_json()
        except FetchError as error:
            log.info("Message not filled in", id=first.id, error=str(error))
            throttle_s = pacing.throttle_s(error, 0)
            if isinstance(error, RejectedError):
                values["edit_reference"] = None
        values = values or {"next_try_at": retry_at(edit.shown, now)}
        return _Outcome(lambda db: outbox.change(db, edit.alerts, **values), throttle_s)

    async def _unless_an_alert_is_due(self, request: Coroutine[None, None, None]) -> bool:
        """Make the request, but give it up rather than keep an alert waiting. True if it ended."""
        task = asyncio.create_task(request)
        try:
            while not (await asyncio.wait([task], timeout=_LOOK_FOR_ALERTS_S))[0]:
                pending = await self._store.read(self._pending, self._now())
                if pending.policy.next_alerts(pending.waiting):
                    return False
            task.result()
            return True
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    def _wording(
        self, alerts: Sequence[Delivery], accounts: Sequence[Account], now: datetime
    ) -> Message | None:
        """The message for these alerts, or None if wording it raised an error."""
        reasons, language = {each.id: each.reason for each in alerts}, self._destination.language
        with self._failures.contain("wording"):
            message = alert_message(accounts, language, now, reasons)
            if not self._destination.has_buttons:
                return message
            rows = button_rows([each.signal for each in accounts], language)
            return message.model_copy(update={"buttons": rows})
        return None

    def _rewording(
        self, alerts: Sequence[Delivery], accounts: Sequence[Account], now: datetime
    ) -> Message | None:
        message = self._wording(alerts, accounts, now)
        message = message and truncate_to_fit(message, self._channel.fits)
        return message if message and self._channel.fits(message) else None


def _bare_message(alerts: Sequence[Delivery]) -> Message:
    """The tier, tickers and headlines from the outbox, for when wording them properly fails."""
    urgency = highest_tier(each.urgency for each in alerts)
    lines = (Line(text=f"{' '.join(each.tickers)} {each.title}".strip()) for each in alerts)
    return Message(title=str(urgency), lines=tuple(lines), urgency=urgency)
