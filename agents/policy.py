"""Which authorities and instruments a text involves."""

import re
from functools import cache

from newsd.text.lexicon import load_lexicon, whole_words
from newsd.text.normalize import normalize


def agencies_in(text: str) -> dict[str, str]:
    return _found("agencies", text)


def rules_in(text: str) -> dict[str, str]:
    return _found("rules", text)


def _found(table: str, text: str) -> dict[str, str]:
    text = normalize(text)
    return {name: meaning for name, meaning, words in _entries(table) if words.search(text)}


@cache
def _entries(table: str) -> list[tuple[str, str, re.Pattern[str]]]:
    tables = load_lexicon("newsd.agents", "policy.toml")
    return [(name, meaning, _any_of(words)) for name, (meaning, words) in tables[table].items()]


def _any_of(words: str) -> re.Pattern[str]:
    spellings = (f"(?i:{word})" if word.islower() else word for word in words.split("|"))
    return whole_words("|".join(spellings))
