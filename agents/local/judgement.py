"""Weighs rules, wording, stated facts and coverage into one view, which the lanes then divide."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from newsd.agents.local import models
from newsd.agents.local.coverage import Coverage, Note, circumstances
from newsd.agents.local.official import bank_statement, stated_event
from newsd.agents.local.patterns import FIRM, LITTLE_KNOWN, SELF
from newsd.agents.local.reading import CompanyRole, ParsedText, read
from newsd.agents.local.rules import Event
from newsd.core.item import Item
from newsd.core.lanes import SignalType
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import ALERT_FROM, DIGEST_FROM, FLASH_FROM

# Bounds on `models.gravity`. Below the first it overrules a rule; from the second it needs none.
_DOUBTFUL_BELOW = 0.10
_GRAVE_FROM = 0.50
_FIRM_FROM, _FIRM_IF_RARE_FROM = 0.80, 0.55
_UNNAMED_FROM, _EVERYDAY_FROM = 0.55, 0.80
_GRAVE_SENTENCE_FROM = 0.30

_UNDER_ALERT = ALERT_FROM - 0.01
_UNDER_DIGEST = DIGEST_FROM - 0.01
_MODERATE_FROM, _RARE_FROM = 0.40, 0.84
_UNSURE_SHARE = 0.1
"""How much of its lead over the ALERT line a report keeps when it is not firm."""
_DOUBTED_IMPACT = 0.48
_SOCIAL_CAP = 0.45
_ROLE_CAPS = {
    CompanyRole.COMMENTATOR: 0.20,
    CompanyRole.BYSTANDER: 0.25,
    CompanyRole.RIVAL: 0.45,
    CompanyRole.PARTNER: 0.50,
}
_ONE_STEP_AWAY = 0.66
_PUBLIC_AFFAIRS = ("AUTHORITY", "COUNTRY", "CENTRAL_BANK", "MARKET", "INDICATOR", "EXPORT")
_FORMS_WITH_PROSE = ("8-K", "6-K")
_RESULTS_TYPES = (SignalType.EARNINGS, SignalType.GUIDANCE)
_RESULTS_ALERT_FROM = 0.77
"""The chance of a large move from which a beat or a miss is worth an alert."""
_EVERYDAY_TYPES = (SignalType.MERGER, SignalType.PRODUCT, SignalType.EARNINGS)
"""Large companies make such news all the time, so a rule that calls it small usually stands."""

_NOTHING = Event(name="no notable event", type=SignalType.ROUTINE_NEWS, impact=0.12)
_REACH_BY_TYPE = {
    SignalType.MACRO_EVENT: "economy",
    SignalType.POLICY_CHANGE: "chain",
    SignalType.SUPPLY_CHAIN: "chain",
}

# A company or an agency may bury the news under a bland title. A reporter leads with it.
_FIRST_HAND = (Origin.FILING, Origin.COMPANY, Origin.AGENCY)
_FIRST_HAND_CHARS, _FIRST_HAND_SENTENCES = 2_500, 16
_REPORTED_CHARS, _REPORTED_SENTENCES = 500, 2

_BOILERPLATE = re.compile(
    r"(?i:forward[- ]looking|safe harbou?r|cautionary (?:note|statement)|risk factors"
    r"|risks (?:and uncertainties|include)|actual results|important safety information"
    r"|non-gaap financial measures|voting for the|前瞻性陈述)"
    r"|\bAbout (?!\d)[A-Z]"
)
_SENTENCE_END = re.compile(
    r"(?<![A-Z]\.[A-Z]\.)(?<!Inc\.)(?<!Corp\.)(?<!Co\.)(?<!Mr\.)(?<!Ms\.)(?<!Dr\.)(?<! [A-Z]\.)"
    r"(?<=[.!?])[\"”]?\s+(?=[A-Z\"“])|\n|。|•|\)\s?(?:--|—|–)\s|/\s--\s"
)
# An 8-K's captions name every event that an item could cover.
_CAPTION = re.compile(r"Item \d\.\d\d\b")


class Basis(Enum):
    """Where the event was found."""

    FACTS = auto()
    HEADLINE = auto()
    BODY = auto()
    WORDING = auto()


@dataclass(frozen=True, slots=True)
class Judgement:
    event: Event
    impact: float
    basis: Basis
    reading: ParsedText
    caveat: str | None = None
    """Why the impact is less than the event's own."""
    gravity: float = 1.0
    move_chance: float | None = None
    """Of an unusual move in the stock. None where price history says nothing, as for filings."""
    is_firm: bool = True
    """False for an alert that rests on one kind of evidence, or is not a first report."""


