"""What a headline says, in a form that can be compared with another's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from newsd.stories.figures import Figure
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.units import Companies, Unit, units_of

_WAY = {"raise": "rise", "cut": "fall"}
_AGAINST_FORECAST = frozenset({"beat", "miss", "match"})
_QUALITIES = ("weak", "soft", "strong", "upbeat", "downbeat", "gloomy", "expected", "ing")
_PARTIES = (Role.COMPANY, Role.NAME)
_PIVOTS = (Role.TOPIC, Role.SETBACK, Role.STEP)
_UNDIRECTED = frozenset({"rating", "partnership", "settlement", "stake", "contract", "shares"})
_WEIGHTS = {
    Role.NAME: 2.0,
    Role.FIGURE: 2.0,
    Role.TOPIC: 1.0,
    Role.THING: 1.0,
    Role.WORD: 1.0,
    Role.SETBACK: 0.5,
    Role.STEP: 0.5,
    Role.DETAIL: 0.5,
}
_CHARACTER_WEIGHT = 0.5


class Claim(NamedTuple):
    """That something rose, fell, held, beat, missed or matched."""

    subject: frozenset[str]
    way: str

    def bears_on(self, other: "Claim") -> bool:
        same_scale = (self.way in _AGAINST_FORECAST) == (other.way in _AGAINST_FORECAST)
        same_tense = ("outlook" in self.subject) == ("outlook" in other.subject)
        nested = self.subject <= other.subject or other.subject <= self.subject
        return same_scale and same_tense and nested


@dataclass(slots=True)
class Reading:
    units: list[Unit] = field(default_factory=list)
    """Those that carry meaning, in order."""
    weights: dict[str, float] = field(default_factory=dict)
    """By key, how much each unit tells one event from another."""
    companies: set[str] = field(default_factory=set)
    brands: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    topics: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    """The families of the topics that are the news, and not the reason given for it."""
    setbacks: set[str] = field(default_factory=set)
    details: dict[str, set[str]] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    claims: set[Claim] = field(default_factory=set)
    roles: set[tuple[str, str, str]] = field(default_factory=set)
    """Who did what to whom."""
    markers: set[str] = field(default_factory=set)
    asides: set[str] = field(default_factory=set)
    """The keys that appear only in the reason given for the news."""
    share_move: str = ""
    share_move_pct: float = 0.0


def read(text: str, companies: Companies) -> Reading:
    reading = Reading()
    units = units_of(text, companies)
    reading.markers = {unit.key for unit in units if unit.role is Role.MARKER}
    stated: set[str] = set()
    for clause, is_reason in _clauses(units):
        clause = _in_context(clause)
        _note_roles(reading, clause)
        clause = _note_claims(reading, [u for u in clause if u.role is not Role.MARKER])
        # In "Acme falls as deal unravels" the reason is the news.
        is_aside = is_reason and bool(reading.events)
        for unit in clause:
            _note(reading, unit, is_aside)
        (reading.asides if is_aside else stated).update([unit.key for unit in clause])
    reading.asides -= stated
    _settle_events(reading)
    return reading


def _clauses(units: Sequence[Unit]) -> Iterator[tuple[list[Unit], bool]]:
    """Each clause, and whether it gives a reason."""
    clause: list[Unit] = []
    is_reason = False
    for index, unit in enumerate(units):
        if unit.role is not Role.MARKER or unit.key not in ("break", "reason"):
            clause.append(unit)
        elif not _only_looks_like_a_break(unit, units[index + 1 : index + 2]):
            yield clause, is_reason
            clause, is_reason = [], unit.key == "reason"
    yield clause, is_reason


def _only_looks_like_a_break(unit: Unit, following: Sequence[Unit]) -> bool:
    """As in "over 2 million cars" and "steps down as CEO"."""
    return (
        unit.key == "reason"
        and bool(following)
        and (following[0].role is Role.FIGURE or following[0].kind == "officer")
        and unit.text.lower() in ("as", "over")
    )


def _in_context(clause: list[Unit]) -> list[Unit]:
    """Drop or change the meanings that their neighbours rule out."""
    keys = {unit.key for unit in clause}
    kept: list[Unit] = []
    for unit in clause:
        last = kept[-1] if kept else None
        if unit.key == "trade" and last and last.role in (Role.WORD, Role.THING):
            if not last.text.endswith(("s", "ed")):
                kept.pop()
        elif unit.key == "outlook" and _means_estimates(unit, kept):
            continue
        elif unit.key == "staff" and "cut" in keys:
            kept.append(Unit(Role.TOPIC, "jobs", "", unit.text))
        elif unit.key == "takeover" and keys & {"rating", "buyback"}:
            kept.append(Unit(Role.DETAIL, "buy", "grade", unit.text))
        elif not (unit.key == "departure" and "interest_rates" in keys):  # leaves rates unchanged
            kept.append(unit)
    return kept


def _means_estimates(unit: Unit, before: Sequence[Unit]) -> bool:
    """As in "beats revenue forecasts", but not "weak revenue forecast"."""
    ways = [each.text.lower() for each in before if each.key in _AGAINST_FORECAST]
    return (
        bool(ways)
        and not ways[-1].endswith(_QUALITIES)
        and unit.text.lower().startswith(("forecast", "view", "projection"))
    )


def _note_roles(reading: Reading, clause: Sequence[Unit]) -> None:
    parties = [
        (index, unit.key)
        for index, unit in enumerate(clause)
        if unit.role in _PARTIES or unit.kind == "place"
    ]
    for (start, first), (end, second) in pairwise(parties):
        between = clause[start + 1 : end]
        if between and first != second:
            actor, target = (second, first) if between[-1].key == "agent" else (first, second)
            reading.roles.update(
                (unit.key, actor, target)
                for unit in between
                if unit.role in _PIVOTS and unit.key not in _UNDIRECTED
            )


def _note_claims(reading: Reading, clause: list[Unit]) -> list[Unit]:
    """Note which way things went. What only reports the share price is left out of the result."""
    ways = [index for index, unit in enumerate(clause) if unit.role is Role.DIRECTION]
    if not ways:
        return clause
    topics = lexicon().topics
    measured = {
        index: unit.key
        for index, unit in enumerate(clause)
        if unit.role is Role.TOPIC and topics[unit.key].measured
    }
    price_talk: set[int] = set()
    for index in ways:
        way = clause[index].key
        subject = _subject(clause, index, measured)
        if subject == {"shares"} and way not in _AGAINST_FORECAST:
            reading.share_move = _WAY.get(way, way)
            price_talk.add(index)
            figure = clause[index + 1].figure if index + 1 < len(clause) else None
            if figure and figure.unit == "%":
                reading.share_move_pct = figure.value
                price_talk.add(index + 1)
        else:
            reading.claims.add(Claim(subject - {"results", "shares"}, _WAY.get(way, way)))
    return [unit for index, unit in enumerate(clause) if index not in price_talk]


def _subject(clause: Sequence[Unit], index: int, measured: dict[int, str]) -> frozenset[str]:
    way = clause[index].key
    before = [key for at, key in measured.items() if at < index][-1:]
    after = [key for at, key in measured.items() if at > index][:1]
    if way in ("rise", "fall") and not before and index and clause[index - 1].role is Role.COMPANY:
        return frozenset({"shares"})
    if before == ["shares"] and way not in ("rise", "fall") and way not in _WAY:
        before = []
    acts = way in _WAY and not (before and clause[index].text.lower() == "lower")
    nearest = (after or before) if acts else (before or after)
    if nearest != ["shares"] and "outlook" in measured.values():
        return frozenset({"outlook", *nearest})
    return frozenset(nearest)


def _note(reading: Reading, unit: Unit, is_aside: bool) -> None:
    role, key = unit.role, unit.key
    if key == "shares" and role is Role.TOPIC:
        return
    reading.units.append(unit)
    if role is Role.COMPANY:
        reading.companies.add(key)
        if unit.kind:
            reading.brands.add(unit.kind)
    elif role is not Role.DIRECTION:
        is_character = role is Role.WORD and not key.isascii()
        reading.weights[key] = _CHARACTER_WEIGHT if is_character else _WEIGHTS[role]
    if role is Role.TOPIC:
        reading.topics.add(key)
        if not is_aside:
            reading.events.add(lexicon().topics[key].family)
    elif role is Role.NAME:
        reading.names.add(key)
    elif role is Role.SETBACK:
        reading.setbacks.add(key)
    elif role is Role.DETAIL:
        reading.details.setdefault(unit.kind, set()).add(key)
    elif unit.figure:
        reading.figures.append(unit.figure)


def _settle_events(reading: Reading) -> None:
    if "rating" in reading.events:
        reading.events = {"rating"}  # whatever else a broker's note mentions is its argument
    elif "preview" in reading.markers and reading.events <= {"results"}:
        reading.events = {"preview"}
    elif (not reading.events and reading.details.get("quarter")) or (
        not reading.events and any(claim.way in _AGAINST_FORECAST for claim in reading.claims)
    ):
        reading.events = {"results"}
