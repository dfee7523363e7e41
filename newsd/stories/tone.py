"""Whether a story reads as good or bad for a holder. It never decides an alert."""

from enum import StrEnum
from functools import cache
from re import Pattern

from newsd.core.item import Item
from newsd.core.reading import Theme
from newsd.core.story import Story
from newsd.stories.account import is_fact
from newsd.text.lexicon import load_lexicon, split_list, whole_words


class Tone(StrEnum):
    GOOD = "good"
    BAD = "bad"


_GOOD_SHOCKS = (Theme.RALLY, Theme.TRUCE, Theme.PEACE)
_BAD_SHOCKS = (Theme.FALL, Theme.OIL_SUPPLY, Theme.TRADE, Theme.WAR, Theme.DISASTER, Theme.CRISIS)


def tone_of(story: Story) -> Tone | None:
    """The direction of its latest price move, or else the tone of most of its reports."""
    if moves := [item.facts.move for item in story.items if item.facts.move]:
        return Tone.BAD if moves[-1].lead.is_fall else Tone.GOOD
    reports = [item for item in story.items if is_fact(item)] or [story.lead]
    balance = sum(map(sign_of, reports))
    if abs(balance) == 1 and reports[2:] and not sign_of(story.lead):
        return None  # a stray word in one headline of many
    return None if not balance else Tone.GOOD if balance > 0 else Tone.BAD


def sign_of(item: Item) -> int:
    """1 if it reads as good news, -1 as bad, and 0 as neither."""
    reading, title = item.reading, item.title.lower()
    if reading and reading.shock and reading.shock.theme in (*_GOOD_SHOCKS, *_BAD_SHOCKS):
        return 1 if reading.shock.theme in _GOOD_SHOCKS else -1
    # Phrases go first, as "wins dismissal of lawsuit" outweighs the words that it holds.
    for level in ("phrases", "words"):
        good, bad = (len(_pattern(level, tone).findall(title)) for tone in Tone)
        if good or bad:
            return (good > bad) - (good < bad)
    figures = reading.figures[:1] if reading else ()
    surprise = sum(each.value - each.expected for each in figures if each.expected)
    return (surprise > 0) - (surprise < 0)


@cache
def _pattern(level: str, tone: Tone) -> Pattern[str]:
    return whole_words(
        "|".join(split_list(load_lexicon("newsd.stories", "tone.toml")[level][tone]))
    )