def judge(item: Item, coverage: Coverage, names: Mapping[str, str]) -> Judgement:
    title = read(item.title, item, names)
    if stated := stated_event(item, title):
        judgement = Judgement(stated, stated.impact, Basis.FACTS, title)
        if not (item.facts.form or "").upper().startswith(_FORMS_WITH_PROSE):
            return judgement
        sentences = [item.title, *_lead_sentences(item)]
        return _weightier(judgement, _from_sentences(sentences, item, names))
    if statement := bank_statement(item):
        decision = _decision(item, names)
        return decision or Judgement(statement, statement.impact, Basis.FACTS, title)

    judgement = _from_headline(title)
    if item.summary and judgement.impact < ALERT_FROM and not title.findings.opening_frame:
        judgement = _weightier(judgement, _from_sentences(_lead_sentences(item), item, names))
    judgement = _for_role(judgement, title.role)
    if origin_of(item) is Origin.SOCIAL:
        return _capped(judgement, _SOCIAL_CAP, "unverified social posts")
    if judgement.impact >= ALERT_FROM and not _is_firm(judgement, coverage):
        impact = ALERT_FROM + (judgement.impact - ALERT_FROM) * _UNSURE_SHARE
        judgement = replace(judgement, impact=impact, is_firm=False)
    # Prices are measured against the market, so they say nothing of news that moves all of it.
    moves_market = judgement.event.reach == "economy" and judgement.impact >= _MODERATE_FROM
    if moves_market or not item.tickers:
        return judgement
    note = Note.of(title, item.published_at, models.heat(title, item.tickers))
    chance = models.move_chance(circumstances(note, coverage, item.published_at), item.tickers[0])
    return replace(judgement, impact=_graded(judgement, chance), move_chance=chance)


def impact_of_chance(chance: float) -> float:
    """A chance of an unusual move, on the lanes' scale. An ordinary day's is about 7%."""
    return 0.84 * math.sqrt(chance)


def _graded(judgement: Judgement, chance: float) -> float:
    """The impact, given how often such news moved the stock. A grave event stays an alert."""
    impact, by_history = judgement.impact, impact_of_chance(chance)
    if impact >= ALERT_FROM or (chance >= _RESULTS_ALERT_FROM and _is_surprise(judgement)):
        return max(impact, by_history)
    ceiling = _UNDER_DIGEST if judgement.caveat and impact < DIGEST_FROM else _UNDER_ALERT
    floor = DIGEST_FROM + (impact - DIGEST_FROM) / 8 if impact >= _MODERATE_FROM else 0
    return min(max(by_history, floor), ceiling)


def _is_firm(judgement: Judgement, coverage: Coverage) -> bool:
    """A first report of something that befell the company, on which rules and wording agree."""
    reading, event = judgement.reading, judgement.event
    needed = _FIRM_IF_RARE_FROM if event.impact >= _RARE_FROM else _FIRM_FROM
    if judgement.basis is Basis.WORDING or judgement.gravity < needed or coverage.repeats:
        return False
    if event.one_of_many and not reading.mentions(LITTLE_KNOWN, "VITAL"):
        return False
    if event.type is SignalType.GUIDANCE and reading.mentions("TRIM"):
        return False
    is_buying = event.type is SignalType.MERGER and reading.self_is_buyer
    return event.reach == "economy" or not (reading.omits_self or is_buying)


def _is_surprise(judgement: Judgement) -> bool:
    event = judgement.event
    return event.type in _RESULTS_TYPES and event.direction != 0 and not judgement.caveat


def _from_headline(title: ParsedText) -> Judgement:
    gravity = models.gravity(title)
    top = title.top
    frame = (top.frame if top else None) or title.findings.opening_frame
    if top and top.impact >= ALERT_FROM:
        judgement = Judgement(top.event, top.impact, Basis.HEADLINE, title, gravity=gravity)
        if gravity < _DOUBTFUL_BELOW:
            return _capped(judgement, _DOUBTED_IMPACT, "worded like routine news")
        return judgement
    explained = frame or any(found.frame for found in title.findings.events)
    needed = _gravity_needed(title)
    if gravity >= needed and not explained:
        impact = ALERT_FROM + 0.15 * (gravity - _GRAVE_FROM) / (1 - _GRAVE_FROM)
        event = _unnamed_event(title, impact)
        return Judgement(event, impact, Basis.WORDING, title, gravity=gravity)
    event = top.event if top else _NOTHING
    impact = top.impact if top else event.impact
    if not (top or explained):
        impact = max(impact, _DOUBTED_IMPACT * gravity / needed)
    caveat = frame.name if frame and (not top or top.frame) else None
    return Judgement(event, impact, Basis.HEADLINE, title, caveat, gravity)


