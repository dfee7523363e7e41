"""Decides which destinations get a signal, and queues it for them.

Queueing is idempotent, and uses its caller's transaction.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from enum import Enum, auto
from importlib.util import find_spec

from pydantic import SecretStr
from sqlalchemy import Connection
from yarl import URL

from newsd.config.destinations import DestinationSettings
from newsd.config.settings import Settings
from newsd.core.errors import ConfigError, FetchError, InputError
from newsd.core.feedback import CANNOT_BE, Adjustment
from newsd.core.item import Item
from newsd.core.signal import Signal, Timing
from newsd.core.urgency import Urgency
from newsd.net.hosts import HostPolicy
from newsd.store import outbox, watchlist
from newsd.store.outbox import Delivery, DeliveryKind, DeliveryState
from newsd.stories.account import is_fact
from newsd.watchlist.symbols import normalise_symbol

MAX_OUTAGE = timedelta(days=3)
# A first start reads months of filings, which are no longer news.
MAX_AGE_IN_A_DIGEST = timedelta(days=7)
# Destinations with default settings, for asking what would be sent. Nothing is sent to them.
_PLAIN_WEBHOOK = DestinationSettings(name="webhook", url=SecretStr("https://example.invalid"))
_PLAIN_CHAT = _PLAIN_WEBHOOK.model_copy(update={"kind": "slack"})

Groups = Mapping[str, Collection[str]]
"""The tickers of each watchlist group, under its name in lower case."""


class Filtered(Enum):
    """What kept a signal from a destination."""

    TIMING = auto()
    ALREADY_TOLD = auto()
    MARKET_WIDE = auto()
    NOT_FOLLOWED = auto()
    SIGNAL_TYPES = auto()
    SOURCES = auto()
    TICKER_RULE = auto()
    MIN_URGENCY = auto()
    NOT_FOR_A_DIGEST = auto()


def timing_of(
    published_at: datetime, now: datetime, read_before_at: datetime | None, max_age_h: float
) -> Timing:
    """LIVE if recent, LATE if older but published during an outage of ours, and else OLD."""
    age = now - published_at
    if not max_age_h or age.total_seconds() <= max_age_h * 3600:
        return Timing.LIVE
    missed = read_before_at is not None and published_at >= read_before_at.replace(microsecond=0)
    return Timing.LATE if missed and age <= MAX_OUTAGE else Timing.OLD


def queue_alerts(
    connection: Connection,
    settings: Settings,
    signal: Signal,
    now: datetime,
    adjustment: Adjustment | None = None,
) -> None:
    destinations = settings.destinations
    groups = watchlist.groups(connection) if any(each.groups for each in destinations) else {}
    untold = _not_told_of_story(connection, signal, destinations)
    as_news = signal.model_copy(update={"repeat_of_told": False}) if untold else signal
    owed = (
        route(as_news if each in untold else signal, each, groups, now, adjustment)
        for each in destinations
    )
    outbox.queue(connection, list(filter(None, owed)))


def _not_told_of_story(
    connection: Connection, signal: Signal, destinations: Sequence[DestinationSettings]
) -> list[DestinationSettings]:
    """The destinations that were never sent this price move's story, so the move is news."""
    if not (signal.repeat_of_told and signal.item.facts.move):
        return []
    alerts = outbox.alerts_of_story(connection, signal.item.story_id)
    told = {each.destination for each in alerts if each.state is not DeliveryState.FOR_DIGEST}
    return [each for each in destinations if each.name not in told]


def queue_text(
    connection: Connection,
    destination: str,
    text_id: str,
    title: str,
    text: str,
    now: datetime,
    *,
    kind: DeliveryKind = DeliveryKind.TEXT,
) -> bool:
    """Plain text of any length, sent quietly in as many parts as it takes. False if queued before.

    A webhook gets `{"type": "text", "id": …, "title": …, "text": …}`.
    """
    delivery = Delivery(
        id=text_id,
        destination=destination,
        kind=kind,
        title=title,
        body=json.dumps({"title": title, "text": text}),
        urgency=Urgency.DIGEST,
        queued_at=now,
        next_try_at=now,
    )
    return bool(outbox.queue(connection, [delivery]))


def route(
    signal: Signal,
    destination: DestinationSettings,
    groups: Groups,
    now: datetime,
    adjustment: Adjustment | None = None,
) -> Delivery | None:
    """The delivery of this signal to this destination, or None if it is filtered out."""
    routed = route_or_filter(signal, destination, groups, now, adjustment)
    return routed if isinstance(routed, Delivery) else None


