"""The word lists in lexicon.toml, ready for looking phrases up."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from newsd.stories.tokens import story_words
from newsd.text.inflection import plural, regular_forms
from newsd.text.lexicon import load_lexicon, split_list
from newsd.text.normalize import is_chinese

Phrase = tuple[str, ...]


class Role(StrEnum):
    TOPIC = "topic"
    DIRECTION = "direction"
    SETBACK = "setback"
    STEP = "step"
    DETAIL = "detail"
    NAME = "name"
    THING = "thing"
    MARKER = "marker"
    # These are found in the headline, not in the lists.
    COMPANY = "company"
    FIGURE = "figure"
    WORD = "word"


class Sense(NamedTuple):
    role: Role
    key: str
    kind: str = ""
    """For a detail, what it is a detail of, such as `quarter`."""


@dataclass(frozen=True, slots=True)
class Topic:
    family: str
    single: bool = False
    measured: bool = False
    grave: bool = False
    background: bool = False


@dataclass(frozen=True, slots=True)
class Lexicon:
    topics: Mapping[str, Topic]
    senses: Mapping[Phrase, tuple[Sense, ...]]
    openings: frozenset[Phrase]
    """Every phrase that a longer one begins with."""
    implies: Mapping[str, list[str]]
    undone_by: Mapping[str, list[str]]


@cache
def lexicon() -> Lexicon:
    lists = load_lexicon("newsd.stories", "lexicon.toml")
    implies, undone_by = lists.pop("implies"), lists.pop("undone_by")
    entries, topics = [], {}
    for key, table in lists.pop("topic").items():
        entries.append((Sense(Role.TOPIC, key), table.pop("words")))
        topics[key] = Topic(**{"family": key, **table})
    for kind, table in lists.pop("detail").items():
        entries += [(Sense(Role.DETAIL, key, kind), words) for key, words in table.items()]
    for role, table in lists.items():
        entries += [(Sense(Role(role), key), words) for key, words in table.items()]

    listed: defaultdict[Phrase, list[Sense]] = defaultdict(list)
    for sense, words in entries:
        for phrase in split_list(words):
            listed[story_words(phrase)].append(sense)
    inflected = {
        form: senses
        for phrase, senses in listed.items()
        if senses[0].role not in (Role.NAME, Role.DETAIL)
        for form in _inflections(phrase)
    }
    # A form that is listed keeps its own meaning: "rating" is not a form of "rate".
    senses = {phrase: tuple(found) for phrase, found in (inflected | listed).items()}
    openings = frozenset(phrase[:end] for phrase in senses for end in range(1, len(phrase)))
    return Lexicon(topics, senses, openings, implies, undone_by)


def _inflections(phrase: Phrase) -> Iterator[Phrase]:
    first, last = phrase[0], phrase[-1]
    if is_chinese(first):
        return
    if len(first) > 2 or first in ("go", "ok", "ev", "ax"):
        yield from ((form, *phrase[1:]) for form in regular_forms(first))
    if len(phrase) > 1:
        yield (*phrase[:-1], plural(last))
