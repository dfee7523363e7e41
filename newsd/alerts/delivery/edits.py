"""Finds the sent message that is due to be filled in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.alerts.delivery.pending import accounts_as_routed
from newsd.alerts.edit_policy import EDIT_WITHIN, Shown, edit_at, shown_by
from newsd.alerts.hold_policy import in_reading_order
from newsd.alerts.message import Message
from newsd.store import outbox
from newsd.store.engine.writer import Store
from newsd.store.outbox import Delivery
from newsd.stories.account import Account

Wording = Callable[[Sequence[Delivery], Sequence[Account], datetime], Message | None]


class SentMessage(NamedTuple):
    alerts: list[Delivery]
    """In the order in which it shows them."""
    version: int
    """Changes when one of its stories gains an item, or one of its signals a new summary."""


class Edit(NamedTuple):
    alerts: list[Delivery]
    shown: Shown
    message: Message


def editable_messages(connection: Connection, destination: str) -> list[SentMessage]:
    messages: defaultdict[str | None, list[tuple[Delivery, int]]] = defaultdict(list)
    for alert, version in outbox.editable(connection, destination):
        messages[alert.sent_in].append((alert, version))
    return [
        SentMessage(
            in_reading_order([alert for alert, _ in together]),
            sum(version for _, version in together),
        )
        for together in messages.values()
    ]


class EditFinder:
    """Words a message again only when its version has changed, and caches the result."""

    def __init__(self, store: Store, wording: Wording) -> None:
        self._store, self._wording = store, wording
        self._worded: dict[str, tuple[int, Message | None]] = {}

    async def next_edit(
        self, messages: Sequence[SentMessage], now: datetime, *, last_chance: bool
    ) -> Edit | None:
        for gone in self._worded.keys() - {sent.alerts[0].id for sent in messages}:
            del self._worded[gone]
        for sent in messages:
            first, shown = sent.alerts[0], shown_by(sent.alerts[0])
            if now >= shown.first_at + EDIT_WITHIN:
                await self._store.write(outbox.change, sent.alerts, edit_reference=None)
            elif now >= first.next_try_at and (wanted := await self._wanted(sent, shown)):
                due_at = edit_at(shown, wanted, last_chance=last_chance)
                if due_at and due_at <= now:
                    return Edit(sent.alerts, shown, wanted)
        return None

    async def _wanted(self, sent: SentMessage, shown: Shown) -> Message | None:
        version, message = self._worded.get(sent.alerts[0].id, (None, None))
        if version != sent.version:
            accounts = await self._store.read(accounts_as_routed, sent.alerts)
            message = self._wording(sent.alerts, accounts, shown.first_at)
            self._worded[sent.alerts[0].id] = sent.version, message
        return message
