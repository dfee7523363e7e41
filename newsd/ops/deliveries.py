"""The outbox as the commands and the dashboard show it, and working it without a daemon."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts.delivery.pending import load_policy
from newsd.alerts.hold_policy import Hold, HoldPolicy, HoldReason, slots_around
from newsd.alerts.preview import WouldSend, simulate
from newsd.config.destinations import DestinationSettings
from newsd.core.clock import describe_duration
from newsd.core.errors import InputError
from newsd.core.paging import WHOLE, Excerpt, Window
from newsd.core.record import Record
from newsd.core.signal import Signal
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency
from newsd.pipeline.context import AppContext
from newsd.pipeline.rescoring import Period, count_from_other_models, signals_under
from newsd.store import outbox, rate_limits, watchlist
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.store.outbox import REQUESTED, Delivery, DeliveryState
from newsd.watchlist.rules import Rules, current_rules

PREVIEW_DAYS = 7

_HOLDS = {
    HoldReason.RETRY: "the last try failed, and newsd waits before the next",
    HoldReason.RATE_LIMIT: "the service asked newsd to wait (its rate limit)",
    HoldReason.QUIET_HOURS: "these are the destination's quiet hours (quiet_hours)",
    HoldReason.SNOOZED: "its tickers are snoozed",
    HoldReason.SUMMARY: "it waits for its summary (wait_for_summary_s)",
    HoldReason.BURST: "alerts that come close together go in one message (burst_s)",
    HoldReason.FOLLOW_UP: (
        "the company had an alert lately, so this one goes sooner only with another alert or in a "
        "digest (follow_up_min)"
    ),
}
_REASONS = {
    "snoozed": "its tickers were snoozed",
    "muted": "it was muted by your feedback",
    "raised": "it was raised by your feedback",
    "ticker_rule": "it is below its ticker's min_urgency",
    REQUESTED: "you overrode its mute",
}
_SAME_MOMENT = timedelta(seconds=5)
_STRANDED = "the config no longer has a destination of that name"


class DeliveryReport(Record):
    id: str
    destination: str
    kind: str
    state: str
    urgency: Urgency
    tickers: tuple[str, ...]
    title: str
    queued_at: datetime
    sent_at: datetime | None
    sent_in: str | None
    attempts: int
    last_error: str | None
    reason: str | None
    """Why it is waiting, or went otherwise than it was scored."""
    due_at: datetime | None
    """The end of its hold, or the time of the digest that it waits for."""
    why: str | None
    """`reason` in plain words."""


class PreviewedSignal(Record):
    id: str
    urgency: Urgency
    tickers: tuple[str, ...]
    title: str
    topics: tuple[str, ...]
    rules: list[str]
    """In words, the user's rules that changed how it is told."""


class PreviewedMessage(Record):
    at: datetime
    kind: str
    """`alert` or `digest`."""
    signals: list[PreviewedSignal]


class Preview(Record):
    destination: str
    interruptions: int
    interruptions_sent: int
    """How many alert messages the destination of this name really got in the same days."""
    digests: int
    messages: list[PreviewedMessage]
    scored_otherwise: int
    """How many signals of these days came from other models or prompts than the config's."""


def destinations_named(context: AppContext, names: Sequence[str]) -> list[DestinationSettings]:
    """All of them, if no name is given."""
    known = {each.name: each for each in context.settings.destinations}
    if not known:
        raise InputError("there is no destination; add [[destinations]], or run: newsd init")
    if unknown := [name for name in names if name not in known]:
        typed = shorten(one_line(unknown[0]), 40)
        raise InputError(f"no destination is called {typed!r}; there are {', '.join(known)}")
    return [known[name] for name in dict.fromkeys(names or known)]


def recent_deliveries(
    connection: Connection,
    context: AppContext,
    window: Window = WHOLE,
    *,
    destination: str | None = None,
    states: Sequence[DeliveryState] = (),
    ids: Sequence[str] = (),
    is_refused: bool | None = None,
) -> Excerpt[DeliveryReport]:
    """The newest first, each with why it is waiting."""
    found = outbox.newest(
        connection, window, destination=destination, states=states, ids=ids, is_refused=is_refused
    )
    settings, now = context.settings, context.now()
    policies = {d.name: load_policy(connection, settings, d, now) for d in settings.destinations}
    throttles = {name: rate_limits.of(connection, name).running_throttle(now) for name in policies}
    return found.map(
        lambda each: _report(each, policies.get(each.destination), throttles.get(each.destination))
    )


