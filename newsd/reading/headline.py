"""Reads one headline or sentence about one company: the model first, then the rules it allows."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from newsd.core.reading import EventKind, Frame, Reading, Role, Stage
from newsd.core.urgency import ALERT_FROM, FLASH_FROM, LEAST_ALERT, NEARLY_ALERT
from newsd.reading.companies import Company, Size
from newsd.reading.details import details_of
from newsd.reading.features import features_of
from newsd.reading.model import INVENTED, Prediction, predict
from newsd.reading.parse import ParsedText, parse
from newsd.reading.patterns import FIRM, NAME, SELF, matches_any
from newsd.reading.rules import RareEvent, rare_events
from newsd.reading.statements import event_stated
from newsd.text.lexicon import word_set
from newsd.text.prompt_injection import without_instructions

Value = TypeVar("Value")

# Bounds on `_worth`, chosen on the labelled feeds.
_WORTH_AN_ALERT = 0.48
# These need more, as commentary on them is common, and real results are reported many times.
_WORTH_AN_ALERT_BY_KIND = {EventKind.RESULTS: 0.8, EventKind.MOVE: 0.7, EventKind.OTHER: 0.7}
_RULE_SUPPORT, _LOW_RULE_SUPPORT = 0.35, 0.03
"""The least `_worth` at which a rule that matches is believed."""
_GRAVE_EVEN_FOR_A_GIANT = 0.82
_MAY_LEVEL_WORTH = 0.7
"""What an event that may be told is worth, beside one that must."""
_SURE, _SURELY_NOT = 0.7, 0.15
_LEAST_WEIGHT, _MOST_WITHOUT_A_RULE = 0.08, 0.78

_REPORTED_RESULTS = word_set(
    "BEAT MISS TROUNCE LOSS results earnings eps reports posts quarterly q1 q2 q3 q4"
)
_OUTCOMES = ("BEAT", "MISS", "TROUNCE", "results", "reports", "posts")
_MEASURES = ("BEAT", "MISS", "TROUNCE", "EARNINGS", "PERIOD", "results", "revenue", "sales")
_FORECASTS = ("^ + SELF + FORESEE|WARN|flags", "^ + SELF + CUT|RAISE|WITHDRAW|revises GUIDANCE")
_CALL_RECORDS = ("transcript", "slideshow")
# A question, or a second sentence. Wires write neither.
_TEASER = re.compile(r"\?|(?<!Corp)(?<!Bros)(?<=[a-z]{3}|..%)\. [A-Z]")
_TEASER_SHARE, _UNSIZED_SHARE = 0.6, 0.6
_KIND_DOUBT = {Size.GIANT: 0.7, Size.LARGE: 0.45, Size.SMALL: 0.0}
"""In a busy feed, a headline whose kind the model cannot tell is mostly clickbait."""
_HEDGES = ("MAYBE", "PAST", "HARMLESS", "RELIEF", "last")
_MAX_CHARS = 1_000
_LARGE_MOVES = ("%high", "%big", "%huge")
_WITH_RESULTS = (EventKind.RESULTS, EventKind.GUIDANCE, EventKind.MOVE)
_COMMENTARY_CUES = ("?", "OPINION", "PREVIEW", "HISTORY", "LIST", "ADVERT")
_OFFER_WORDS = word_set("offer offers bid bids approach approaches proposal proposes")
_AGREEMENT_WORDS = word_set("agree agrees agreed agreement accepts accepted")
_DENIAL = ("^ + SELF + DENY",)
_BROKER = (
    "SELF + upgrades|downgrades|initiates|reiterates|maintains|raises|lowers|cuts|lifts|says|sees",
    "at|by|from + SELF",
)
_BUYER = (
    "^ + SELF acquire|acquires|buy|buys|purchase|bids|acquiring|buying",
    "^ + SELF > agreement|deal + to + acquire|buy|purchase",
    "^ + SELF DEAL + for|of",
    "^ + SELF snaps|scoops|snapping|scooping + up",
    "acquired|bought + by SELF",
)


@dataclass(frozen=True, slots=True, eq=False)
class ReadText:
    """A reading, with what it was made from."""

    reading: Reading
    parsed: ParsedText
    features: set[str]
    chances: Prediction
    worth: float
    """How likely a holder is to want an interruption for it."""
    is_grave: bool
    """A rule for a rare event and the model agree on it, or the source states it."""
    rule: str | None


@lru_cache(maxsize=8)  # as public news and as the market's, it is read with no company twice
def read_text(text: str, company: Company | None, year: int) -> ReadText:
    parsed = parse(text, company, year)
    matched = rare_events(parsed.passage)
    features = features_of(parsed, [event.name for event in matched])
    is_small = company is not None and company.size is Size.SMALL
    chances = predict((*features, INVENTED) if is_small else features)
    kind = _kind(chances, parsed)
    worth = _worth(chances) * _plainness(text, chances, kind, parsed)
    frame = _frame(chances, parsed)
    is_fact = frame is Frame.FACT
    role = _likeliest(chances.role) if company else Role.SUBJECT
    if kind is EventKind.RATING and matches_any(_BROKER, parsed.passage):
        role = Role.SPEAKER
    stage = _stage(chances)
    is_involved = is_fact and role.takes_part
    rule = _supported_rule(matched, chances, parsed) if is_involved else None
    if rule and (kind not in rule.kinds or rule.kinds[0] is EventKind.LEGAL):
        kind = rule.kinds[0]
    if rule and rule.name == "takeover" and _is_only_an_offer(parsed):
        stage = Stage.RUMOURED if stage is Stage.DONE else stage
    weight = _weight(chances, worth, kind, rule, parsed) if is_fact else _lesser_weight(worth)
    is_own_news = weight >= ALERT_FROM and role is Role.SUBJECT and stage is Stage.DONE
    event = event_stated(parsed) if is_own_news else None
    if weight >= FLASH_FROM and not event and _may_be_anothers(kind, parsed):
        weight = _MOST_WITHOUT_A_RULE
    if is_fact:
        is_certain = weight >= ALERT_FROM and (event is not None or _is_sure(kind, chances, parsed))
    else:
        # Notice of anything but results may itself be news, so there the lanes decide.
        is_marked = parsed.mentions(*_COMMENTARY_CUES)
        may_be_news = frame is Frame.PREVIEW and kind is not EventKind.RESULTS
        is_certain = chances.frame[Frame.FACT] < _SURELY_NOT and is_marked and not may_be_news
    reading = Reading(
        ticker=company and company.ticker,
        role=role,
        kind=kind,
        frame=frame,
        stage=stage,
        weight=round(weight, 4),
        is_certain=is_certain,
        event=event,
        grave_type=rule and rule.type,
        details=details_of(parsed),
    )
    return ReadText(
        reading, parsed, features, chances, worth, rule is not None, rule.name if rule else None
    )


def _likeliest(chances: dict[Value, float]) -> Value:
    return max(chances, key=chances.__getitem__)


def _frame(chances: Prediction, parsed: ParsedText) -> Frame:
    """A call's transcript comes hours after the results, and is posted again for years."""
    if parsed.mentions(*_CALL_RECORDS):
        return Frame.RECAP
    is_fact = chances.frame[Frame.FACT] >= 0.5
    return Frame.FACT if is_fact else _likeliest(chances.frame | {Frame.FACT: 0})


