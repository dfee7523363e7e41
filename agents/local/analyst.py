"""Answers every lane from the item's reading, with no model and no download.

Each lane gives its opinion of the one reading, from its own side and in its own words.
"""

import math
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from newsd.agents.local.coverage import Coverage
from newsd.core import lanes
from newsd.core.item import Item
from newsd.core.lanes import MAX_REASONING_CHARS, LaneAnswer, SignalType, TickerLink
from newsd.core.reading import EventKind, Frame, Reading, Role
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.text import count_of, one_line, shorten
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, NEARLY_ALERT, tier_of
from newsd.reading.labels import in_words, signal_type_of
from newsd.watchlist.companies import known_company

_OFFICIAL_KINDS = (EventKind.POLICY, EventKind.REGULATORY, EventKind.LEGAL)
_SPREADING_KINDS = (EventKind.POLICY, EventKind.INCIDENT, EventKind.DEAL, EventKind.CONTRACT)
_PUBLIC_TYPES = (SignalType.POLICY_CHANGE, SignalType.MACRO_EVENT)
_BURST_FROM = 3.0
_UNREAD_CONFIDENCE = 0.1
_UNDER_DIGEST = DIGEST_FROM - 0.01
_MAX_NAME_CHARS = 40
_DIGITS = 4


class _News(NamedTuple):
    item: Item
    reading: Reading
    coverage: Coverage
    names: Mapping[str, str]
    type: SignalType
    impact: float
    confidence: float


class Opinion(NamedTuple):
    type: SignalType
    impact: float
    confidence: float
    reason: str
    has_view: bool = True


def assess(
    item: Item, reading: Reading, coverage: Coverage, names: Mapping[str, str]
) -> dict[str, LaneAnswer]:
    """Every lane's answer for one item, by lane id. `names` gives display names by ticker."""
    if reading.unread:
        return {lane: _unread_answer(lane, item, reading) for lane in OPINIONS}
    impact = _graded(reading, coverage.move_chance)
    news = _News(
        item, reading, coverage, names, signal_type_of(reading), impact, _confidence(reading)
    )
    return {lane: _answer(lane, opine(news), news) for lane, opine in OPINIONS.items()}


def _unread_answer(lane: str, item: Item, reading: Reading) -> LaneAnswer:
    """The answer for a language that is not read. It must not claim that nothing was found."""
    reason = in_words(reading) if lane == lanes.SIGNALSCOPE else "Could not read it."
    opinion = Opinion(SignalType.OTHER, reading.weight, _UNREAD_CONFIDENCE, reason)
    return _linked_answer(lane, opinion, _links(item.named, reading.weight, reading.role))


def _graded(reading: Reading, move_chance: float | None) -> float:
    """The reading sets the tier. How often such news moved the stock sets the place within it."""
    if move_chance is None:
        return reading.weight
    by_history = 0.84 * math.sqrt(move_chance)  # an ordinary day's chance is about 7%
    if reading.weight >= ALERT_FROM:
        return max(reading.weight, by_history)
    if reading.weight >= DIGEST_FROM:
        return min(max(by_history, DIGEST_FROM + (reading.weight - DIGEST_FROM) / 8), NEARLY_ALERT)
    return min(by_history, _UNDER_DIGEST) * (0.9 + move_chance / 10)


def _confidence(reading: Reading) -> float:
    return 0.88 if reading.is_certain else 0.7


def _answer(lane: str, opinion: Opinion, news: _News) -> LaneAnswer:
    if not opinion.has_view:
        return _unlinked_answer(lane, opinion)
    links = _links(news.item.named, opinion.impact, news.reading.role)
    return _linked_answer(lane, opinion, links)


@lru_cache(maxsize=8)  # an item's lanes mostly agree
def _links(tickers: tuple[str, ...], impact: float, role: Role) -> tuple[TickerLink, ...]:
    return tuple(
        TickerLink(
            ticker=ticker,
            impact_score=round(impact, _DIGITS),
            link_type="sector" if role is Role.PARTY else "direct",
        )
        for ticker in tickers
    )


# Most lanes have nothing to say about most items, and say it in the same words.
@lru_cache(maxsize=64)
def _unlinked_answer(lane: str, opinion: Opinion) -> LaneAnswer:
    return _linked_answer(lane, opinion, ())


def _linked_answer(lane: str, opinion: Opinion, links: tuple[TickerLink, ...]) -> LaneAnswer:
    impact = round(opinion.impact, _DIGITS)
    return LaneAnswer(
        agent_id=lane,
        signal_type=opinion.type,
        urgency=tier_of(impact),
        impact_score=impact,
        confidence_score=round(opinion.confidence, _DIGITS),
        tickers_linked=links,
        reasoning=shorten(one_line(opinion.reason), MAX_REASONING_CHARS),
    )


def _signalscope(news: _News) -> Opinion:
    """What happened."""
    if news.item.facts.reminder:
        return Opinion(news.type, 0.25, 0.3, "A reminder only: nothing has happened yet.")
    reason = in_words(news.reading)
    if origin_of(news.item) is Origin.SOCIAL:
        reason += " These are unverified social posts."
    return Opinion(news.type, news.impact, news.confidence, reason)


