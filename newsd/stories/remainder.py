"""The words of a headline that its story does not account for."""

from collections.abc import Sequence

from newsd.stories.known import Known
from newsd.stories.lexicon import Role, lexicon
from newsd.stories.reading import Reading
from newsd.stories.report import Report
from newsd.stories.sameness import share_a_figure
from newsd.stories.units import Unit
from newsd.watchlist.context import common_words

_MAX_NEW_WORDS_IN_A_REASON = 3
_MAX_WORDS_IN_A_TWIST = 3
_TELLING = (Role.TOPIC, Role.STEP, Role.NAME, Role.WORD)


def unexplained_words(report: Report, known: Known, closest: Report) -> list[Unit]:
    new, old = report.title, closest.title
    said = known.keys.union(*[told.companies.words for told in known.told])
    fresh = [
        (index, unit)
        for index, unit in enumerate(new.units)
        if unit.key not in said and unit.role in _TELLING
    ]
    colour = {unit.key for _, unit in fresh if unit.key in new.asides and _is_colour(unit)}
    if len(colour) > _MAX_NEW_WORDS_IN_A_REASON:
        colour = set()
    return [
        unit
        for index, unit in fresh
        if unit.key not in colour and not _goes_with_the_news(index, new, old)
    ]


def may_undo(unexplained: Sequence[Unit], new: Reading, old: Reading) -> bool:
    """The story's own words and a short remark on them, as in "the merger talks fizzle".

    No list holds every way to say that something is off, so the shape has to do.
    """
    remark = [u for u in unexplained if u.role is Role.WORD and u.key not in new.asides]
    return (
        0 < sum(new.weights[unit.key] for unit in remark) <= _MAX_WORDS_IN_A_TWIST
        and "results" not in new.events
        and "comment" not in new.markers
        and bool(new.events & old.events)
        and any(_may_be_a_verb(unit) or unit is new.units[-1] for unit in remark)
    )


def _is_colour(unit: Unit) -> bool:
    if unit.role is Role.TOPIC:
        return not lexicon().topics[unit.key].grave
    return unit.role is not Role.STEP


def _goes_with_the_news(index: int, new: Reading, old: Reading) -> bool:
    """Whether a word that the story has not used is one that any report of it might."""
    unit = new.units[index]
    if unit.role is Role.TOPIC:
        return _is_implied(unit.key, old)
    if unit.role is Role.STEP:
        return unit.key == "approval" and bool(new.events & {"buyback", "dividend", "split"})
    # It must add to a restated event. In place of another word, it may mean the opposite.
    replaces = any(
        other.role is unit.role and other.key not in new.weights and other.key not in old.asides
        for other in old.units
    )
    if replaces or not new.events & old.events:
        return False
    if unit.role is Role.NAME:
        beside = new.units[max(index - 2, 0) : index + 3]
        return share_a_figure(new, old) or any(other.kind == "officer" for other in beside)
    following = new.units[index + 1 : index + 2]
    describes = bool(following) and following[0].key in old.weights
    return describes and unit.key.isascii() and not _may_be_a_verb(unit)


def _is_implied(topic: str, old: Reading) -> bool:
    if topic == "results":
        return "results" in old.events
    return topic in ("profit", "revenue") and bool(old.topics & {"results", "outlook"})


def _may_be_a_verb(unit: Unit) -> bool:
    stem, words = unit.key, common_words()
    return (
        unit.text.lower() not in words
        or unit.text.lower().endswith(("s", "ed", "ing"))
        or f"{stem}ed" in words
        or f"{stem}{stem[-1]}ed" in words
    )