def why_held(
    connection: Connection, context: AppContext, destination: str | None, ids: Sequence[str]
) -> list[str]:
    """What a retry cannot lift from the refused deliveries, such as a 429's wait, in words."""
    lines = {}
    for each in recent_deliveries(
        connection, context, destination=destination, ids=ids, is_refused=True
    ):
        if each.why == _STRANDED or (each.due_at and each.reason != HoldReason.RETRY):
            wait_s = each.due_at and (each.due_at - context.now()).total_seconds()
            when = f"for another {describe_duration(wait_s)}" if wait_s else "for now"
            lines[each.destination, each.why] = f"Held for {each.destination} {when}: {each.why}."
    return list(lines.values())


def previews(
    connection: Connection,
    context: AppContext,
    destinations: Sequence[DestinationSettings],
    days: float,
    rules: Rules | None = None,
) -> list[Preview]:
    """Under these rules, or else under those in force."""
    now = context.now()
    start, groups = now - timedelta(days=days), watchlist.groups(connection)
    rules = rules or current_rules(connection, context.rules)
    period = Period.read(connection, start)
    current = signals_under(connection, context, rules, period)
    otherwise = count_from_other_models(period.signals, context.settings)
    by_id = {signal.id: signal for signal in current}
    end = max([now, *(signal.created_at for signal in current)])  # the clock may have gone back
    return [
        _preview(
            connection, each.name, simulate(current, each, groups, end), by_id, start, otherwise
        )
        for each in destinations
    ]


async def deliver_now(
    context: AppContext, database: Database, destinations: Sequence[DestinationSettings]
) -> None:
    """Try each waiting delivery once. The caller holds the daemon's lock."""
    # Imported here so that listing or snoozing alerts does not load aiohttp.
    from newsd.alerts.delivery.factory import workers_for
    from newsd.net.client import HttpClient

    settings = context.settings.model_copy(update={"destinations": list(destinations)})
    async with Store(database) as store, HttpClient(context.hosts) as http:
        workers = workers_for(settings, store, http, context.now, context.failures)
        for worker in workers:
            worker.stop()
        await asyncio.gather(*(worker.run(once_each=True) for worker in workers))


def _report(
    delivery: Delivery, policy: HoldPolicy | None, throttle_ends_at: datetime | None
) -> DeliveryReport:
    reason, why, due_at = delivery.reason, _REASONS.get(delivery.reason or ""), None
    if policy is None:
        why = why if delivery.state is DeliveryState.SENT else _STRANDED
    elif delivery.state is DeliveryState.WAITING:
        if hold := _longest_hold(policy.hold_on(delivery), throttle_ends_at):
            reason, why, due_at = hold.why, _HOLDS[hold.why], hold.until
    elif delivery.state is DeliveryState.FOR_DIGEST and delivery.sent_in:
        why = "the digest that carries it has not gone yet"
    elif delivery.state is DeliveryState.FOR_DIGEST:
        due_at = _next_digest_at(policy.destination, policy.now)
        too_late = "it came too late to interrupt" if delivery.late else "it does not interrupt"
        why = why or (too_late if delivery.urgency.is_alert else "it is below ALERT")
    worked_out = {"reason": reason, "why": why, "due_at": due_at}
    stored = {n: getattr(delivery, n) for n in DeliveryReport.model_fields.keys() - worked_out}
    return DeliveryReport.model_validate(stored | worked_out)


def _longest_hold(hold: Hold | None, throttle_ends_at: datetime | None) -> Hold | None:
    """A 429 sets the time of the next try as well, but it is the rate limit that is the cause."""
    if throttle_ends_at is None:
        return hold
    throttle = Hold(throttle_ends_at, HoldReason.RATE_LIMIT)
    return throttle if hold is None or hold.until <= throttle.until + _SAME_MOMENT else hold


def _next_digest_at(destination: DestinationSettings, now: datetime) -> datetime | None:
    if not destination.digests:
        return None
    at, quiet = slots_around(destination, now)[1].at, destination.quiet_hours
    return (quiet.end_of(at, destination.zone) if quiet else None) or at


def _previewed(delivery: Delivery, signal: Signal) -> PreviewedSignal:
    same = {name: getattr(delivery, name) for name in ("id", "urgency", "tickers", "title")}
    return PreviewedSignal(**same, topics=signal.item.topics, rules=list(signal.rules_in_words()))


def _preview(
    connection: Connection,
    name: str,
    to_send: list[WouldSend],
    by_id: Mapping[str, Signal],
    start: datetime,
    scored_otherwise: int,
) -> Preview:
    messages = [
        PreviewedMessage(
            at=each.at,
            kind="digest" if each.is_digest else "alert",
            signals=[_previewed(d, by_id[d.id]) for d in each.carries],
        )
        for each in sorted(to_send, key=lambda each: each.at)
    ]
    digests = sum(each.is_digest for each in to_send)
    return Preview(
        destination=name,
        interruptions=len(messages) - digests,
        interruptions_sent=outbox.messages_since(connection, name, start),
        digests=digests,
        messages=messages,
        scored_otherwise=scored_otherwise,
    )
