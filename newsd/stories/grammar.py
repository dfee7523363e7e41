"""The little that word order tells: clauses, which sense is meant, and who did what to whom."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, zip_longest

from newsd.stories.lexicon import Role, Sense
from newsd.stories.units import Unit
from newsd.text.figures import TextFigure
from newsd.text.lexicon import word_set
from newsd.text.stemming import stem
from newsd.watchlist.vocabulary import common_words

AGAINST_FORECAST = frozenset({"beat", "miss", "match"})

_QUALITIES = ("weak", "soft", "strong", "upbeat", "downbeat", "gloomy", "expected", "disappointing")
_DEEDS = word_set("approval defeat lawsuit refusal restriction takeover tariff victory")
_NAMED = (Role.COMPANY, Role.NAME)
_MAY_BE_A_PARTY = (*_NAMED, Role.WORD)
_VERBS = (Role.TOPIC, Role.DIRECTION, Role.SETBACK, Role.STEP)
_PURPOSES = word_set(
    """address advance bolster boost broaden build compete create expand fix focus fund grow
    improve save speed streamline strengthen"""
)
_AWAITED_AFTER = {
    "approval": ("fil", "await"),
    **dict.fromkeys(("bankruptcy", "distress", "fine", "restriction", "strike"), ("fac",)),
}
_COMPARING = word_set("vs versus against from consensus estimate est expected")
_JOINTS = frozenset({"grammar", "agent", "patient", "tentative"})
# The key has not its usual meaning in a clause with one of these: "strikes deal", "trial results".
_RULED_OUT_BY = {
    "strike": {"deal"},
    "results": {"study", "phase 1", "phase 2", "phase 3"},
    "departure": {"interest_rates"},
    "launch": word_set("buyback split probe offering jobs tariff restriction takeover"),
    "fine": {"tariff"},
}
# Beside the first of the pair, the key means the second: "cuts staff", "suspends guidance".
_MEANT_BESIDE = {
    "staff": ({"cut"}, Sense(Role.TOPIC, "jobs")),
    "takeover": ({"rating"}, Sense(Role.DETAIL, "buy", "grade")),
    "completion": ({"store", "plant"}, Sense(Role.TOPIC, "closure")),
    "pause": ({"outlook"}, Sense(Role.SETBACK, "withdrawal")),
    "withdrawal": ({"dividend"}, Sense(Role.SETBACK, "pause")),
}
_UNDOABLE = word_set("deal lawsuit pause probe restriction takeover tariff")
_TAKING_AN_OBJECT = {"rise": "raise", "fall": "cut"}
_AMBIGUOUS = {*_RULED_OUT_BY, *_MEANT_BESIDE, *_TAKING_AN_OBJECT, "raise", "outlook", "disposal"}


def clauses(units: Sequence[Unit]) -> Iterator[tuple[list[Unit], bool]]:
    """Each clause, and whether it gives a reason."""
    clause: list[Unit] = []
    is_reason = False
    pairs = zip_longest(units, units[1:])
    for unit, following in pairs:
        if unit.role is not Role.MARKER:
            clause.append(unit)
        elif unit.key == "break" or _opens_a_reason(unit, following):
            yield clause, is_reason
            clause, is_reason = [], unit.key != "break"
        elif _opens_a_purpose(unit, following, clause):
            yield clause, is_reason
            clause, is_reason = [], True
            next(pairs)  # the verb: "to expand" is no widening of the news
        elif unit.key != "reason":
            clause.append(unit)
    yield clause, is_reason


def _opens_a_reason(unit: Unit, following: Unit | None) -> bool:
    if following is None:
        return False
    if unit.key != "reason":
        return following.role is Role.DIRECTION and unit.text.lower() == "on"  # on weak demand
    # Not in "over 2 million cars" or "steps down as CEO".
    is_object = following.role is Role.FIGURE or following.kind == "officer"
    return not (is_object and unit.text.lower() in ("as", "over"))


def _opens_a_purpose(unit: Unit, following: Unit | None, clause: Sequence[Unit]) -> bool:
    """As in "Acme buys Beta to expand in Asia", but not "Acme to expand recall"."""
    return (
        unit.text.lower() == "to"
        and following is not None
        and following.text.lower() in _PURPOSES
        and opens_with_its_verb(clause)
    )


def in_context(clause: list[Unit]) -> list[Unit]:
    """Drop or change the meanings that their neighbours rule out."""
    keys = {unit.key for unit in clause}
    if keys.isdisjoint(_AMBIGUOUS):
        return clause
    kept: list[Unit] = []
    for index, unit in enumerate(clause):
        if unit.key in _AMBIGUOUS and unit.role is not Role.WORD:
            kept += _as_meant(unit, keys, kept, clause[index + 1 :])
        else:
            kept.append(unit)
    return kept


def _as_meant(unit: Unit, keys: set[str], before: list[Unit], after: list[Unit]) -> list[Unit]:
    key, text = unit.key, unit.text
    if key in _RULED_OUT_BY and keys & _RULED_OUT_BY[key] and (after or key != "strike"):
        return []
    if key == "outlook" and _means_estimates(unit, before):
        return []
    if text.lower().startswith(("drop", "lift")) and _UNDOABLE & {each.key for each in after}:
        return [Unit(Role.SETBACK, "withdrawal", "", text)] if _has_an_object(after) else [unit]
    if key in _TAKING_AN_OBJECT and _has_an_object(after):
        return [Unit(Role.DIRECTION, _TAKING_AN_OBJECT[key], "", text)]
    if key == "disposal" and _names_a_buyer(after):
        return [Unit(Role.TOPIC, "takeover", "", text), Unit(Role.MARKER, "agent", "", "to")]
    if key in _MEANT_BESIDE and keys & _MEANT_BESIDE[key][0]:
        return [Unit(*_MEANT_BESIDE[key][1], text)]
    return [unit]


def _has_an_object(after: Sequence[Unit]) -> bool:
    """After "drops", a probe is dropped, and 5% is how far the shares fell."""
    if not after or after[0].role in (Role.MARKER, Role.DIRECTION):
        return False
    if figure := after[0].figure:
        return figure.unit != "%" or (len(after) > 1 and after[1].role is Role.TOPIC)
    return after[0].kind not in ("day", "month", "quarter", "year")


def _names_a_buyer(units: Sequence[Unit]) -> bool:
    return any(one.text.lower() == "to" and other.role in _NAMED for one, other in pairwise(units))


def _means_estimates(unit: Unit, before: Sequence[Unit]) -> bool:
    """As in "beats revenue forecasts", but not "weak revenue forecast"."""
    ways = [each.text.lower() for each in before if each.key in AGAINST_FORECAST]
    is_noun = unit.text.lower().startswith(("forecast", "view", "projection"))
    return is_noun and bool(ways) and not ways[-1].endswith(_QUALITIES)


def is_a_prospect(clause: Sequence[Unit]) -> bool:
    """One who faces a fine has not been fined, and one who files for approval has not got it."""
    return any(
        verb.role is Role.MARKER and verb.text.lower().startswith(_AWAITED_AFTER[unit.key])
        for index, unit in enumerate(clause)
        if unit.key in _AWAITED_AFTER
        for verb in clause[:index]
    )


def baselines(clause: Sequence[Unit]) -> Iterator[TextFigure]:
    """The figures given only for comparison, as in "3.1% vs 2.9%" and "to $75 from $73"."""
    for before, unit in pairwise(clause):
        if unit.figure and before.text.lower() in _COMPARING:
            yield unit.figure


def modifiers(clause: Sequence[Unit]) -> Iterator[str]:
    """The unlisted words inside a noun phrase, such as "shale" in "buys shale rival Pioneer"."""
    noun_follows = False
    for index in reversed(range(len(clause))):
        unit = clause[index]
        if unit.role is not Role.WORD:
            noun_follows = unit.key not in _JOINTS and unit.role is not Role.FIGURE
        elif noun_follows and not _may_be_the_verb(unit, clause[index - 1] if index else None):
            yield unit.key
        else:
            noun_follows = False


def may_be_a_verb(unit: Unit) -> bool:
    """Whether the word is unknown, or the news also writes it with the ending -ed."""
    word, known = unit.text.lower(), common_words()
    # A stem may be cut shorter than the verb: "investig" for "investigates".
    roots = {stem(word), word.removesuffix("s").removesuffix("ing").removesuffix("e")}
    pasts = (past for root in roots for past in (f"{root}ed", f"{root}{root[-1:]}ed"))
    return word not in known or word.endswith("ed") or not known.isdisjoint(pasts)


def _may_be_the_verb(unit: Unit, before: Unit | None) -> bool:
    word = unit.text.lower()
    is_inflected = word.endswith(("s", "ed", "ly")) and not word.endswith(("ss", "us"))
    if is_inflected or not word.isascii():
        return True
    if before is None or not may_be_a_verb(unit):
        return False
    # A bare verb follows "to" or a plural subject; "-ing" follows the company.
    return before.role in _NAMED or before.text.lower().endswith("s") or before.key in _JOINTS


def opens_with_its_verb(clause: Sequence[Unit]) -> bool:
    """As "Acme to buy…" and "Acme recalls 500…", where what follows is only the object."""
    rest = list(dropwhile(lambda unit: unit.role in _NAMED or unit.kind, clause))
    if len(rest) < 2 or len(rest) == len(clause):
        return False
    first, second = rest[:2]
    if first.text.lower() in ("to", "will"):
        return second.role in (*_VERBS, Role.THING)
    has_object = second.role in (*_NAMED, Role.FIGURE) or first.text.lower().endswith("with")
    return first.role in _VERBS and has_object


def roles(clause: Sequence[Unit]) -> Iterator[tuple[str, tuple[set[str], set[str]]]]:
    """Each deed between two parties, with who did it and to whom."""
    for index, unit in enumerate(clause):
        if unit.key not in _DEEDS or unit.role is Role.WORD:
            continue
        before, after = clause[:index], clause[index + 1 :]
        first, second = _parties(before), _parties(after)
        is_passive = any(each.key == "patient" for each in before) or any(
            each.key == "agent" for each in after[:2]
        )
        # "Barred from China" and "a merger with Acme" do not say who acted.
        is_vague = any(each.text.lower() in ("with", "for", "from") for each in after[:1])
        if first and second and not is_vague:
            yield unit.key, (second, first) if is_passive else (first, second)


def _parties(units: Sequence[Unit]) -> set[str]:
    # In Title Case a name may pass for a word.
    return {u.key for u in units if u.role in _MAY_BE_A_PARTY or u.kind == "place"}
