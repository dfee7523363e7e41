"""A destination's waiting deliveries, and the stories that they tell."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.alerts.hold_policy import HoldPolicy, hold_window_of
from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.store import items, outbox, portfolio, quotes, snoozes
from newsd.store.outbox import Delivery
from newsd.stories.account import Account
from newsd.stories.price_line import Position

MAX_PENDING = 500
_FOR_EVER = datetime(9999, 1, 1, tzinfo=UTC)


class PendingDeliveries(NamedTuple):
    waiting: list[Delivery]
    policy: HoldPolicy


def load_pending(
    connection: Connection,
    settings: Settings,
    destination: DestinationSettings,
    now: datetime,
    skip: tuple[str, ...] = (),
) -> PendingDeliveries:
    """Notices come last, in their order. Skipping one also skips those behind it."""
    waiting = outbox.waiting(connection, destination.name, _FOR_EVER, MAX_PENDING, skip)
    notices = outbox.waiting_notices(connection, destination.name)
    waiting += takewhile(lambda notice: notice.id not in skip, notices)
    policy = load_policy(connection, settings, destination, now) if waiting else None
    return PendingDeliveries(waiting, policy or HoldPolicy(destination, now))


def load_policy(
    connection: Connection, settings: Settings, destination: DestinationSettings, now: datetime
) -> HoldPolicy:
    told, snoozed = [], {}
    if destination.is_person:
        told = outbox.told(connection, destination.name, now - hold_window_of(destination), now)
        snoozed = snoozes.active(connection, now)
    return HoldPolicy(destination, now, told, snoozed, settings.summary.enabled)


def signals_as_routed(connection: Connection, alerts: Sequence[Delivery]) -> dict[str, Signal]:
    """Their signals, with the tier and the late mark that routing gave them."""
    signals = outbox.signals_of(connection, alerts)
    return {
        each.id: signals[each.id].model_copy(update={"urgency": each.urgency, "late": each.late})
        for each in alerts
    }


def accounts_as_routed(connection: Connection, alerts: Sequence[Delivery]) -> list[Account]:
    signals = signals_as_routed(connection, alerts).values()
    members = items.story_members(connection, [signal.item.story_id for signal in signals])
    return [
        Account(signal, members[signal.item.story_id], _positions(connection, signal.item))
        for signal in signals
    ]


def _positions(connection: Connection, item: Item) -> list[Position]:
    """From what is stored, as an alert never waits for a price. A move keeps its own."""
    if report := item.facts.move:
        latest = {move.ticker: move.quote for move in report.moves}
    else:
        latest = quotes.latest(connection, item.tickers + item.neighbours or item.touches)
    shares = portfolio.shares_held(connection)
    return [Position(quote, shares.get(ticker)) for ticker, quote in latest.items()]