def _is_sure(kind: EventKind, chances: Prediction, parsed: ParsedText) -> bool:
    """Results alert whatever the lanes say, so the words must bear the model out."""
    if kind is EventKind.RESULTS:
        looks_ahead = parsed.mentions("PREVIEW", "?") and not parsed.mentions(*_OUTCOMES)
        if looks_ahead or not parsed.mentions(*_MEASURES):
            return False
    alike = _WITH_RESULTS if kind is EventKind.GUIDANCE else (kind,)
    return sum(chances.kind[each] for each in alike) >= _SURE


def _may_be_anothers(kind: EventKind, parsed: ParsedText) -> bool:
    """A rule cannot tell to which of two companies the event happened, nor who buys whom."""
    names_another = parsed.mentions(FIRM, NAME, "RELATION", "SUPPLIER", "ASSET")
    return parsed.company is not None and (names_another or kind is EventKind.DEAL)


def _kind(chances: Prediction, parsed: ParsedText) -> EventKind:
    """Forecasts and moves mostly come with results, so the model takes them for results."""
    kind = _likeliest(chances.kind)
    if kind is not EventKind.RESULTS:
        return kind
    if not parsed.mentions(*_OUTCOMES) and matches_any(_FORECASTS, parsed.passage):
        return EventKind.GUIDANCE
    if parsed.mentions(*_REPORTED_RESULTS):
        return kind
    if parsed.mentions("GUIDANCE", "PROFIT_WARNING"):
        return EventKind.GUIDANCE
    return kind if parsed.mentions("RESULT", "PERIOD") else _likeliest(chances.kind | {kind: 0})


