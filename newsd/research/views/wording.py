"""The phrases in wording.toml, compiled."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

SUBJECT = "[\ue000-\ue0ff]"
"""In a sentence that has been read, one such character stands for each company or sector."""
NUMBER = r"(?<![\d.])\d+(?:\.\d+)?(?!\.?\d)"

# Anywhere but between two letters, as Chinese has no spaces.
_EDGE = "(?:(?<![a-z])|(?![a-z]))"


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(files("newsd.research.views").joinpath("wording.toml").read_text("utf-8"))


def alternatives(listed: str) -> list[str]:
    return re.split(r", |\n", listed.strip())


@cache
def pattern(listed: str) -> re.Pattern[str]:
    either = "|".join(alternatives(listed)).replace("@", SUBJECT).replace("#", NUMBER)
    return re.compile(f"{_EDGE}(?:{either}){_EDGE}")


def phrase(name: str, table: str = "phrases") -> re.Pattern[str]:
    return pattern(wording()[table][name])
