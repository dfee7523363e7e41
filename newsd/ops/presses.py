"""What a press of a button under an alert does. A second press changes nothing more."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.alerts import phrases
from newsd.alerts.buttons import Action, read_button, tickers_to_snooze
from newsd.alerts.routing import queue_text
from newsd.config.destinations import DestinationSettings
from newsd.core.feedback import Verdict
from newsd.core.signal import Signal
from newsd.learning.feedback import vote
from newsd.ops.why import explain
from newsd.pipeline.context import AppContext
from newsd.store import feedback, outbox, snoozes
from newsd.store.outbox import DeliveryKind
from newsd.text.phrase import Phrase

SNOOZE_FOR = timedelta(days=1)


def apply_press(
    connection: Connection, context: AppContext, in_chat: Sequence[DestinationSettings], data: str
) -> str:
    """Act on an alert of one of a chat's destinations. Returns the words to show its user."""
    if button := read_button(data):
        action, signal_id = button
        for destination in in_chat:
            alerts = outbox.newest(connection, destination=destination.name, ids=[signal_id])
            if signal := outbox.signals_of(connection, alerts).get(signal_id):
                done = _act(connection, context, destination, action, signal)
                return done.say(destination.language)
    return phrases.ALERT_UNKNOWN.say(in_chat[0].language)


def _act(
    connection: Connection,
    context: AppContext,
    destination: DestinationSettings,
    action: Action,
    signal: Signal,
) -> Phrase:
    match action:
        case Action.USEFUL | Action.NOISE:
            return _vote(connection, signal, Verdict(action), context.now())
        case Action.SNOOZE:
            return _snooze(connection, destination, signal, context.now())
        case Action.WHY:
            return _explain(connection, context, destination, signal)


def _vote(connection: Connection, signal: Signal, verdict: Verdict, now: datetime) -> Phrase:
    """The same vote again is left as it is, with any reason that it was given."""
    earlier = feedback.on_signals(connection, [signal.id]).get(signal.id)
    if not earlier or earlier.verdict is not verdict:
        vote(connection, signal, verdict, "", now)
    return phrases.VOTED_USEFUL if verdict is Verdict.USEFUL else phrases.VOTED_NOISE


def _snooze(
    connection: Connection, destination: DestinationSettings, signal: Signal, now: datetime
) -> Phrase:
    """A snooze that is running is neither cut short nor made longer."""
    tickers, running = tickers_to_snooze(signal.item), snoozes.active(connection, now)
    if not tickers:
        return phrases.NOTHING_TO_SNOOZE
    snoozes.start(connection, [each for each in tickers if each not in running], now + SNOOZE_FOR)
    until = min(running.get(each, now + SNOOZE_FOR) for each in tickers)
    return phrases.SNOOZED_UNTIL.filled(
        tickers=", ".join(tickers), until=f"{until.astimezone(destination.zone):%m-%d %H:%M %Z}"
    )


def _explain(
    connection: Connection, context: AppContext, destination: DestinationSettings, signal: Signal
) -> Phrase:
    now = context.now()
    steps = (step for found in explain(connection, context, signal.id) for step in found.steps)
    title = f"{phrases.WHY.say(destination.language)}: {signal.item.title}"
    text = context.redact("\n".join(f"• {step}" for step in steps))
    # The minute is in the id, so that a double tap brings one message.
    reply_id = f"why_{signal.id}_{now:%Y%m%dT%H%MZ}"
    queue_text(connection, destination.name, reply_id, title, text, now, kind=DeliveryKind.REPLY)
    return phrases.WHY_FOLLOWS
