"""What the user's topics and ticker rules make of a signal."""

import re

from newsd.config.rules import TickerSettings
from newsd.core.item import Item
from newsd.core.lanes import SignalType, TickerLink
from newsd.core.reading import EventKind
from newsd.core.signal import Signal, TickerRule, TopicFloor, UrgencyReason
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import Urgency
from newsd.reading.titles import headline_of
from newsd.stories.account import is_fact
from newsd.watchlist.rules import Rules

# The reader was fitted on company news, and takes these for facts on other subjects.
_COMMENTARY = re.compile(
    r"[?？]|(?:need to|should) know|\bin charts\b|: an? (?:timeline|guide|primer|history)\b"
    r"|^(?:why|how|what|when|where|(?-i:Who)|here'?s|inside|meet|a guide)\b"
    r"|^the (?:case (?:for|against)|truth about|trouble with|problem with)\b"
    r"|^\d+ (?:things|ways|reasons|charts)\b"
    r"|^(?:analysis|opinion|column|comment(?:ary)?|editorial|explainer|factbox|review|podcast"
    r"|breakingviews|morning bid|newsletter|letters?|q&a|op-ed) ?[-:|–—]"
    r"|\| (?:opinion|editorial|letters?)$",
    re.IGNORECASE,
)


def with_rules(signal: Signal, rules: Rules) -> Signal:
    """Lifted to its topics' floor, and marked with the rules of its tickers for routing."""
    if signal.item.topics:
        signal = _with_topics(signal, rules)
    by_ticker = _ticker_rules(signal, rules) if rules.tickers else {}
    if by_ticker == signal.ticker_rules:
        return signal
    return signal.model_copy(update={"ticker_rules": by_ticker})


def _with_topics(signal: Signal, rules: Rules) -> Signal:
    item, linked = signal.item, {link.ticker for link in signal.tickers_linked}
    links = [
        TickerLink(ticker=ticker, impact_score=signal.impact_score, link_type="sector")
        for ticker in item.topic_tickers
        if ticker not in linked
    ]
    floor = _floor(item, rules)
    changes: dict[str, object] = {"topic_floor": floor}
    changes["tickers_linked"] = (*signal.tickers_linked, *links)
    if floor and floor.urgency.rank > signal.urgency.rank:
        changes |= {"urgency": floor.urgency, "urgency_reason": UrgencyReason.TOPIC}
    elif signal.urgency.is_alert and item.is_only_on_a_topic and not _reports_a_fact(item):
        changes |= {"urgency": Urgency.DIGEST, "urgency_reason": UrgencyReason.COMMENTARY}
    return signal.model_copy(update=changes)


def _reports_a_fact(item: Item) -> bool:
    is_talk = item.facts.reminder or origin_of(item) is Origin.SOCIAL
    return is_fact(item) and not (is_talk or _COMMENTARY.search(headline_of(item)))


def _floor(item: Item, rules: Rules) -> TopicFloor | None:
    floors = (
        TopicFloor(topic=topic.name, urgency=topic.urgency)
        for topic in map(rules.topic, item.topics)
        if topic and topic.urgency and _reports_a_fact(item)
    )
    return max(floors, key=lambda floor: floor.urgency.rank, default=None)


def _ticker_rules(signal: Signal, rules: Rules) -> dict[str, TickerRule]:
    item, reading = signal.item, signal.item.reading
    if signal.is_official or item.facts.market_wide:
        return {}
    # A rating is news of the company rated, though its broker may be watched too.
    rated = reading.ticker if reading and reading.kind is EventKind.RATING else None
    found = {
        ticker: _applied(rules.tickers.get(rated or "") or rules.of(ticker), signal)
        for ticker in item.touches
    }
    return {ticker: rule for ticker, rule in found.items() if rule.muted or rule.min_urgency}


def _applied(settings: TickerSettings, signal: Signal) -> TickerRule:
    """What the user asked for by name is not held back by a general `min_urgency`."""
    is_own_move = signal.signal_type is SignalType.PRICE_MOVE and settings.move_percent
    asked_for = Urgency.ALERT if is_own_move else signal.topic_floor and signal.topic_floor.urgency
    least = settings.min_urgency
    if least and asked_for and least.rank > asked_for.rank and asked_for.is_alert:
        least = asked_for
    return TickerRule(min_urgency=least, muted=signal.signal_type in settings.mute_types)