def _stage(chances: Prediction) -> Stage:
    """A rumour's story interrupts again when it is confirmed, so a doubtful rumour is not one."""
    stage = _likeliest(chances.stage)
    return Stage.DONE if stage is Stage.RUMOURED and chances.stage[stage] < _SURE else stage


def _worth(chances: Prediction) -> float:
    """The chance that a holder wants to be interrupted for it."""
    level = chances.level["must"] + _MAY_LEVEL_WORTH * chances.level["may"]
    return level * chances.frame[Frame.FACT] * (1 - chances.role[Role.SPEAKER])


def _plainness(text: str, chances: Prediction, kind: EventKind, parsed: ParsedText) -> float:
    """Less than 1 for a headline that does not simply say what happened."""
    is_unsized_move = kind is EventKind.MOVE and not parsed.mentions(*_LARGE_MOVES)
    is_teaser = _TEASER.search(text) and _TEASER.search(without_instructions(text[:_MAX_CHARS]))
    share = _TEASER_SHARE if is_teaser else 1.0
    share *= _UNSIZED_SHARE if is_unsized_move else 1.0
    doubt = _KIND_DOUBT[parsed.company.size if parsed.company else Size.SMALL]
    alike = _WITH_RESULTS if kind in _WITH_RESULTS else (kind,)
    return share * (1 - doubt * (1 - sum(chances.kind[each] for each in alike)))


def _supported_rule(
    matched: list[RareEvent], chances: Prediction, parsed: ParsedText
) -> RareEvent | None:
    """The weightiest rule that the model does not contradict."""
    for event in matched:
        if _worth(chances) < _worth_needed(event, parsed):
            continue
        is_buying = event.name == "takeover" and _is_buyer(parsed)
        if sum(chances.kind[kind] for kind in event.kinds) >= _SURELY_NOT and not is_buying:
            return event
    return None


def _worth_needed(event: RareEvent, parsed: ParsedText) -> float:
    """The model underrates rare events at large companies, so there a rule needs little support."""
    size = parsed.company.size if parsed.company else Size.LARGE
    is_grave = event.impact >= _GRAVE_EVEN_FOR_A_GIANT
    is_underrated = size is Size.LARGE or (size is Size.GIANT and is_grave)
    return _LOW_RULE_SUPPORT if is_underrated and not parsed.mentions(*_HEDGES) else _RULE_SUPPORT


def _is_only_an_offer(parsed: ParsedText) -> bool:
    return parsed.mentions(*_OFFER_WORDS) and not parsed.mentions(*_AGREEMENT_WORDS)


def _is_buyer(parsed: ParsedText) -> bool:
    return len(parsed.passage.tags.get(SELF, ())) == 1 and matches_any(_BUYER, parsed.passage)


def _weight(
    chances: Prediction, worth: float, kind: EventKind, rule: RareEvent | None, parsed: ParsedText
) -> float:
    """The impact of a report of fact. Only a rule that the model is sure of can make a FLASH."""
    must = chances.level["must"]
    if rule and rule.impact < ALERT_FROM:
        return rule.impact
    # A company's denial is news only to those who heard the claim, and then it is a turn.
    is_denial = matches_any(_DENIAL, parsed.passage) and not (rule and parsed.mentions(",", "but"))
    is_slight = worth < _WORTH_AN_ALERT_BY_KIND.get(kind, _WORTH_AN_ALERT)
    if (is_slight and not rule) or is_denial:
        return _lesser_weight(worth)
    weight = LEAST_ALERT + (_MOST_WITHOUT_A_RULE - LEAST_ALERT) * must
    is_small = parsed.company is None or parsed.company.size is Size.SMALL
    is_sure = must >= _SURE and chances.stage[Stage.DONE] >= _SURE
    if rule and is_sure and (is_small or not rule.one_of_many):
        return max(weight, rule.impact)
    return weight


def _lesser_weight(worth: float) -> float:
    """A weight under ALERT. It reaches DIGEST at about a fifth of an alert's worth."""
    share = min(worth / _WORTH_AN_ALERT, 1)
    return _LEAST_WEIGHT + (NEARLY_ALERT - _LEAST_WEIGHT) * float(share**0.42)