def route_or_filter(
    signal: Signal,
    destination: DestinationSettings,
    groups: Groups,
    now: datetime,
    adjustment: Adjustment | None = None,
) -> Delivery | Filtered:
    if destination.is_person and destination.digests and _is_owed_to_a_digest(signal):
        tier = signal.urgency if signal.urgency.is_alert else Urgency.ALERT
        owed = _route_live(
            signal.model_copy(update={"urgency": tier}), destination, groups, now, None
        )
        is_late = signal.late or signal.timing is Timing.OLD
        if isinstance(owed, Filtered):
            return owed
        return replace(owed, state=DeliveryState.FOR_DIGEST, late=is_late)
    if signal.timing.may_alert:
        return _route_live(signal, destination, groups, now, adjustment)
    return Filtered.TIMING


def can_adjust(destination: DestinationSettings, adjustment: Adjustment) -> bool:
    """A program gets every signal as scored; and with no digest, a muted alert would be lost."""
    return destination.is_person and (adjustment == "raised" or bool(destination.digests))


def with_effect_of_feedback(connection: Connection, settings: Settings, signal: Signal) -> Signal:
    """Mark the signal's feedback as having no effect, if it changes no delivery."""
    if (proposal := signal.feedback) is None:
        return signal
    action, groups = proposal.action, watchlist.groups(connection)
    able = [each for each in settings.destinations if can_adjust(each, action)]
    as_live = signal.model_copy(update={"timing": Timing.LIVE})  # `analyze` shows what would be
    routed = (route(as_live, each, groups, signal.created_at, action) for each in able)
    if any(each and each.reason == action for each in routed):
        return signal
    why = "no destination would have got it differently" if able else CANNOT_BE[action]
    idle = {"acted": False, "changes_nothing": True, "held_back_by": why}
    return signal.model_copy(update={"feedback": proposal.model_copy(update=idle)})


def would_interrupt(signal: Signal) -> bool:
    """Whether a webhook with default settings would get this signal, had its item come live."""
    return isinstance(_route_live(signal, _PLAIN_WEBHOOK, {}, signal.created_at, None), Delivery)


def alert_for_a_person(signal: Signal) -> Delivery | None:
    """The alert that a chat with default settings gets at once, after the user's feedback."""
    adjustment = signal.feedback.adjustment if signal.feedback else None
    delivery = route(signal, _PLAIN_CHAT, {}, signal.created_at, adjustment)
    return delivery if delivery and delivery.state is DeliveryState.WAITING else None


def _route_live(
    signal: Signal,
    destination: DestinationSettings,
    groups: Groups,
    now: datetime,
    adjustment: Adjustment | None,
) -> Delivery | Filtered:
    item, followed = signal.item, _followed(destination, signal.item, groups)
    if signal.repeat_of_told:
        return Filtered.ALREADY_TOLD
    if isinstance(followed, Filtered):
        return followed
    if destination.signal_types and signal.signal_type not in destination.signal_types:
        return Filtered.SIGNAL_TYPES
    if destination.sources and {item.source, item.source_kind}.isdisjoint(destination.sources):
        return Filtered.SOURCES
    tier, threshold = signal.tier_for(followed), _threshold(destination, signal, followed)
    is_held = tier is not signal.urgency
    if tier is None or (is_held and not (destination.is_person and destination.digests)):
        return Filtered.TICKER_RULE
    if tier.rank < threshold.rank and (is_held or adjustment != "raised"):
        return Filtered.TICKER_RULE if is_held else Filtered.MIN_URGENCY
    delivery = Delivery(
        id=signal.id,
        destination=destination.name,
        kind=DeliveryKind.SIGNAL,
        title=item.title,
        queued_at=now,
        next_try_at=now,
        urgency=signal.urgency,
        tickers=item.touches,
        hard_rule=bool(signal.hard_rule),
        official=signal.is_official,
        late=signal.late,
        updates_story=bool(signal.story_update),
        has_summary=signal.summary_en is not None,
    )
    if is_held:
        delivery = replace(delivery, state=DeliveryState.FOR_DIGEST, reason="ticker_rule")
    elif destination.is_person:
        delivery = _adjusted_for_chat(delivery, destination, adjustment)
    if delivery.state is DeliveryState.FOR_DIGEST and not _belongs_in_a_digest(signal):
        return Filtered.NOT_FOR_A_DIGEST
    return delivery if delivery.urgency.rank >= threshold.rank else Filtered.MIN_URGENCY


