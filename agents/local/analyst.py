"""Answers every lane from rules and fitted weights, with no model and no download.

Each lane gives its opinion of one judgement, from its own side and in its own words.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from newsd.agents.local.coverage import Coverage
from newsd.agents.local.judgement import Basis, Judgement, impact_of_chance, judge
from newsd.agents.local.official import REMINDER
from newsd.agents.local.reading import CompanyRole
from newsd.core import lanes
from newsd.core.item import Item
from newsd.core.lanes import MAX_REASONING_CHARS, LaneAnswer, SignalType, TickerLink
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.text import count_of, one_line, shorten
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, tier_of
from newsd.watchlist.companies import known_company

_OFFICIALS = ("AUTHORITY", "COURT", "CENTRAL_BANK", "CRIMINAL", "DRUG_AGENCY", "POLICE")
_MACRO_TOPICS = ("INDICATOR", "CENTRAL_BANK", "RATE_MOVE", "TARIFF", "OIL_CARTEL")
_PUBLIC_TYPES = (SignalType.POLICY_CHANGE, SignalType.MACRO_EVENT)
_BURST_FROM = 3.0
_UNSURE_IMPACT = 0.36
"""SectorScan's view of official or economic news whose bearing on a company is unclear."""
_LONE_VOICE_CAP = 0.73
"""Low enough that price history alone cannot lift the lanes' mean to an alert."""
_MAX_NAME_CHARS = 40
_DIGITS = 4
_SOURCES = {
    Basis.FACTS: "Stated by the source",
    Basis.HEADLINE: "From the headline",
    Basis.BODY: "From the text under the headline",
    Basis.WORDING: "Judged from the wording alone",
}


class JudgedItem(NamedTuple):
    item: Item
    judgement: Judgement
    coverage: Coverage
    names: Mapping[str, str]


class Opinion(NamedTuple):
    type: SignalType
    impact: float
    confidence: float
    reason: str
    has_view: bool = True


def assess(item: Item, coverage: Coverage, names: Mapping[str, str]) -> dict[str, LaneAnswer]:
    """Every lane's answer for one item, by lane id. `names` gives display names by ticker."""
    judged = JudgedItem(item, judge(item, coverage, names), coverage, names)
    return {lane: _answer(lane, opine(judged), judged) for lane, opine in OPINIONS.items()}


def _answer(lane: str, opinion: Opinion, judged: JudgedItem) -> LaneAnswer:
    if not opinion.has_view:
        return _unlinked_answer(lane, opinion)
    one_step_away = judged.judgement.reading.role in (CompanyRole.PARTNER, CompanyRole.RIVAL)
    links = tuple(
        TickerLink(
            ticker=ticker,
            impact_score=round(opinion.impact, _DIGITS),
            link_type="sector" if one_step_away else "direct",
        )
        for ticker in judged.item.tickers
    )
    return _linked_answer(lane, opinion, links)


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


def _signalscope(judged: JudgedItem) -> Opinion:
    """What happened, and how firmly it is known."""
    judgement, event = judged.judgement, judged.judgement.event
    if event is REMINDER:
        return Opinion(event.type, 0.25, 0.3, "A reminder only: nothing has happened yet.")
    if judgement.caveat:
        reason = f"{_title(judgement)}, but discounted: {judgement.caveat}."
    elif event.type is SignalType.ROUTINE_NEWS and judgement.basis is not Basis.FACTS:
        reason = "No notable event found."
    else:
        reason = f"{_title(judgement)}. {_SOURCES[judgement.basis]}."
    if judged.coverage.repeats:
        reason += f" Follows {count_of(judged.coverage.repeats, 'similar report')}."
    return Opinion(_type(judgement), judgement.impact, _confidence(judgement), reason)


