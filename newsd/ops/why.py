"""What became of an item, and why it did or did not alert."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import tzinfo
from typing import Literal

from sqlalchemy import Connection

from newsd.alerts.routing import Filtered, route_or_filter
from newsd.config.destinations import DestinationSettings
from newsd.core.clock import describe_duration, describe_moment
from newsd.core.errors import InputError
from newsd.core.item import Item
from newsd.core.lanes import lane_name
from newsd.core.paging import Excerpt, Window
from newsd.core.record import Record
from newsd.core.signal import REASONS, Signal, Timing, UrgencyReason
from newsd.core.text import shorten
from newsd.ops.deliveries import DeliveryReport, recent_deliveries
from newsd.ops.story_history import Part, StoryHistory, describe_reading
from newsd.pipeline.context import AppContext
from newsd.pipeline.move_signal import describe_threshold
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store import item_lookup, items, outbox, signals, stories, watchlist
from newsd.store.items import StoredItem
from newsd.store.outbox import DeliveryKind, DeliveryState
from newsd.store.tables import ItemState
from newsd.text.citations import as_link
from newsd.watchlist.symbols import normalise_symbol

MAX_FOUND = 5
DEGRADED = "It is degraded, as the model failed on at least one lane."
_NO_MATCH = "it names no company on the watchlist and no topic, and is no shock to the market"
_ALREADY_TOLD = "its story had already alerted, and this neither undoes nor confirms it"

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


class Explanation(Record):
    item: Item
    outcome: Fate
    part: Part | None
    """What it did to its story. None if it has no story, or no outcome yet."""
    steps: list[str]
    """In words, from its arrival to its delivery."""
    signal: Signal | None
    """Its own, or its story's."""


def explain(
    connection: Connection,
    context: AppContext,
    text: str,
    limit: int | None = None,
    offset: int = 0,
) -> Excerpt[Explanation]:
    """The newest items that fit the text; or for a story's id its items, the earliest first.

    With no `limit`, that is the first few that fit, or the whole story.
    """
    if story := stories.by_ids(connection, [text]).get(text):
        ids = [item.id for item in story.items][offset:][:limit]
        members = items.by_id(connection, ids)
        shown = (members[id_] for id_ in ids if id_ in members)
        found = Excerpt(shown, Window(limit, offset), len(story.items))
    else:
        found = item_lookup.find(connection, _spelt(text), Window(limit or MAX_FOUND, offset))
    matched = [each.item.story_id for each in found if each.state is not ItemState.UNMATCHED]
    histories = {
        id_: StoryHistory(
            each,
            signals.of_story(connection, id_),
            outbox.alerts_of_story(connection, id_),
            bool(context.settings.destinations),
            context.settings.alerts.zone,
        )
        for id_, each in stories.by_ids(connection, matched).items()
    }
    return found.map(lambda e: _explain(connection, context, e, histories.get(e.item.story_id)))


def why_nothing_fits(connection: Connection, context: AppContext, text: str) -> str:
    """What to tell a user when `explain` finds nothing."""
    forgotten = "News that matches nothing you watch is forgotten after a week."
    if as_link(text):
        advice = "A feed may give the article another link, so try its headline."
        return f"newsd has never seen this link, or no longer stores it. {advice} {forgotten}"
    if (symbol := _symbol_in(text)) in {
        w.ticker for w in watched_companies(connection, context.tickers)
    }:
        return f"{symbol} is on the watchlist, but no source has carried news of it."
    if symbol and text.isupper():
        return f"{symbol} is not on the watchlist. To follow it: newsd watch add {symbol}"
    advice = "Either no source carried it, or its wording differs: try fewer words."
    return f"Nothing that newsd has seen fits “{shorten(text, 80)}”. {advice} {forgotten}"


def _symbol_in(text: str) -> str | None:
    with suppress(InputError):
        return normalise_symbol(text)
    return None


def _spelt(text: str) -> str:
    """A ticker with a class or a market is stored in one spelling: BRK-B as BRK.B."""
    return (text.isupper() and not text.isalnum() and _symbol_in(text)) or text


def _explain(
    connection: Connection, context: AppContext, stored: StoredItem, history: StoryHistory | None
) -> Explanation:
    item = stored.item
    signal = signals.for_item(connection, stored.shares_signal_of or item.id)
    steps = list(_arrival(stored, context.settings.alerts.zone))
    if report := item.facts.move:
        steps += [describe_threshold(report), item.summary]
    else:
        steps += describe_reading(item)
    steps += [history.describe_joining(item)] if history else []
    steps += _progress(stored, signal)
    steps += [describe_score(signal), *signal.rules_in_words()] if signal else []
    part = history.part_of(item) if history and _FATES[stored.state] in _SETTLED else None
    if history and part:
        steps += history.describe_part(item, part)
    if signal:
        if skipped := ", ".join(map(lane_name, signal.skipped_lanes)):
            steps.append(f"The orchestrator skipped {skipped}.")
        if signal.is_local_only and context.settings.llm:
            steps.append("The orchestrator left it to the local analyst, so no model was asked.")
        steps += signal.feedback.in_words() if signal.feedback else []
        steps += _telling(connection, context, signal)
    outcome = _FATES[stored.state]
    return Explanation(item=item, outcome=outcome, part=part, steps=steps, signal=signal)