def _gravity_needed(title: ParsedText) -> float:
    """How grave the wording must be to raise an alert by itself."""
    if _is_about_others(title):
        return _FIRM_FROM
    is_large = title.mentions(SELF) and not title.mentions(LITTLE_KNOWN)
    if is_large and title.top and title.top.event.type in _EVERYDAY_TYPES:
        return _EVERYDAY_FROM
    return _UNNAMED_FROM if title.omits_self else _GRAVE_FROM


def _is_about_others(title: ParsedText) -> bool:
    """Feeds file much under a company that is neither about it nor about the world it trades in."""
    return title.omits_self and (title.mentions(FIRM) or not title.mentions(*_PUBLIC_AFFAIRS))


def _unnamed_event(title: ParsedText, impact: float) -> Event:
    """Something grave that no rule describes, filed under the nearest type."""
    kind = models.likeliest_type(title)
    return Event(
        name=title.top.event.name if title.top and title.top.event.type is kind else "major event",
        type=kind,
        impact=impact,
        reach=_REACH_BY_TYPE.get(kind, "company"),
        official=kind in (SignalType.POLICY_CHANGE, SignalType.LEGAL, SignalType.MACRO_EVENT),
    )


def _from_sentences(sentences: list[str], item: Item, names: Mapping[str, str]) -> Judgement | None:
    """The gravest plain statement. Prose wanders, so rule and wording must both find it."""
    best = None
    for sentence in sentences:
        reading = read(sentence, item, names)
        top = reading.top
        if not top or top.impact < ALERT_FROM or reading.role is not CompanyRole.SUBJECT:
            continue
        # In a company's own release, the economy is background.
        if item.tickers and top.event.reach == "economy":
            continue
        on_subject = is_first_hand(item) or reading.mentions(SELF, "company") or not item.tickers
        if on_subject and (gravity := models.gravity(reading)) >= _GRAVE_SENTENCE_FROM:
            impact = min(top.impact, FLASH_FROM - 0.05)
            found = Judgement(top.event, impact, Basis.BODY, reading, gravity=gravity)
            best = _weightier(found, best)
    return best


def _decision(item: Item, names: Mapping[str, str]) -> Judgement | None:
    """What a central bank's statement says that it decided."""
    for sentence in _lead_sentences(item):
        reading = read(sentence, item, names)
        if reading.mentions("decided", "voted"):
            for found in reading.findings.events:
                if found.event.type is SignalType.MACRO_EVENT and found.event.impact > 0.4:
                    return Judgement(found.event, found.event.impact, Basis.BODY, reading)
    return None


def _for_role(judgement: Judgement, role: CompanyRole) -> Judgement:
    event = judgement.event
    touches_all = event.reach == "economy" and role is not CompanyRole.COMMENTATOR
    if role is CompanyRole.SUBJECT or touches_all:
        return judgement
    spreads = role is CompanyRole.PARTNER and event.reach == "chain"
    return _capped(judgement, _ONE_STEP_AWAY if spreads else _ROLE_CAPS[role], role.value)


def _capped(judgement: Judgement, cap: float, caveat: str) -> Judgement:
    return replace(judgement, impact=cap, caveat=caveat) if judgement.impact > cap else judgement


def _weightier(first: Judgement, second: Judgement | None) -> Judgement:
    return second if second and second.impact > first.impact else first


def is_first_hand(item: Item) -> bool:
    return origin_of(item) in _FIRST_HAND or item.facts.market_wide


def _lead_sentences(item: Item) -> list[str]:
    """The few sentences of a summary that may hold news which its headline lacks."""
    first_hand = is_first_hand(item)
    text = item.summary[: _FIRST_HAND_CHARS if first_hand else _REPORTED_CHARS]
    if boilerplate := _BOILERPLATE.search(text):
        text = text[: boilerplate.start()]
    sentences = [
        sentence
        for sentence in map(str.strip, _SENTENCE_END.split(text))
        if sentence and sentence != item.title and not _CAPTION.search(sentence)
    ]
    return sentences[: _FIRST_HAND_SENTENCES if first_hand else _REPORTED_SENTENCES]
