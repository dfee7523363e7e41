"""Word classes: the many ways of saying one thing, under one name.

Each table in classes_*.toml lists comma-separated phrases. The first word of each of its `verbs`
is conjugated, the last word of each of its `nouns` may be plural, and `words` stand as written.
With `hides`, a phrase keeps the words inside it from being read on their own, so that a "price
target" is no forecast. Articles are ignored, and figures are written as sizes (see words.py).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from newsd.agents.local.words import SIZES, analyst_words
from newsd.text.inflection import conjugations, plural
from newsd.text.lexicon import load_lexicon, split_list

Span = tuple[int, int]
"""The index of a phrase's first word, and of the word after its last."""

_CLASS_FILES = ("classes_actions.toml", "classes_things.toml", "classes_manner.toml")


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
    return load_lexicon("newsd.agents.local", file)


def _phrases(table: dict[str, Any]) -> Iterator[Sequence[str]]:
    yield from _listed(table.get("words", ""))
    for *modifiers, noun in _listed(table.get("nouns", "")):
        yield from ((*modifiers, form) for form in (noun, plural(noun)))
    for verb, *rest in _listed(table.get("verbs", "")):
        yield from ((form, *rest) for form in conjugations(verb))


def _listed(text: str) -> Iterator[list[str]]:
    for phrase in split_list(text):
        yield [
            word
            for part in phrase.split()
            for word in ([part] if part in SIZES else analyst_words(part))
        ]