def _sectorscan(news: _News) -> Opinion:
    """What it means for the named company, and who else is touched."""
    reading, matters = news.reading, news.impact >= DIGEST_FROM
    if news.item.facts.reminder:
        return Opinion(news.type, 0.38, 0.6, "Still to come. A surprise would move most sectors.")
    if reading.kind is EventKind.ECONOMY:
        reason = "Touches most sectors at once." if matters else "Too slight to move any sector."
        return Opinion(news.type, _muted(news.impact, 0.5), 0.6, reason)
    company = known_company(reading.ticker or "")
    peers = f"{company.industry.replace('-', ' ')} peers" if company else "peers"
    spreads = reading.kind in _SPREADING_KINDS and matters
    reason = f"{'Material' if matters else 'Little that is new'} for {_subject(news)}; " + (
        f"may reach suppliers, customers and {peers}." if spreads else f"little for {peers}."
    )
    if (chance := news.coverage.move_chance) is not None:
        reason += f" Chance of an unusual move, going by past news: {chance:.0%}."
    return Opinion(news.type, news.impact, news.confidence - 0.05, reason)


def _macromind(news: _News) -> Opinion:
    """Whether it bears on rates, prices, trade or war."""
    if news.item.facts.reminder:
        return Opinion(news.type, 0.42, 0.65, "A high-impact event is due; its result is unknown.")
    if news.reading.kind is EventKind.ECONOMY:
        reason = "Bears on rates, prices or growth."
        return Opinion(news.type, news.impact, news.confidence, reason)
    if news.reading.kind is EventKind.POLICY and news.reading.is_fact:
        reason = "Government action, aimed at one industry more than at the economy."
        return Opinion(news.type, news.impact * 0.75, 0.55, reason)
    return _silent("No bearing on rates, inflation, currencies or geopolitics.")


def _policyradar(news: _News) -> Opinion:
    """Whether a government, regulator, court or central bank has acted."""
    reading = news.reading
    is_official = reading.kind in _OFFICIAL_KINDS or news.type in _PUBLIC_TYPES
    if not (is_official and reading.frame is Frame.FACT):
        return _silent("No action by a regulator, court or government is reported.")
    impact = news.impact if news.type in _PUBLIC_TYPES else _muted(news.impact, 0.8)
    reason = "A matter for a government, regulator, court or central bank."
    return Opinion(news.type, impact, news.confidence, reason)


def _sentimentpulse(news: _News) -> Opinion:
    """How much talk there is, and which way it leans."""
    figures, coverage = news.item.facts.figures, news.coverage
    if "mentions" in figures:
        return _crowd_mood(figures)
    if coverage.burst >= _BURST_FROM:
        reason = (
            f"{count_of(coverage.since_close + 1, 'item')} since the last close, against "
            f"{coverage.usual_per_day:.1f} on a usual day. This counts news, not retail posts."
        )
        return Opinion(SignalType.SENTIMENT, min(_surge(coverage.burst), 0.55), 0.45, reason)
    if origin_of(news.item) is Origin.SOCIAL:
        return Opinion(SignalType.SENTIMENT, 0.30, 0.45, "Retail talk, with no measure of volume.")
    return _silent("No surge in talk is measured.")


def _crowd_mood(figures: Mapping[str, float]) -> Opinion:
    mentions, usual = figures["mentions"], figures.get("usual_mentions")
    reason = f"{mentions:,.0f} mentions"
    impact = 0.2
    if usual is not None:
        reason += f" against a usual {usual:,.0f}"
        impact = _surge((mentions + 5) / (max(usual, 0) + 5))  # so that 1 to 4 is no surge
    bullish, bearish = figures.get("bullish", 0), figures.get("bearish", 0)
    if bullish + bearish > 0:
        reason += f"; {bullish / (bullish + bearish):.0%} of those that take a side are bullish"
    return Opinion(SignalType.SENTIMENT, impact, 0.7 if mentions >= 20 else 0.5, reason + ".")


def _surge(times_usual: float) -> float:
    """0.15 at the usual level, and 0.15 more for each doubling."""
    return min(0.15 + 0.15 * math.log2(times_usual), 0.8) if times_usual > 1 else 0.15


@cache
def _silent(reason: str) -> Opinion:
    return Opinion(SignalType.ROUTINE_NEWS, 0.03, 0.1, reason, has_view=False)


def _muted(impact: float, share: float) -> float:
    """A lower impact in the same tier (FLASH apart), so that it can still corroborate another."""
    floor = ALERT_FROM if impact >= ALERT_FROM else DIGEST_FROM if impact >= DIGEST_FROM else 0
    return floor + (impact - floor) * share


def _subject(news: _News) -> str:
    ticker = news.reading.ticker
    if ticker is None:
        return "the companies concerned"
    company = known_company(ticker)
    return shorten(news.names.get(ticker) or (company.name if company else ticker), _MAX_NAME_CHARS)


OPINIONS: dict[str, Callable[[_News], Opinion]] = {
    lanes.SIGNALSCOPE: _signalscope,
    lanes.MACROMIND: _macromind,
    lanes.SECTORSCAN: _sectorscan,
    lanes.SENTIMENTPULSE: _sentimentpulse,
    lanes.POLICYRADAR: _policyradar,
}
