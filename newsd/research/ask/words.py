"""A question's text, crossed out piece by piece as it is understood.

What is left at the end is what no rule accounts for, which is how newsd knows not to answer.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any

from newsd.core.text import one_line
from newsd.watchlist.vocabulary import vocabulary

CROSSED_OUT = "¤"
CHINESE = re.compile("[\u3400-\u9fff]")

# Anywhere but between two letters: `\b` would miss both "fy2024" and "苹果eps".
_EDGE = "(?:(?<![a-z])|(?![a-z]))"
_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(files("newsd.research.ask").joinpath("wording.toml").read_text("utf-8"))


@cache
def pattern(expression: str) -> re.Pattern[str]:
    return re.compile(f"{_EDGE}(?:{expression}){_EDGE}")


@cache
def patterns(listed: str) -> tuple[re.Pattern[str], ...]:
    """From a comma-separated list, each also in the plural."""
    return tuple(pattern(f"(?:{each.strip()})s?") for each in listed.split(",") if each.strip())


def phrases(name: str) -> tuple[re.Pattern[str], ...]:
    return patterns(wording()["phrases"][name])


def plain(text: str) -> str:
    """Without possessives, hyphens between words, wide letters or traditional characters."""
    text = one_line(unicodedata.normalize("NFKC", text)).replace(CROSSED_OUT, " ")
    text = text.translate(str.maketrans(wording()["traditional"], wording()["simplified"]))
    text = re.sub(r"['’`][sS]\b", "", re.sub("[‐‑–—~]", "-", text))
    text = re.sub(
        r"(?<=[^\W\d])-(?![a-zA-Z]?\d)|-(?=[^\W\d])(?![a-zA-Z]{1,2}\d)|['’()\"“”]", " ", text
    )
    return " ".join(text.replace("İ", "I").split())


def stem(word: str) -> str:
    """Crude, but the same for "supplies" and "supply", or "increased" and "increase"."""
    root = re.sub(r"(?<=...)(ies|ied|ing|ed|es|(?<!s)s|y|e)$", "", word)
    return re.sub(r"(?<=...)e$", "", root)


def glossed(chinese: str) -> tuple[list[str], str]:
    """The English for the terms that the glossary has, and what is left."""
    english = []
    for term, meaning in wording()["glossary"].items():
        if term in chinese:
            english += meaning.split()
            chinese = chinese.replace(term, " ")
    return english, chinese


def _respelt(word: str) -> str:
    if {word, stem(word), word.removesuffix("s")} & vocabulary().words:
        return word
    meant = get_close_matches(word, wording()["often_mistyped"].split(), n=1, cutoff=0.82)
    return meant[0] if meant and abs(len(meant[0]) - len(word)) < 2 else word


class Words:
    def __init__(self, question: str) -> None:
        self.typed = re.sub(r"\b[a-z]{5,}\b", lambda word: _respelt(word[0]), plain(question))
        self.whole = self.rest = self.typed.lower()

    def cross_out(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + CROSSED_OUT * (end - start) + self.rest[end:]

    def restore(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + self.whole[start:end] + self.rest[end:]

    def take(self, expression: str) -> list[re.Match[str]]:
        return self.take_longest([pattern(expression)])

    def take_longest(self, candidates: Iterable[re.Pattern[str]]) -> list[re.Match[str]]:
        """Cross out every match. Where two overlap, the longer stands. In the order of the text."""
        found = [match for each in candidates for match in each.finditer(self.rest) if match[0]]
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
        """The same, among the words not yet crossed out."""
        return any(each.search(self.rest) for each in phrases(name))

    def finds(self, expression: str) -> bool:
        return bool(pattern(expression).search(self.whole))

    def remaining(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.rest))
