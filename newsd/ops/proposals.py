"""Answering what newsd proposed or did because of the user's votes, and saying what follows."""

from sqlalchemy import Connection

from newsd.alerts.routing import can_adjust
from newsd.core.feedback import CANNOT_BE, VERBS, Adjustment, VoteRecord
from newsd.core.signal import Signal
from newsd.learning.feedback import verdict_on_proposal, vote, votes_can
from newsd.learning.similarity import describe_alike
from newsd.pipeline.context import AppContext
from newsd.store import outbox
from newsd.store.outbox import REQUESTED, DeliveryState


class Answered(VoteRecord):
    message: str
    """What the answer changed, in plain words."""


def answer_proposal(
    connection: Connection, context: AppContext, signal: Signal, reason: str, *, agrees: bool
) -> Answered:
    """Yes to a proposal makes it a standing request. No to a mute sends the alert now."""
    verdict, proposal = verdict_on_proposal(signal, agrees=agrees), signal.feedback
    accepts = proposal.action if proposal and agrees and not proposal.acted else None
    record = vote(connection, signal, verdict, reason, context.now(), accepts)
    if accepts:
        message = _start(connection, context, signal, accepts)
    elif record.overrides and record.after == "muted":
        message = _describe_override(connection, signal)
    else:
        message = "Noted." if agrees else "Noted. That counts against doing so to such news."
    return Answered(**dict(record), message=message)


def _start(connection: Connection, context: AppContext, signal: Signal, action: Adjustment) -> str:
    """A mute also takes this signal's own alert, wherever that has not gone yet."""
    settings = context.settings
    if not votes_can(settings, action):
        why = CANNOT_BE[action] if settings.feedback.enabled else "[feedback] is not enabled"
        return f"Noted, but nothing is {action}: {why}."
    if action == "muted":
        for name in (each.name for each in settings.destinations if can_adjust(each, action)):
            waiting = outbox.newest(
                connection, destination=name, states=[DeliveryState.WAITING], ids=[signal.id]
            )
            outbox.change(connection, waiting, state=DeliveryState.FOR_DIGEST, reason=action)
    return f"newsd will now {VERBS[action]} {describe_alike(signal)}. Withdraw the vote to end it."


def _describe_override(connection: Connection, signal: Signal) -> str:
    deliveries = outbox.newest(connection, states=[DeliveryState.WAITING], ids=[signal.id])
    if names := [each.destination for each in deliveries if each.reason == REQUESTED]:
        return f"No longer muted: the alert is on its way to {', '.join(names)}."
    return "No longer muted. The alert is not sent again, as it has gone or is in a digest."
