"""Which authorities and instruments a text involves."""

import re
import tomllib
from functools import cache
from importlib.resources import files


def agencies_in(text: str) -> dict[str, str]:
    return _found("agencies", text)


def rules_in(text: str) -> dict[str, str]:
    return _found("rules", text)


def _found(table: str, text: str) -> dict[str, str]:
    return {name: meaning for name, meaning, words in _entries(table) if words.search(text)}


@cache
def _entries(table: str) -> list[tuple[str, str, re.Pattern[str]]]:
    tables = tomllib.loads(files("newsd.agents").joinpath("policy.toml").read_text("utf-8"))
    return [(name, meaning, _any_of(words)) for name, (meaning, words) in tables[table].items()]


def _any_of(words: str) -> re.Pattern[str]:
    spellings = (f"(?i:{word})" if word.islower() else word for word in words.split("|"))
    return re.compile(f"(?<![A-Za-z])(?:{'|'.join(spellings)})(?![A-Za-z])")
