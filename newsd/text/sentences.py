"""Splitting prose into sentences."""

import re

_ABBREVIATIONS = (
    "Inc",
    "Corp",
    "Co",
    "Ltd",
    "Mr",
    "Ms",
    "Mrs",
    "Dr",
    "Jr",
    "St",
    "No",
    "vs",
    "[Aa]dj",
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in (*_ABBREVIATIONS, "[A-Z]"))
_BREAK = re.compile(
    rf"""(?<=[.!?…]){_NOT_ABBREVIATED}\s+(?=[A-Z"“])
    | (?<=[.!?]["”])\s+(?=[A-Z"“])
    | (?<=[。！？])(?![”」])
    | [\n•▪●◦]
    | (?<=[)/])\s?(?:--|—|–)\s  # the end of a dateline
    """,
    re.VERBOSE,
)


def split_sentences(text: str) -> list[str]:
    """The sentences, each as written. A line, a bullet point and a dateline count as one each."""
    return [sentence for sentence in map(str.strip, _BREAK.split(text)) if sentence]
