"""Word classes: the many ways of saying one thing, under one name.

Each table in classes_*.toml lists comma-separated phrases. The first word of each of its `verbs`
is conjugated, the last word of each of its `nouns` may be plural, and `words` stand as written.
With `hides`, a phrase keeps the words inside it from being read on their own, so that a "price
target" is no forecast. Articles are ignored, and figures are written as sizes (see words.py).
"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from newsd.agents.local.words import SIZES, split_words

Span = tuple[int, int]
"""The index of a phrase's first word, and of the word after its last."""

_CLASS_FILES = ("classes_actions.toml", "classes_things.toml", "classes_manner.toml")
_IRREGULAR_VERBS = """
be is are was were been|begin began begun|bind bound|blow blew blown|break broke broken
|bring brought|build built|burn burnt|buy bought|catch caught|come came|dive dove|do does did done
|draw drew drawn|drive drove driven|fall fell fallen|fight fought|find found|flee fled
|fly flew flown|forbid forbade forbidden|freeze froze frozen|get got|give gave given
|go goes went gone|hang hung|hide hid hidden|hold held|keep kept|lay laid|lead led|leap leapt
|leave left|lie lying|lose lost|make made|meet met|mislead misled|overshoot overshot|pay paid
|redo redoes redid|repay repaid|ride rode|rise rose risen|run ran|say said|see saw|seek sought
|sell sold|send sent|shoot shot|show shown|shrink shrank shrunk|sink sank sunk|slide slid
|spin spun|stand stood|steal stole stolen|stick stuck|strike struck|sweep swept|swing swung
|take took taken|tear tore torn|tell told|think thought|throw threw thrown|undershoot undershot
|veto vetoes|win won|withdraw withdrew withdrawn|withhold withheld|write wrote written"""
_OTHER_FORMS = {verb: forms for verb, *forms in map(str.split, _IRREGULAR_VERBS.split("|"))}


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    hides: bool = False


class Vocabulary:
    def __init__(self, tables: dict[str, dict[str, Any]]) -> None:
        self.classes = frozenset(tables)
        self._root = _Node()
        for name, table in tables.items():
            for phrase in _phrases(table):
                node = self._root
                for word in phrase:
                    node = node.following.get(word) or node.following.setdefault(word, _Node())
                if name not in node.classes:
                    node.classes += (name,)
                node.hides |= table.get("hides", False)

    def knows(self, word: str) -> bool:
        """Whether this word by itself belongs to a class."""
        node = self._root.following.get(word)
        return node is not None and bool(node.classes)

    def tag(self, words: Sequence[str]) -> dict[str, list[Span]]:
        """Where each class occurs, and each word under its own spelling. Phrases may overlap."""
        tags: dict[str, list[Span]] = {}
        hidden_until = 0
        for start, word in enumerate(words):
            found = self._phrases_at(words, start)
            for end, node in reversed(found):
                if end > hidden_until:
                    for name in node.classes:
                        tags.setdefault(name, []).append((start, end))
                    if node.hides:
                        hidden_until = end
            if start >= hidden_until:
                tags.setdefault(word, []).append((start, start + 1))
        return tags

    def _phrases_at(self, words: Sequence[str], start: int) -> list[tuple[int, _Node]]:
        found = []
        node = self._root
        for index in range(start, len(words)):
            if (following := node.following.get(words[index])) is None:
                break
            node = following
            if node.classes:
                found.append((index + 1, node))
        return found


@cache
def vocabulary() -> Vocabulary:
    tables = {name: table for file in _CLASS_FILES for name, table in read_tables(file).items()}
    return Vocabulary(tables)


def read_tables(file: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("newsd.agents.local").joinpath(file).read_text(encoding="utf-8"))


def _phrases(table: dict[str, Any]) -> Iterator[Sequence[str]]:
    yield from _listed(table.get("words", ""))
    for *modifiers, noun in _listed(table.get("nouns", "")):
        yield from ((*modifiers, form) for form in (noun, _with_s(noun)))
    for verb, *rest in _listed(table.get("verbs", "")):
        yield from ((form, *rest) for form in _conjugations(verb))


def _listed(text: str) -> Iterator[list[str]]:
    for phrase in filter(str.strip, text.split(",")):
        yield [
            word
            for part in phrase.split()
            for word in ([part] if part in SIZES else split_words(part))
        ]


def _with_s(word: str) -> str:
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def _conjugations(verb: str) -> set[str]:
    """Every real form. Whether a last letter doubles is not worked out: no one writes the other."""
    stem = verb.removesuffix("e")
    past = verb[:-1] + "ied" if _with_s(verb).endswith("ies") else stem + "ed"
    forms = {verb, _with_s(verb), *_OTHER_FORMS.get(verb, ())}
    if verb[-1] not in "aeiouwxy" and verb[-2:-1] in "aeiou" and verb[-3:-2] not in "aeio":
        forms |= {verb + verb[-1] + "ed", verb + verb[-1] + "ing"}
        if sum(letter in "aeiou" for letter in verb) == 1:
            return forms  # "scraped" and "bared" are other verbs
    return forms | {past, stem + "ing", verb + "ing"}
