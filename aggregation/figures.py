"""Checking that every figure in a text comes from its evidence."""

import calendar
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal

# fmt: off
_SCALES = {
    "k": 3, "thousand": 3, "m": 6, "mn": 6, "mln": 6, "million": 6, "b": 9, "bn": 9, "bln": 9,
    "billion": 9, "t": 12, "tn": 12, "trillion": 12,
    "千": 3, "万": 4, "十万": 5, "百万": 6, "千万": 7, "亿": 8, "十亿": 9, "百亿": 10, "千亿": 11,
    "万亿": 12,
}
_WORDS = (
    "one first", "two second", "three third", "four fourth", "five fifth", "six sixth",
    "seven seventh", "eight eighth", "nine ninth", "ten tenth", "eleven", "twelve dozen",
)
# fmt: on
_SPELLED = {word: n for n, words in enumerate(_WORDS, 1) for word in words.split()} | {
    name.lower(): month
    for names in (calendar.month_name, calendar.month_abbr)
    for month, name in enumerate(names)
    if name
}
_SCALE = "|".join(sorted(_SCALES, key=len, reverse=True))
_NUMBER = rf"(\d+(?:,\d{{3}})*(?:\.\d+)?)(?:[ -]?({_SCALE})(?![a-z]))?"
_ANY_NUMBER = re.compile(_NUMBER)
# Digits in a name, as in Q3 or H100, are not a figure.
_FIGURE = re.compile(rf"(?<![a-z\d]){_NUMBER}")


def unsupported_figures(text: str, evidence: str) -> list[str]:
    """Figures in `text` that `evidence` lacks. $5 billion, $5B and 50亿 are one figure."""
    known = set(_values_in(_fold(evidence)))
    return [found[0] for found in _FIGURE.finditer(_fold(text)) if _value(found) not in known]


def _values_in(evidence: str) -> Iterator[Decimal]:
    for found in _ANY_NUMBER.finditer(evidence):
        yield _value(found)
        yield Decimal(found[1].replace(",", ""))
    words = re.findall("[a-z]+", evidence)
    yield from (Decimal(_SPELLED[word]) for word in words if word in _SPELLED)


def _value(found: re.Match[str]) -> Decimal:
    return Decimal(found[1].replace(",", "")).scaleb(_SCALES.get(found[2], 0))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
