"""The words of a headline that its story does not account for."""

from collections.abc import Sequence

from newsd.stories.grammar import may_be_a_verb
from newsd.stories.known import Known
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Reading, common_events, share_a_figure
from newsd.stories.report import StoryItem
from newsd.stories.units import Unit

_MAX_NEW_WORDS_IN_A_REASON = 3
_MAX_WORDS_IN_A_TWIST = 3
_TELLING = (Role.SETBACK, Role.TOPIC, Role.STEP, Role.NAME, Role.WORD)


def unexplained_words(report: StoryItem, known: Known, closest: StoryItem) -> list[Unit]:
    new, old = report.title, closest.title
    implied = [lexicon().implies.get(key, ()) for title in known.titles for key in title.weights]
    said = known.keys.union(*implied, *[told.companies.words for told in known.told])
    fresh = [
        (index, unit)
        for index, unit in enumerate(new.units)
        if unit.key not in said and unit.role in _TELLING
    ]
    colour = {unit.key for _, unit in fresh if unit.key in new.asides and _is_colour(unit)}
    if sum(new.weights[key] for key in colour) > _MAX_NEW_WORDS_IN_A_REASON + len(
        new.names & colour
    ):
        colour = set()
    return [
        unit
        for index, unit in fresh
        if unit.key not in colour and not _only_describes(index, new, old)
    ]


def left_out(new: Reading, old: Reading) -> list[Unit]:
    """The verb of the earlier headline, if this one goes without it.

    "Acme to take on 500 staff" has no word that "Acme to cut 500 staff" does not account for.
    """
    if "results" in old.events:
        return []  # a release has many parts, and each outlet picks its own
    stated = [unit for unit in old.units if unit.key not in old.asides]
    if old.claims and not new.claims and not new.events & {"rating"}:
        return [unit for unit in stated if unit.role is Role.DIRECTION]
    if old.verb_first:
        is_restated = common_events(new, old) or not old.events or new.share_move
        return [] if is_restated else [unit for unit in stated if unit.role is Role.TOPIC]
    return [
        unit
        for unit in stated
        if unit.role is Role.WORD
        and unit.key not in new.weights
        and unit.key not in old.modifiers
        and unit.key.isascii()
        and may_be_a_verb(unit)
    ]


def twist_in(unexplained: Sequence[Unit], new: Reading, old: Reading) -> list[Unit]:
    """The words, if any, by which a headline may undo the earlier one.

    No list holds every way to say that something is off, so the shape has to do as well: the
    story's own words and a short remark on them, as in "the merger talks fizzle".
    """
    undoers = {key for done in old.weights for key in lexicon().undone_by.get(done, ())}
    stated = [unit for unit in new.units if unit.key not in new.asides]
    if undoing := [
        unit
        for unit in stated
        if unit.key in undoers and (unit in unexplained or unit.role is Role.DIRECTION)
    ]:
        return undoing
    is_elsewhere = bool(new.events) and not common_events(new, old)
    if is_elsewhere or new.events & {"results", "rating"} or "comment" in new.markers:
        return []
    # Nothing measured went up in "lifts ban", and nothing had been cut before "scales down".
    if not old.claims and any(not claim.subject or claim.way == "fall" for claim in new.claims):
        return [unit for unit in stated if unit.role is Role.DIRECTION]
    remark = [
        unit
        for before, unit in zip([None, *stated], stated, strict=False)
        if unit.role is Role.WORD
        and unit in unexplained
        and unit.key not in new.modifiers
        and not (before and before.figure and not before.figure.unit)  # what was counted
    ]
    is_short = sum(new.weights[unit.key] for unit in remark) <= _MAX_WORDS_IN_A_TWIST
    return remark if is_short and not new.verb_first and not new.share_move else []


def _is_colour(unit: Unit) -> bool:
    if unit.role is Role.TOPIC:
        return lexicon().topics[unit.key].background
    return unit.role not in (Role.STEP, Role.SETBACK)


def _only_describes(index: int, new: Reading, old: Reading) -> bool:
    """Whether a new word fills out the same event. In another's place it may mean the opposite."""
    unit = new.units[index]
    same_figure = share_a_figure(new, old)
    if not (common_events(new, old) or same_figure or old.weights.keys() <= new.weights.keys()):
        return False
    dropped = [
        at
        for at, other in enumerate(old.units)
        if other.role in (Role.NAME, Role.WORD)
        and other.key not in new.weights
        and other.key not in old.asides
    ]
    if unit.role is Role.NAME:
        beside = new.units[max(index - 2, 0) : index + 3]
        replaces = any(old.units[at].role is Role.NAME for at in dropped)
        return not replaces and (same_figure or any(other.kind == "officer" for other in beside))
    replaces = any(_next_key(old, at) == _next_key(new, index) for at in dropped)
    return unit.key in new.modifiers and not replaces


def _next_key(reading: Reading, index: int) -> str | None:
    return reading.units[index + 1].key if index + 1 < len(reading.units) else None
