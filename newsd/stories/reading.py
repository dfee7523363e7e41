"""What a headline says, in a form that can be compared with another's."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from newsd.stories import grammar
from newsd.stories.grammar import AGAINST_FORECAST
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.units import Companies, Unit, units_of
from newsd.text.figures import TextFigure

PAST_TENSE = {
    "rise": "rose",
    "fall": "fell",
    "keep": "held",
    "beat": "beat forecasts",
    "miss": "missed forecasts",
    "match": "matched forecasts",
}

_WAY = {"raise": "rise", "cut": "fall"}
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

    def __str__(self) -> str:
        subject = " ".join(sorted(self.subject, key=lambda topic: (topic == "outlook", topic)))
        return f"{subject.replace('_', ' ') or 'it'} {PAST_TENSE[self.way]}"

    def bears_on(self, other: "Claim") -> bool:
        same_scale = (self.way in AGAINST_FORECAST) == (other.way in AGAINST_FORECAST)
        same_tense = ("outlook" in self.subject) == ("outlook" in other.subject)
        nested = self.subject <= other.subject or other.subject <= self.subject
        # "Beats estimates" is about the results, but a bare "falls" might be about anything.
        if self.way not in AGAINST_FORECAST and bool(self.subject) != bool(other.subject):
            return False
        return same_scale and same_tense and nested


@dataclass(slots=True)
class Reading:
    units: list[Unit] = field(default_factory=list)
    """Those that carry meaning, in order."""
    modifiers: set[str] = field(default_factory=set)
    """Unlisted words that only describe the noun after them."""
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
    figures: list[TextFigure] = field(default_factory=list)
    baselines: list[TextFigure] = field(default_factory=list)
    """Those of the figures that are forecasts or earlier values."""
    claims: set[Claim] = field(default_factory=set)
    roles: dict[str, tuple[set[str], set[str]]] = field(default_factory=dict)
    """By deed, who did it and to whom."""
    markers: set[str] = field(default_factory=set)
    asides: set[str] = field(default_factory=set)
    """The keys that appear only in the reason given for the news."""
    verb_first: bool = False
    """Its subject is followed at once by a listed verb."""
    share_move: str = ""
    share_move_pct: float = 0.0


def read(text: str, companies: Companies) -> Reading:
    reading = Reading()
    stated: set[str] = set()
    for clause, is_reason in grammar.clauses(units_of(text, companies)):
        # In "Acme falls as deal unravels" the reason is the news.
        is_aside = is_reason and bool(reading.events or reading.claims or reading.setbacks)
        clause = grammar.in_context(clause)
        if not is_aside:
            _note_grammar(reading, clause)
        clause = _note_claims(reading, [u for u in clause if u.role is not Role.MARKER], is_aside)
        for unit in clause:
            _note(reading, unit, is_aside)
        (reading.asides if is_aside else stated).update([unit.key for unit in clause])
    reading.asides -= stated
    if "?" in text:
        reading.markers.add("comment")
    _settle_events(reading)
    return reading


def common_events(ours: Reading, theirs: Reading) -> set[str]:
    """Those of `ours` that `theirs` has too. A takeover is also a deal, so either will do."""
    implies = lexicon().implies
    return {
        one
        for one in ours.events
        for other in theirs.events
        if one == other or one in implies.get(other, ()) or other in implies.get(one, ())
    }


def share_a_figure(ours: Reading, theirs: Reading) -> bool:
    return any(one.agrees_with(other) for one in ours.figures for other in theirs.figures)


def _note_grammar(reading: Reading, clause: Sequence[Unit]) -> None:
    reading.markers.update([unit.key for unit in clause if unit.role is Role.MARKER])
    if "roundup" in reading.markers:
        return  # half of a feed, and never compared part by part
    if not reading.units:
        reading.verb_first = grammar.opens_with_its_verb(clause)
    if grammar.is_a_prospect(clause):
        reading.markers.add("tentative")
    reading.modifiers.update(grammar.modifiers(clause))
    reading.roles.update(grammar.roles(clause))
    reading.baselines += grammar.baselines(clause)


def _note_claims(reading: Reading, clause: list[Unit], is_aside: bool) -> list[Unit]:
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
        if subject == {"shares"} and way not in AGAINST_FORECAST:
            reading.share_move = _WAY.get(way, way)
            price_talk.add(index)
            figure = clause[index + 1].figure if index + 1 < len(clause) else None
            if figure and figure.unit == "%":
                reading.share_move_pct = figure.value
                price_talk.add(index + 1)
        elif subject or not is_aside:
            reading.claims.add(Claim(subject - {"shares"}, _WAY.get(way, way)))
    return [unit for index, unit in enumerate(clause) if index not in price_talk]


def _subject(clause: Sequence[Unit], index: int, measured: dict[int, str]) -> frozenset[str]:
    way, text = clause[index].key, clause[index].text.lower()
    before = [key for at, key in measured.items() if at < index][-1:]
    after = [key for at, key in measured.items() if at > index][:1]
    moves_itself = way in ("rise", "fall") or (text.endswith((" in", "lower")) and not after)
    if moves_itself and not before and _only_the_company(clause[:index]):
        return frozenset({"shares"})
    if before == ["shares"] and way in AGAINST_FORECAST:
        before = []
    nearest = (after or before) if way in _WAY and not moves_itself else (before or after)
    if nearest != ["shares"] and "outlook" in measured.values():
        return frozenset({"outlook", *nearest}) - {"results"}
    if nearest == ["results"]:
        return frozenset() if way in AGAINST_FORECAST else frozenset({"profit"})
    return frozenset(nearest)


def _only_the_company(units: Sequence[Unit]) -> bool:
    return bool(units) and all(u.role in (Role.COMPANY, Role.NAME, Role.DIRECTION) for u in units)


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
    if "rating" in reading.events or "grade" in reading.details:
        reading.events = {"rating"}  # whatever else a broker's note mentions is its argument
    elif "preview" in reading.markers and ("results" in reading.events or not reading.events):
        reading.events = {"preview"}
    elif not reading.events and (
        "quarter" in reading.details or any(c.way in AGAINST_FORECAST for c in reading.claims)
    ):
        reading.events = {"results"}