def _sectorscan(judged: JudgedItem) -> Opinion:
    """What it means for the named company, and who else is touched."""
    judgement, event = judged.judgement, judged.judgement.event
    if event is REMINDER:
        return Opinion(event.type, 0.38, 0.6, "Still to come. A surprise would move most sectors.")
    if event.reach == "economy":
        broad = judgement.impact >= DIGEST_FROM
        reason = "Touches most sectors at once." if broad else "Too slight to move any sector."
        impact = _muted(judgement.impact, 0.5) if judgement.is_firm else _UNSURE_IMPACT
        return Opinion(_type(judgement), impact, 0.6, reason)
    company = known_company(judged.item.tickers[0]) if judged.item.tickers else None
    peers = f"{company.industry.replace('-', ' ')} peers" if company else "peers"
    spreads = event.reach == "chain" and judgement.impact >= DIGEST_FROM
    tone = {-1: "Negative", 0: "Material", 1: "Positive"}[event.direction]
    if judgement.impact < DIGEST_FROM or (judgement.caveat and judgement.impact < ALERT_FROM):
        tone = "Little that is new"
    reason = f"{tone} for {_subject(judged)}; " + (
        f"may reach suppliers, customers and {peers}." if spreads else f"little for {peers}."
    )
    impact = judgement.impact if spreads else _muted(judgement.impact, 0.9)
    if not judgement.is_firm and _is_official_act(judgement):
        impact = _UNSURE_IMPACT
    if (chance := judgement.move_chance) is not None:
        reason += f" Chance of an unusual move, going by past news: {chance:.0%}."
        if judgement.impact >= DIGEST_FROM:
            impact = max(impact, min(_stock_impact(chance), _LONE_VOICE_CAP))
    return Opinion(_type(judgement), impact, max(_confidence(judgement) - 0.05, 0.6), reason)


def _stock_impact(chance: float) -> float:
    """The impact of a chance of an unusual move, rising faster from about one in three."""
    return impact_of_chance(chance) + max(chance - 0.35, 0) / 2


def _macromind(judged: JudgedItem) -> Opinion:
    """Whether it bears on rates, prices, trade or war."""
    judgement, event = judged.judgement, judged.judgement.event
    if event is REMINDER:
        return Opinion(event.type, 0.42, 0.65, "A high-impact event is due; its result is unknown.")
    if event.reach == "economy":
        effect = judgement.caveat and f"but discounted: {judgement.caveat}"
        reason = f"{_title(judgement)}, {effect or 'which bears on rates, prices or growth'}."
        if _is_slight_for_the_stock(judgement):
            return _in_passing(judgement, reason)
        return Opinion(_type(judgement), judgement.impact, _confidence(judgement), reason)
    if event.type is SignalType.POLICY_CHANGE and judgement.reading.mentions("COUNTRY"):
        reason = "A matter between states, but aimed at one industry more than at the economy."
        return Opinion(event.type, judgement.impact * 0.75, 0.55, reason)
    if judgement.reading.mentions(*_MACRO_TOPICS):
        return _in_passing(judgement, "Mentions the economy, but reports no change in it.")
    return _silent("No bearing on rates, inflation, currencies or geopolitics.")


def _policyradar(judged: JudgedItem) -> Opinion:
    """Whether a government, regulator, court or central bank has acted."""
    judgement, event = judged.judgement, judged.judgement.event
    names_official = judgement.reading.mentions(*_OFFICIALS)
    if event is REMINDER and names_official:
        return Opinion(event.type, 0.30, 0.4, "An official event is due; nothing is decided yet.")
    if _is_official_act(judgement):
        if judgement.caveat:
            reason = f"Concerns official action ({event.name}), but discounted: {judgement.caveat}."
        else:
            reason = f"A matter for a government, regulator, court or central bank: {event.name}."
        if _is_slight_for_the_stock(judgement):
            return _in_passing(judgement, reason)
        impact = judgement.impact if event.type in _PUBLIC_TYPES else _muted(judgement.impact, 0.8)
        return Opinion(_type(judgement), impact, _confidence(judgement), reason)
    if names_official:
        return _in_passing(judgement, "Names an official body, but no new rule or order.")
    return _silent("No regulator, sanction or policy is involved.")


