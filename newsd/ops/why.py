"""What became of an item, and why it did or did not alert."""

from collections.abc import Iterator
from typing import Literal

from sqlalchemy import Connection, select

from newsd.core.clock import describe_duration
from newsd.core.item import Item
from newsd.core.lanes import lane_name
from newsd.core.record import Record
from newsd.core.signal import REASONS, Signal, Timing, UrgencyReason
from newsd.ops.story_history import Part, StoryHistory, describe_reading
from newsd.pipeline.context import AppContext
from newsd.pipeline.move_signal import why_large
from newsd.store import items, outbox, signals, stories
from newsd.store.items import StoredItem
from newsd.store.outbox import OUTBOX, DeliveryKind, DeliveryState
from newsd.store.tables import ItemState

MAX_FOUND = 5
_NO_MATCH = "it names no company on the watchlist and no topic, and is no shock to the market"

Fate = Literal["unmatched", "waiting", "repeat", "scored", "set_aside"]
_FATES: dict[ItemState, Fate] = {
    ItemState.UNMATCHED: "unmatched",
    ItemState.INBOX: "waiting",
    ItemState.FOLLOWING: "waiting",
    ItemState.REPEAT: "repeat",
    ItemState.FINISHING: "scored",
    ItemState.DONE: "scored",
    ItemState.SET_ASIDE: "set_aside",
}
_SETTLED = ("repeat", "scored")
_UNSENT = {
    DeliveryState.WAITING: "Waiting to go to {}",
    DeliveryState.FOR_DIGEST: "Held for the next digest to {}",
    DeliveryState.FAILED: "Could not be sent to {}",
}


class Explanation(Record):
    item: Item
    outcome: Fate
    part: Part | None
    """What it did to its story. None if it has no story, or no outcome yet."""
    steps: list[str]
    """In words, from its arrival to its delivery."""
    signal: Signal | None
    """Its own, or its story's."""


def explain(connection: Connection, context: AppContext, text: str) -> list[Explanation]:
    """The newest items that fit the text; or for a story's id all its items, the earliest first."""
    story = stories.by_ids(connection, [text]).get(text)
    if story:
        members = items.by_id(connection, [item.id for item in story.items])
        found = [members[item.id] for item in story.items if item.id in members]
    else:
        found = items.find(connection, text, MAX_FOUND)
    matched = [each.item.story_id for each in found if each.state is not ItemState.UNMATCHED]
    histories = {
        id_: StoryHistory(
            each, signals.of_story(connection, id_), outbox.alerts_of_story(connection, id_)
        )
        for id_, each in stories.by_ids(connection, matched).items()
    }
    return [_explain(connection, context, e, histories.get(e.item.story_id)) for e in found]


def _explain(
    connection: Connection, context: AppContext, stored: StoredItem, history: StoryHistory | None
) -> Explanation:
    item = stored.item
    signal = signals.for_item(connection, stored.shares_signal_of or item.id)
    steps = list(_arrival(stored))
    if report := item.facts.move:
        steps += [why_large(report), item.summary]
    else:
        steps += describe_reading(item)
    steps += [history.describe_joining(item)] if history else []
    steps += _progress(stored, signal)
    steps += [_score(signal), *signal.rules_in_words()] if signal else []
    part = history.part_of(item) if history and _FATES[stored.state] in _SETTLED else None
    if history and part:
        steps += history.describe_part(item, part)
    if signal:
        if skipped := ", ".join(map(lane_name, signal.skipped_lanes)):
            steps.append(f"The orchestrator skipped {skipped}.")
        if signal.is_local_only and context.settings.llm:
            steps.append("The orchestrator left it to the local analyst, so no model was asked.")
        steps += signal.feedback.in_words() if signal.feedback else []
        steps += list(_deliveries(connection, signal)) or [_why_not_sent(signal, context)]
    outcome = _FATES[stored.state]
    return Explanation(item=item, outcome=outcome, part=part, steps=steps, signal=signal)


