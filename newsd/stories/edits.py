"""A headline edited in place: the same news in better words, or other news at the same link?"""

from difflib import SequenceMatcher

from newsd.core.item import Item
from newsd.stories.known import Known
from newsd.stories.lexicon import lexicon
from newsd.stories.reading import Reading
from newsd.stories.report import StoryItem
from newsd.stories.reversals import reversal_in_title

_MISSPELT_FROM = 0.8


def changes_the_facts(title: str, held: Item) -> bool:
    """Whether an edited title changes the facts. Most edits are polish, so doubt means no."""
    if _mends_spelling(title, held.title):
        return False
    old, new = StoryItem(held, {}), StoryItem(held.model_copy(update={"title": title}), {})
    known = Known([old])
    return (
        reversal_in_title(new, known, old, unexplained=()) is not None
        or _replaces_a_figure(new.title, old.title)
        or "tentative" in old.title.markers - new.title.markers
        or any(lexicon().topics[key].grave for key in new.title.topics - known.keys)
    )


def _mends_spelling(new: str, old: str) -> bool:
    ours, theirs = new.casefold().split(), old.casefold().split()
    return len(ours) == len(theirs) and all(
        one == other or _is_misspelt(one, other) for one, other in zip(ours, theirs, strict=True)
    )


def _is_misspelt(one: str, other: str) -> bool:
    # The first letter must stand, as a prefix turns "likely" into its opposite.
    are_words = one.isalpha() and other.isalpha() and one[0] == other[0]
    return are_words and SequenceMatcher(None, one, other).ratio() >= _MISSPELT_FROM


def _replaces_a_figure(new: Reading, old: Reading) -> bool:
    def units_only_in(one: Reading, other: Reading) -> set[str]:
        return {each.unit for each in one.figures if not any(map(each.agrees_with, other.figures))}

    return bool(units_only_in(new, old) & units_only_in(old, new))