def _is_slight_for_the_stock(judgement: Judgement) -> bool:
    """Whether price history scored it under DIGEST, in which case other lanes add nothing."""
    return judgement.move_chance is not None and judgement.impact < DIGEST_FROM


def _is_official_act(judgement: Judgement) -> bool:
    return judgement.event.official and (
        judgement.event.type in _PUBLIC_TYPES
        or judgement.basis is Basis.FACTS
        or judgement.reading.mentions(*_OFFICIALS)
    )


def _sentimentpulse(judged: JudgedItem) -> Opinion:
    """How much talk there is, and which way it leans."""
    figures, coverage = judged.item.facts.figures, judged.coverage
    if "mentions" in figures:
        return _crowd_mood(figures)
    if coverage.burst >= _BURST_FROM:
        reason = (
            f"{count_of(coverage.since_close + 1, 'item')} since the last close, against "
            f"{coverage.usual_per_day:.1f} on a usual day. This counts news, not retail posts."
        )
        return Opinion(SignalType.SENTIMENT, min(_surge(coverage.burst), 0.55), 0.45, reason)
    if origin_of(judged.item) is Origin.SOCIAL or judged.judgement.reading.mentions("CROWD"):
        return Opinion(SignalType.SENTIMENT, 0.30, 0.45, "Retail talk, with no measure of volume.")
    if judged.judgement.impact >= ALERT_FROM:
        return _in_passing(judged.judgement, "Likely to draw talk, but none is measured yet.")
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


def _silent(reason: str) -> Opinion:
    return Opinion(SignalType.ROUTINE_NEWS, 0.03, 0.1, reason, has_view=False)


def _in_passing(judgement: Judgement, reason: str) -> Opinion:
    return Opinion(SignalType.OTHER, judgement.impact * 0.35, 0.15, reason, has_view=False)


def _muted(impact: float, share: float) -> float:
    """A lower impact in the same tier (FLASH apart), so that it can still corroborate another."""
    floor = ALERT_FROM if impact >= ALERT_FROM else DIGEST_FROM if impact >= DIGEST_FROM else 0
    return floor + (impact - floor) * share


def _confidence(judgement: Judgement) -> float:
    if judgement.basis is Basis.FACTS:
        return 0.9
    if judgement.impact < ALERT_FROM:
        return 0.75 - 0.15 * judgement.gravity
    return 0.62 + (0.08 if judgement.basis is Basis.WORDING else 0.25) * judgement.gravity


def _type(judgement: Judgement) -> SignalType:
    """The signal's type. An article that only talks about a takeover is not filed as one."""
    event = judgement.event
    if judgement.caveat and event.impact >= ALERT_FROM and judgement.impact < DIGEST_FROM:
        is_rating = judgement.reading.mentions("RATING", "RERATE")
        return SignalType.ANALYST_RATING if is_rating else SignalType.ROUTINE_NEWS
    return event.type


def _title(judgement: Judgement) -> str:
    return judgement.event.name[0].upper() + judgement.event.name[1:]


def _subject(judged: JudgedItem) -> str:
    tickers = judged.item.tickers
    if len(tickers) != 1:
        return "the companies concerned"
    company = known_company(tickers[0])
    name = judged.names.get(tickers[0]) or (company.name if company else tickers[0])
    return shorten(name, _MAX_NAME_CHARS)


OPINIONS: dict[str, Callable[[JudgedItem], Opinion]] = {
    lanes.SIGNALSCOPE: _signalscope,
    lanes.MACROMIND: _macromind,
    lanes.SECTORSCAN: _sectorscan,
    lanes.SENTIMENTPULSE: _sentimentpulse,
    lanes.POLICYRADAR: _policyradar,
}