def _arrival(stored: StoredItem, zone: tzinfo) -> Iterator[str]:
    item = stored.item
    is_a_shock = item.reading and item.reading.shock
    delay = describe_duration((item.first_seen_at - item.published_at).total_seconds())
    seen_at = describe_moment(item.first_seen_at, zone)
    yield f"Seen on {item.source} at {seen_at}, {delay} after it was published."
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
        yield f"Still waiting to be scored{f': {stored.note}' if stored.note else ''}."
    elif stored.state is ItemState.SET_ASIDE:
        yield f"Set aside with an error: {stored.note}. Try again: newsd retry {stored.item.id}"


def describe_score(signal: Signal) -> str:
    mark = f" {DEGRADED}" if signal.degraded else ""
    how = f"impact {signal.impact_score:.2f} of 1; {REASONS[signal.urgency_reason]}"
    if signal.urgency_reason is UrgencyReason.HARD_RULE:
        how += f": {signal.hard_rule}"
    return f"Scored {signal.urgency} ({how}).{mark}"


def _telling(connection: Connection, context: AppContext, signal: Signal) -> Iterator[str]:
    """What each destination got or will get; and for the others, what kept it from them."""
    deliveries = recent_deliveries(connection, context, ids=[signal.id])
    yield from (_describe_delivery(each, context.settings.alerts.zone) for each in deliveries)
    destinations = context.settings.destinations
    if not deliveries and (why := _why_sent_nowhere(signal, destinations)):
        yield f"Not sent: {why}."
        return
    groups, reached = watchlist.groups(connection), {each.destination for each in deliveries}
    adjustment = signal.feedback.adjustment if signal.feedback else None
    causes = {
        each.name: (each, route_or_filter(signal, each, groups, signal.created_at, adjustment))
        for each in destinations
        if each.name not in reached
    }
    if not deliveries and all(cause is Filtered.MIN_URGENCY for _, cause in causes.values()):
        bars = ", ".join(f"{each.name}: {each.threshold}" for each in destinations)
        yield f"Not sent: {signal.urgency} is below every destination's min_urgency ({bars})."
        return
    for name, (destination, cause) in causes.items():
        why = "it would be today, so the config or the groups have changed since"
        why = _describe_filter(cause, destination, signal) if isinstance(cause, Filtered) else why
        yield f"Not sent to {name}: {why}."


def _describe_delivery(delivery: DeliveryReport, zone: tzinfo) -> str:
    to, due_at = delivery.destination, delivery.due_at and describe_moment(delivery.due_at, zone)
    error = f" The last try gave: {delivery.last_error}." if delivery.last_error else ""
    why = f": {delivery.why}" if delivery.why else ""
    if delivery.sent_at:
        how = " in a digest" if (delivery.sent_in or "").startswith(DeliveryKind.DIGEST) else ""
        return f"Sent to {to}{how} at {describe_moment(delivery.sent_at, zone)}{why}."
    if delivery.state == DeliveryState.FAILED:
        return f"Could not be sent to {to}.{error} Try again: newsd alerts retry {delivery.id}"
    if delivery.state == DeliveryState.FOR_DIGEST:
        return f"Held for the next digest to {to}{f', at {due_at}' if due_at else ''}{why}."
    if due_at:
        return f"Waiting to go to {to} until {due_at}{why}.{error}"
    return (
        f"Waiting to go to {to}{why or ': it is due, and goes at once if newsd is running'}.{error}"
    )


def _why_sent_nowhere(signal: Signal, destinations: list[DestinationSettings]) -> str | None:
    if signal.timing is Timing.OFFLINE:
        return "`newsd analyze` never sends"
    if signal.timing is Timing.OLD:
        return _why_old(signal.item)
    if signal.repeat_of_told:
        return _ALREADY_TOLD
    return None if destinations else "there is no destination"


def _describe_filter(cause: Filtered, destination: DestinationSettings, signal: Signal) -> str:
    def setting(key: str) -> str:
        return f"{key} ({shorten(', '.join(getattr(destination, key)), 200)})"

    bar = destination.threshold
    follows = " and ".join(
        setting(k) for k in ("tickers", "groups", "topics") if getattr(destination, k)
    )
    return {
        Filtered.TIMING: _why_old(signal.item),
        Filtered.ALREADY_TOLD: _ALREADY_TOLD,
        Filtered.MARKET_WIDE: "it takes news of the whole market only with market_wide = true",
        Filtered.NOT_FOLLOWED: f"it takes only news of its {follows}",
        Filtered.SIGNAL_TYPES: f"{signal.signal_type} is not among its {setting('signal_types')}",
        Filtered.SOURCES: f"{signal.item.source} is not among its {setting('sources')}",
        Filtered.TICKER_RULE: "the ticker's rule holds it back",
        Filtered.MIN_URGENCY: f"{signal.urgency} is below its min_urgency ({bar})",
        Filtered.NOT_FOR_A_DIGEST: "below ALERT, commentary and reminders stay out of digests",
    }[cause]


def _why_old(item: Item) -> str:
    if item.published_at == item.first_seen_at:
        return "its date could not be read, and it may be old"
    return "it was too old when first seen (alerts.max_age_h)"
