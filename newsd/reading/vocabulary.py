"""Word classes: the many ways of saying one thing, under one name.

Each table in classes_*.toml lists comma-separated phrases. The first word of each of its `verbs`
is conjugated, the last word of each of its `nouns` may be plural, and `words` stand as written.
With `hides`, a phrase keeps the words inside it from being read on their own, so that a "price
target" is no forecast. Articles are ignored, and figures are written as sizes (see `SIZES`).
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from newsd.text.figures import BASIS_POINTS, COUNT, PERCENT, TextFigure
from newsd.text.inflection import conjugations, plural
from newsd.text.lexicon import load_lexicon, split_list
from newsd.text.normalize import normalize
from newsd.text.tokens import split_terms

Span = tuple[int, int]
"""The index of a phrase's first word, and of the word after its last."""

_CLASS_FILES = ("classes_actions.toml", "classes_things.toml", "classes_manner.toml")

WIRE_TAGS = r"(?i)^(?:(?:refile|corrected|rpt|brief|exclusive|breaking|update ?\d*) ?[-:] ?)+"
_SPELLINGS = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (WIRE_TAGS, ""),
        (r"\bphase[ -]?(?:3|iii|2/3|three)[ab]?\b", "phase3"),
        (r"\bphase[ -]?(?:2|ii|two)[ab]?\b", "phase2"),
        (r"\bphase[ -]?(?:1|i|one)[ab]?\b", "phase1"),
        (r"\bchapter (7|11|15)\b", r"chapter\1"),
        (r"\bpre-(?=announc|market|packag)", "pre"),
        (r"\b10-k\b", "annual report"),
        (r"\b10-q\b", "quarterly report"),
    )
)
_MAY_NEED_RESPELLING = re.compile(r"^\w+(?: \d+)? ?[-:]|phase|chapter|pre-|10-", re.IGNORECASE)
# Each size runs from the bound before it up to the bound after it.
_MONEY = (1e4, 1e8, 5e8, 1e9, 1e10), ("$price", "$small", "$mid", "$large", "$big", "$huge")
_PERCENT = (4, 7, 10, 20), ("%small", "%mid", "%high", "%big", "%huge")
_COUNT = (2, 100, 1e4, 5e5), ("#one", "#tiny", "#few", "#many", "#vast")
_BASIS_POINTS = (75,), ("#bp", "#bigbp")
_BY_UNIT = {PERCENT: _PERCENT, BASIS_POINTS: _BASIS_POINTS, COUNT: _COUNT}
SIZES = frozenset((*_MONEY[1], *_PERCENT[1], *_COUNT[1], *_BASIS_POINTS[1], "#year", "#past"))

_CAPITALISED = re.compile("[A-Z][a-z]")
_FISCAL_YEAR = re.compile(r"fy\d+")
_YEARS_UNTIL_HISTORY = 4
_SILENT = frozenset(("a", "an", "the", "its", "their", "his", "her", "inc", "corp", "的", "了"))


class _Meaning(NamedTuple):
    classes: tuple[str, ...] = ()
    hides: bool = False


class Vocabulary:
    def __init__(self, tables: dict[str, dict[str, Any]]) -> None:
        self.classes = frozenset(tables)
        self._meanings: dict[str, _Meaning] = {}
        """Of each phrase. The start of a phrase is here too, with no class if it has none."""
        shared = cache(_Meaning)  # thousands of phrases have a few hundred meanings
        for name, table in tables.items():
            for phrase in filter(None, _phrases(table)):
                for start in accumulate(phrase, _joined):
                    classes, hides = self._meanings.setdefault(start, shared())
                classes = classes if name in classes else (*classes, name)
                self._meanings[start] = shared(classes, hides or table.get("hides", False))

    def knows(self, word: str) -> bool:
        """Whether this word by itself belongs to a class."""
        return word in self._meanings and bool(self._meanings[word].classes)

    def tag(self, words: Sequence[str]) -> dict[str, list[Span]]:
        """Where each class occurs, and each word under its own spelling. Phrases may overlap."""
        tags: dict[str, list[Span]] = {}
        hidden_until = 0
        for start, word in enumerate(words):
            if word in self._meanings:
                for end, (classes, hides) in reversed(self._phrases_at(words, start)):
                    if end > hidden_until:
                        for name in classes:
                            tags.setdefault(name, []).append((start, end))
                        if hides:
                            hidden_until = end
            if start >= hidden_until:
                tags.setdefault(word, []).append((start, start + 1))
        return tags

    def _phrases_at(self, words: Sequence[str], start: int) -> list[tuple[int, _Meaning]]:
        found = []
        phrase, end = words[start], start + 1
        while meaning := self._meanings.get(phrase):
            found.append((end, meaning))
            if end == len(words):
                break
            phrase, end = _joined(phrase, words[end]), end + 1
        return found


def _joined(phrase: str, word: str) -> str:
    return f"{phrase} {word}"


@cache
def vocabulary() -> Vocabulary:
    tables = {name: table for file in _CLASS_FILES for name, table in read_tables(file).items()}
    return Vocabulary(tables)


def read_tables(file: str) -> dict[str, dict[str, Any]]:
    return load_lexicon("newsd.reading", file)


def _phrases(table: dict[str, Any]) -> Iterator[Sequence[str]]:
    yield from _listed(table.get("words", ""))
    for *modifiers, noun in _listed(table.get("nouns", "")):
        yield from ((*modifiers, form) for form in (noun, plural(noun)))
    for verb, *rest in _listed(table.get("verbs", "")):
        yield from ((form, *rest) for form in conjugations(verb))


def _listed(text: str) -> Iterator[list[str]]:
    for phrase in split_list(text):
        parts = ([part] if part in SIZES else reading_words(part) for part in phrase.split())
        yield [word for part in parts for word in part]


def reading_words(text: str, year: int = 0) -> list[str]:
    """The words of `text` in their own case, with each figure replaced by its order of size.

    `year` tells a date long past from a recent one.
    """
    text = normalize(text).replace("。", ";")
    if _MAY_NEED_RESPELLING.search(text):
        for pattern, replacement in _SPELLINGS:
            text = pattern.sub(replacement, text)
    words = []
    for term, following in pairwise((*split_terms(text), "")):
        if isinstance(term, TextFigure):
            words.append(_size(term, year))
        elif term in "-|.":
            if term != "." or (isinstance(following, str) and _CAPITALISED.match(following)):
                words.append(";")
        elif (lower := term.lower()) not in _SILENT:
            words.append("fy" if lower[0] == "f" and _FISCAL_YEAR.fullmatch(lower) else term)
    return words


def _size(figure: TextFigure, year: int) -> str:
    value = abs(figure.value)
    if figure.is_bare_word and not value:
        return figure.text  # "zero" is in phrases of its own, such as "near zero"
    if figure.is_year:
        return "#past" if value <= year - _YEARS_UNTIL_HISTORY else "#year"
    bounds, sizes = _BY_UNIT.get(figure.unit, _MONEY)
    return sizes[bisect_right(bounds, value)]
