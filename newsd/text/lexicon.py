"""Loads the word lists that ship inside a package."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

# Anywhere but between two letters: `\b` would miss both "fy2024" and "苹果eps".
_EDGE = "(?:(?<![A-Za-z])|(?![A-Za-z]))"


def read_data(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def load_lexicon(package: str, name: str) -> dict[str, Any]:
    """The tables of a TOML file. It is read afresh, so callers cache what they build from it."""
    return tomllib.loads(read_data(package, name))


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def split_list(listed: str) -> list[str]:
    """The entries of a comma-separated list."""
    return [entry.strip() for entry in listed.split(",") if entry.strip()]


@cache
def whole_words(expression: str) -> re.Pattern[str]:
    """Compile an expression so that it neither starts nor ends inside an English word."""
    return re.compile(f"{_EDGE}(?:{expression}){_EDGE}")
