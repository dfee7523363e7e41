"""The little that word order tells: clauses, which sense is meant, and who did what to whom."""

from collections.abc import Iterator, Sequence

from newsd.stories.lexicon import Role, stem
from newsd.stories.units import Unit
from newsd.watchlist.context import common_words

AGAINST_FORECAST = frozenset({"beat", "miss", "match"})

_QUALITIES = ("weak", "soft", "strong", "upbeat", "downbeat", "gloomy", "expected", "disappointing")
_DEEDS = frozenset(
    {"takeover", "lawsuit", "restriction", "tariff", "victory", "defeat", "refusal", "approval"}
)
_MAY_BE_A_PARTY = (Role.COMPANY, Role.NAME, Role.WORD)
_JOINTS = frozenset({"grammar", "agent", "patient", "tentative"})
# The key has not its usual meaning in a clause with one of these: "strikes deal", "trial results".
_RULED_OUT_BY = {
    "strike": {"deal"},
    "results": {"study", "phase 1", "phase 2", "phase 3"},
    "departure": {"interest_rates"},
    "launch": {
        "buyback",
        "split",
        "probe",
        "offering",
        "jobs",
        "tariff",
        "restriction",
        "takeover",
    },
    "fine": {"tariff"},
}


def clauses(units: Sequence[Unit]) -> Iterator[tuple[list[Unit], bool]]:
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


def in_context(clause: list[Unit]) -> list[Unit]:
    """Drop or change the meanings that their neighbours rule out."""
    keys = {unit.key for unit in clause}
    kept: list[Unit] = []
    for unit in clause:
        key = unit.key
        if key == "staff" and "cut" in keys:
            kept.append(Unit(Role.TOPIC, "jobs", "", unit.text))
        elif key == "takeover" and "rating" in keys:
            kept.append(Unit(Role.DETAIL, "buy", "grade", unit.text))
        elif key == "outlook" and _means_estimates(unit, kept):
            continue
        elif (
            (key == "strike" and unit is clause[-1])
            or key not in _RULED_OUT_BY
            or not keys & _RULED_OUT_BY[key]
        ):
            kept.append(unit)
    return kept


def _means_estimates(unit: Unit, before: Sequence[Unit]) -> bool:
    """As in "beats revenue forecasts", but not "weak revenue forecast"."""
    ways = [each.text.lower() for each in before if each.key in AGAINST_FORECAST]
    is_noun = unit.text.lower().startswith(("forecast", "view", "projection"))
    return is_noun and bool(ways) and not ways[-1].endswith(_QUALITIES)


def modifiers(clause: Sequence[Unit]) -> Iterator[str]:
    """The unlisted words inside a noun phrase, such as "shale" in "buys shale rival Pioneer"."""
    noun_follows = False
    for index in reversed(range(len(clause))):
        unit = clause[index]
        if unit.role is not Role.WORD:
            noun_follows = unit.key not in _JOINTS and unit.role is not Role.FIGURE
        elif noun_follows and not _may_be_a_verb(unit, clause[index - 1] if index else None):
            yield unit.key
        else:
            noun_follows = False


def _may_be_a_verb(unit: Unit, before: Unit | None) -> bool:
    word = unit.text.lower()
    is_inflected = word.endswith(("s", "ed", "ly")) and not word.endswith(("ss", "us"))
    if is_inflected or not word.isascii():
        return True
    root, words = stem(word), common_words()
    has_tenses = word not in words or f"{root}ed" in words or f"{root}{root[-1]}ed" in words
    if before is None or not has_tenses:
        return False
    # A bare verb follows "to" or a plural subject; "-ing" follows the company.
    ends_a_subject = before.role in (Role.COMPANY, Role.NAME) or before.text.lower().endswith("s")
    return ends_a_subject or before.key in _JOINTS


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
        if first and second:
            yield unit.key, (second, first) if is_passive else (first, second)


def _parties(units: Sequence[Unit]) -> set[str]:
    # In Title Case a name may pass for a word.
    return {u.key for u in units if u.role in _MAY_BE_A_PARTY or u.kind == "place"}
