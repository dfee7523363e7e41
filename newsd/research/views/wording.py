"""The phrases in wording.toml, compiled."""

import re
from functools import cache
from typing import Any

from newsd.text.lexicon import load_lexicon, whole_words

SUBJECT = "[\ue000-\ue0ff]"
"""In a sentence that has been read, one such character stands for each company or sector."""
NUMBER = r"(?<![\d.])\d+(?:\.\d+)?(?!\.?\d)"


@cache
def wording() -> dict[str, Any]:
    return load_lexicon("newsd.research.views", "wording.toml")


def alternatives(listed: str) -> list[str]:
    return re.split(r", |\n", listed.strip())


@cache
def pattern(listed: str) -> re.Pattern[str]:
    either = "|".join(alternatives(listed)).replace("@", SUBJECT).replace("#", NUMBER)
    return whole_words(either)


def phrase(name: str, table: str = "phrases") -> re.Pattern[str]:
    return pattern(wording()[table][name])
