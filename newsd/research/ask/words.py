"""A question's text, crossed out piece by piece as it is understood.

What is left at the end is what no rule accounts for, which is how newsd knows not to answer.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any

from newsd.core.text import one_line
from newsd.text.lexicon import load_lexicon, split_list, whole_words
from newsd.text.normalize import CHINESE_RANGE, normalize
from newsd.text.stemming import stem
from newsd.text.tokens import ALPHANUMERIC
from newsd.watchlist.vocabulary import vocabulary

CROSSED_OUT = "¤"

_WORD = re.compile(f"[{CHINESE_RANGE}]+|{ALPHANUMERIC}")


@cache
def wording() -> dict[str, Any]:
    return load_lexicon("newsd.research.ask", "wording.toml")


@cache
def patterns(listed: str) -> tuple[re.Pattern[str], ...]:
    """The patterns in a comma-separated list, each also matching its plural."""
    return tuple(whole_words(f"(?:{each})s?") for each in split_list(listed))


def phrases(name: str) -> tuple[re.Pattern[str], ...]:
    return patterns(wording()["phrases"][name])


def matches(candidates: Iterable[re.Pattern[str]], text: str) -> list[re.Match[str]]:
    return [match for each in candidates for match in each.finditer(text)]


def clean_question(text: str) -> str:
    """Normalised, and without possessives, quotation marks or hyphens between words."""
    text = one_line(normalize(text.replace("—", "-"))).replace(CROSSED_OUT, " ")
    text = re.sub(r"['`][sS]\b", "", text).replace("~", "-")
    text = re.sub(
        r"(?<=[^\W\d])-(?![a-zA-Z]?\d)|-(?=[^\W\d])(?![a-zA-Z]{1,2}\d)|['()\"]", " ", text
    )
    return " ".join(text.split())


def translate_terms(chinese: str) -> tuple[list[str], str]:
    """The English for the terms that the glossary has, and what is left."""
    english = []
    for term, meaning in wording()["glossary"].items():
        if term in chinese:
            english += meaning.split()
            chinese = chinese.replace(term, " ")
    return english, chinese


def _respelt(found: re.Match[str]) -> str:
    word = found[0]
    if {word, stem(word), word.removesuffix("s")} & vocabulary().words:
        return word
    meant = get_close_matches(word, wording()["often_mistyped"].split(), n=1, cutoff=0.82)
    return meant[0] if meant and abs(len(meant[0]) - len(word)) < 2 else word


class Words:
    def __init__(self, question: str) -> None:
        self.typed = re.sub(r"\b[a-z]{5,}\b", _respelt, clean_question(question))
        self.whole = self.rest = self.typed.lower()

    def cross_out(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + CROSSED_OUT * (end - start) + self.rest[end:]

    def restore(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + self.whole[start:end] + self.rest[end:]

    def take(self, expression: str) -> list[re.Match[str]]:
        return self.take_longest([whole_words(expression)])

    def take_longest(self, candidates: Iterable[re.Pattern[str]]) -> list[re.Match[str]]:
        """Cross out every match and give them in order. Of two that overlap, the longer wins."""
        found = [match for match in matches(candidates, self.rest) if match[0]]
        taken = []
        for match in sorted(found, key=lambda match: -len(match[0])):
            if self.rest[match.start() : match.end()] == match[0]:
                self.cross_out(*match.span())
                taken.append(match)
        return sorted(taken, key=re.Match.start)

    def took(self, name: str) -> bool:
        return bool(self.take_longest(phrases(name)))

    def says(self, name: str) -> bool:
        """Whether the question has such a phrase, crossed out or not."""
        return any(each.search(self.whole) for each in phrases(name))

    def has(self, name: str) -> bool:
        """Whether such a phrase is among the words not yet crossed out."""
        return any(each.search(self.rest) for each in phrases(name))

    def finds(self, expression: str) -> bool:
        return bool(whole_words(expression).search(self.whole))

    def remaining(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.rest))