def check_routes(destinations: Sequence[DestinationSettings], sources: Collection[str]) -> None:
    """Raise on a bad ticker or unknown source in a filter, which would silently match nothing."""
    for number, destination in enumerate(destinations, 1):
        try:
            for ticker in destination.tickers:
                normalise_symbol(ticker)
        except InputError as error:
            raise ConfigError(f"destinations[{number}].tickers: {error}") from None
        if unknown := [name for name in destination.sources if name not in sources]:
            raise ConfigError(
                f"destinations[{number}].sources: no source has the name or kind {unknown[0]!r}; "
                f"there are {', '.join(sorted(sources)) or 'none'}"
            )


def _is_owed_to_a_digest(signal: Signal) -> bool:
    """True for grave news that came too late to send, and for a story's turn below ALERT."""
    item, is_turn = signal.item, bool(signal.story_update)
    if signal.timing is Timing.OLD:
        # An old item that is dated when first seen had a date that could not be read.
        is_recent = timedelta() < item.first_seen_at - item.published_at <= MAX_AGE_IN_A_DIGEST
        return is_recent and (is_turn or (signal.urgency.is_alert and is_fact(item)))
    return signal.timing.may_alert and is_turn and not signal.urgency.is_alert


def _belongs_in_a_digest(signal: Signal) -> bool:
    """Facts and held alerts belong. Reminders do not, as a digest lists the calendar."""
    return not signal.item.facts.reminder and (is_fact(signal.item) or signal.urgency.is_alert)


def _followed(
    destination: DestinationSettings, item: Item, groups: Groups
) -> Sequence[str] | Filtered:
    """The item's tickers that the destination follows, unless it does not follow the item."""
    has_filter = destination.has_filter
    if {name.casefold() for name in destination.topics} & {n.casefold() for n in item.topics}:
        return item.touches
    is_of_the_world = item.reading and item.reading.shock and not item.reading.shock.is_regional
    if item.facts.market_wide or is_of_the_world or not (item.touches or item.topics):
        if destination.market_wide or (destination.market_wide is None and not has_filter):
            return item.touches
        if not (item.touches or item.topics):
            return Filtered.MARKET_WIDE
    if not has_filter:
        return item.touches
    return _among(destination, item.touches, groups) or Filtered.NOT_FOLLOWED


def follows_any(destination: DestinationSettings, tickers: Collection[str], groups: Groups) -> bool:
    return not destination.has_filter or bool(_among(destination, tickers, groups))


def _among(destination: DestinationSettings, tickers: Collection[str], groups: Groups) -> list[str]:
    followed = set(map(normalise_symbol, destination.tickers))
    followed.update(*(groups.get(name.lower(), ()) for name in destination.groups))
    return [ticker for ticker in tickers if ticker in followed]


def _threshold(destination: DestinationSettings, signal: Signal, tickers: Sequence[str]) -> Urgency:
    """A ticker's `min_urgency` may lower a destination's usual bar, but not one that was set."""
    if destination.min_urgency or not signal.ticker_rules:
        return destination.threshold
    rules = filter(None, map(signal.ticker_rules.get, tickers))
    bars = (rule.min_urgency for rule in rules if rule.min_urgency and not rule.muted)
    return min((destination.threshold, *bars), key=lambda tier: tier.rank)


def _adjusted_for_chat(
    delivery: Delivery, destination: DestinationSettings, adjustment: Adjustment | None
) -> Delivery:
    if adjustment == "raised" and not delivery.urgency.is_alert:
        return replace(delivery, urgency=Urgency.ALERT, reason=adjustment)
    may_wait = can_adjust(destination, "muted") and not delivery.must_get_through
    if adjustment == "muted" and delivery.urgency.is_alert and may_wait:
        return replace(delivery, state=DeliveryState.FOR_DIGEST, reason=adjustment)
    if destination.digests and not delivery.urgency.is_alert:
        return replace(delivery, state=DeliveryState.FOR_DIGEST)
    return delivery


def destination_warnings(
    settings: Settings, watched: Collection[str], groups: Groups
) -> Iterator[str]:
    """The faults in the destinations that can be found without sending anything."""
    hosts = HostPolicy(settings.network.allow_hosts)
    for destination in settings.destinations:
        about = f"Destination {destination.name}"
        if destination.kind == "apprise":
            if find_spec("apprise") is None:
                yield f"{about} needs Apprise: pip install 'newsd[apprise]'"
        else:
            try:
                hosts.check(str(URL(destination.address).with_scheme("http")))
            except FetchError as error:
                yield f"{about} cannot be reached: {error}"
        for group in destination.groups:
            if group.lower() not in groups:
                yield (
                    f"{about} follows the group {group}, which is empty. "
                    f"Fill it with: newsd watch add TICKER --group {group}"
                )
        for ticker in map(normalise_symbol, destination.tickers):
            if ticker not in watched:
                yield f"{about} follows {ticker}, which is not on the watchlist"
