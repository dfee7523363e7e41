"""Stems, for comparing words whatever their endings."""

import re
from functools import lru_cache

from newsd.text.inflection import plural, regular_forms
from newsd.text.normalize import CHINESE_RANGE, normalize
from newsd.text.tokens import split_words

_CHINESE_PAIR = re.compile(f"(?=([{CHINESE_RANGE}]{{2}}))")
_MIN_STEM_CHARS, _MAX_WORD_CHARS = 2, 40
_NOUN_ENDINGS = ("al", "ation", "ator", "ement", "er", "ing", "ion", "ment", "or")


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word: "supplies" and "supply" both give "suppli"."""
    from snowballstemmer import stemmer  # it imports thirty languages, so not at start-up

    # A stemmer keeps state, so threads cannot share one.
    found = str(stemmer("english").stemWord(word)) if len(word) <= _MAX_WORD_CHARS else word
    return word if found == word else found  # one string in memory, not two


@lru_cache(maxsize=256)
def forms_of(word: str) -> frozenset[str]:
    """The usual spellings that share a lower-case word's stem, and some that are no words."""
    if len(word) < _MIN_STEM_CHARS or not (word.isascii() and word.isalpha()):
        return frozenset([word])
    root = stem(word)
    verbs = {root, f"{root}e", f"{root}ate", re.sub("i$", "y", root)}
    nouns = {root + ending for ending in _NOUN_ENDINGS} | {word.removesuffix("s")}
    forms = nouns.union(map(plural, nouns), *map(regular_forms, verbs))
    return frozenset(form for form in forms if stem(form) == root) | {word}


def keywords(text: str, ignored: frozenset[str] = frozenset()) -> set[str]:
    """The stems of the words that are not `ignored`, and each pair of Chinese characters."""
    words = (word for word in split_words(text) if len(word) > 2 or word == "ai")
    stems = {stem(word) for word in words if word.isalpha() and word not in ignored}
    return stems.union(_CHINESE_PAIR.findall(normalize(text)))