def _arrival(stored: StoredItem) -> Iterator[str]:
    item = stored.item
    is_a_shock = item.reading and item.reading.shock
    delay = describe_duration((item.first_seen_at - item.published_at).total_seconds())
    seen = f"{item.first_seen_at:%Y-%m-%d %H:%M} UTC"
    yield f"Seen on {item.source} at {seen}, {delay} after its date."
    if stored.state is ItemState.UNMATCHED:
        yield f"Not matched: {stored.note or _NO_MATCH}."
    elif item.tickers:
        yield f"Matched {', '.join(item.tickers)}."
    elif is_a_shock or not (item.neighbours or item.is_only_on_a_topic):
        yield "Passed the filter as news for the whole market."
    if item.neighbours:
        route = f"the supply chain of {', '.join(item.via)}" if item.via else "their industry"
        route = "their market, country or commodity" if is_a_shock else route
        yield f"Reached {', '.join(item.neighbours)} through {route}."
    if item.topics:
        bears_on = f", which bears on {', '.join(item.topic_tickers)}" if item.topic_tickers else ""
        yield f"Matched the topic {', '.join(item.topics)}{bears_on}."


def _progress(stored: StoredItem, signal: Signal | None) -> Iterator[str]:
    if stored.state is ItemState.REPEAT and signal:
        first = f'"{signal.item.title}" ({signal.item.source})'
        yield f"It was not scored itself, and shares the signal of {first}."
    elif stored.state is ItemState.FOLLOWING:
        yield "It waits for the signal of the report that it repeats."
    elif stored.state is ItemState.INBOX:
        yield f"Still in the inbox{f': {stored.note}' if stored.note else ''}."
    elif stored.state is ItemState.SET_ASIDE:
        yield f"Set aside with an error: {stored.note}. Try again: newsd retry {stored.item.id}"


def _score(signal: Signal) -> str:
    mark = " It is degraded: a lane was lost or a fallback answered." if signal.degraded else ""
    how = f"impact {signal.impact_score:.2f}; {REASONS[signal.urgency_reason]}"
    if signal.urgency_reason is UrgencyReason.HARD_RULE:
        how += f": {signal.hard_rule}"
    return f"Scored {signal.urgency} ({how}).{mark}"


def _deliveries(connection: Connection, signal: Signal) -> Iterator[str]:
    for row in connection.execute(select(OUTBOX).where(OUTBOX.c.signal_id == signal.id)):
        to = row.destination + (f" ({row.reason.replace('_', ' ')})" if row.reason else "")
        if row.state == DeliveryState.SENT:
            how = " in a digest" if (row.sent_in or "").startswith(DeliveryKind.DIGEST) else ""
            yield f"Sent to {to}{how} at {row.sent_at:%Y-%m-%d %H:%M} UTC."
        else:
            error = f": {row.last_error}" if row.last_error else ""
            yield f"{_UNSENT[row.state].format(to)}{error}."


def _why_not_sent(signal: Signal, context: AppContext) -> str:
    destinations = context.settings.destinations
    if signal.timing is Timing.OFFLINE:
        return "Not sent: `newsd analyze` never sends."
    if signal.timing is Timing.OLD and signal.item.published_at == signal.item.first_seen_at:
        return "Not sent: its date could not be read, and it may be old."
    if signal.timing is Timing.OLD:
        return "Not sent: it was too old when first seen (alerts.max_age_h)."
    if signal.repeat_of_told:
        return "Not sent: a story is sent again only at a turn."
    if signal.held_to:
        return "Not sent: its tickers' rules hold it back."
    if not destinations:
        return "Not sent: there is no destination."
    if all(signal.urgency.rank < each.threshold.rank for each in destinations):
        return f"Not sent: {signal.urgency} is below every destination's min_urgency."
    return "Not sent: no destination's filters took it at the time."
