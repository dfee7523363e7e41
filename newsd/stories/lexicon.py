"""The word lists in lexicon.toml, ready for looking phrases up."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from newsd.stories.tokens import split_words
from newsd.watchlist.tokens import is_chinese

_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_DOUBLED = re.compile(r"(\w)\1$")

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
    lists = tomllib.loads(files("newsd.stories").joinpath("lexicon.toml").read_text("utf-8"))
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
        for phrase in words.split(","):
            listed[tuple(word.lower() for word in split_words(phrase))].append(sense)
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


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word))


def _inflections(phrase: Phrase) -> Iterator[Phrase]:
    first, last = phrase[0], phrase[-1]
    if is_chinese(first):
        return
    if len(first) > 2 or first in ("go", "ok", "ev", "ax"):
        yield from ((form, *phrase[1:]) for form in _forms(first))
    if len(phrase) > 1:
        yield (*phrase[:-1], f"{last}s")


def _forms(word: str) -> list[str]:
    if word.endswith("e"):
        return [f"{word}s", f"{word}d", f"{word[:-1]}ing"]
    if re.search("[^aeiou]y$", word):
        return [f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"]
    plural = f"{word}es" if word.endswith(("s", "x", "ch", "sh", "o")) else f"{word}s"
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return [plural, f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
    return [plural, f"{word}ed", f"{word}ing", f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
