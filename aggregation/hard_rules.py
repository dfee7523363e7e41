"""The few facts that alert whatever the lanes say."""

import re

from newsd.config.destinations import AlertSettings
from newsd.core.item import Facts, Item
from newsd.core.reading import EventKind, Reading, Role, Stage
from newsd.core.signal import OwnNews
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import ALERT_FROM
from newsd.market.listings import is_stock
from newsd.reading.announcements import GRAVE_EVENTS, SUSPENDED
from newsd.reading.details import POSTS
from newsd.reading.filings import GRAVE_8K_ITEMS
from newsd.reading.statements import AGREED_BID

# SEC renamed the form in December 2024. An amendment (/A) is not a new holder.
_NEW_13D = ("SCHEDULE 13D", "SC 13D")
# Nasdaq's reason codes. Volatility pauses, the great majority, are left to the lanes.
_NEWS_HALTS = ("T1", "T2", "T3", "T12")
_REGULATORY_HALTS = ("H4", "H9", "H10", "H11")
_FOMC_STATEMENT = re.compile(r"(?:federal reserve issues )?fomc statement", re.IGNORECASE)


def hard_rule_for(item: Item, settings: AlertSettings) -> str | None:
    """The fact, in words, that guarantees an ALERT; None for nearly every item."""
    is_on = settings.halts if item.facts.halt_code else settings.filings
    if is_on and (official := official_rule_for(item.facts)):
        return official
    if settings.fed and origin_of(item) is Origin.AGENCY and _FOMC_STATEMENT.match(item.title):
        return OwnNews.FED.value
    reading = item.reading
    if not reading or reading.ticker is None or reading.ticker not in item.tickers:
        return None
    if item.facts.announcement and reading.event:
        is_halt, is_grave = reading.event == SUSPENDED, reading.event in GRAVE_EVENTS
        if (is_halt and settings.halts) or (is_grave and settings.filings):
            return f"its own announcement: {reading.event.lower()}"
    return _own_news(reading, settings) if is_stock(reading.ticker) else None


def official_rule_for(facts: Facts) -> str | None:
    if facts.form and facts.form.startswith("8-K"):
        for number in facts.form_items:
            if number in GRAVE_8K_ITEMS:
                return f"8-K item {number}: {GRAVE_8K_ITEMS[number]}"
    if facts.form in _NEW_13D:
        return "a new Schedule 13D"
    if facts.halt_code in _NEWS_HALTS:
        return f"trading halted for news ({facts.halt_code})"
    if facts.halt_code in _REGULATORY_HALTS:
        return f"trading halted by a regulator ({facts.halt_code})"
    return None


def _own_news(reading: Reading, settings: AlertSettings) -> str | None:
    is_stated = reading.is_fact and reading.is_certain and reading.stage is Stage.DONE
    if not is_stated or reading.role is not Role.SUBJECT or reading.weight < ALERT_FROM:
        return None
    if settings.results and reading.kind is EventKind.RESULTS:
        return OwnNews.RESULTS.value
    if settings.leaders and reading.kind is EventKind.MANAGEMENT and POSTS & {*reading.details}:
        return OwnNews.LEADERS.value
    if settings.bids and reading.event == AGREED_BID:
        return OwnNews.BID.value
    return None
