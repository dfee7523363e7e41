"""Text as plain lower-case words, with each figure replaced by its order of size."""

import re
from bisect import bisect_right
from itertools import pairwise

from newsd.text.figures import BASIS_POINTS, COUNT, PERCENT, TextFigure
from newsd.text.normalize import normalize
from newsd.text.tokens import split_terms

_SPELLINGS = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (
            r"^(?:(?:refile|corrected|rpt|brief|exclusive|breaking|update \d+) ?[-:] ?)+",
            "",
        ),
        (r"\bphase[ -]?(?:3|iii|2/3|three)[ab]?\b", "phase3"),
        (r"\bphase[ -]?(?:2|ii|two)[ab]?\b", "phase2"),
        (r"\bphase[ -]?(?:1|i|one)[ab]?\b", "phase1"),
        (r"\bchapter (7|11|15)\b", r"chapter\1"),
        (r"\bpre-(?=announc|market|packag)", "pre"),
        (r"\b10-k\b", "annual report"),
        (r"\b10-q\b", "quarterly report"),
    )
)
_MAY_NEED_RESPELLING = re.compile(r"[-:]|phase|chapter", re.IGNORECASE)
# Each size runs from the bound before it up to the bound after it.
_MONEY = (1e4, 1e8, 5e8, 1e9, 1e10), ("$price", "$small", "$mid", "$large", "$big", "$huge")
_PERCENT = (5, 10, 20), ("%small", "%mid", "%big", "%huge")
_COUNT = (2, 100, 1e4, 5e5), ("#one", "#tiny", "#few", "#many", "#vast")
_BASIS_POINTS = (75,), ("#bp", "#bigbp")
_BY_UNIT = {PERCENT: _PERCENT, BASIS_POINTS: _BASIS_POINTS, COUNT: _COUNT}
SIZES = frozenset((*_MONEY[1], *_PERCENT[1], *_COUNT[1], *_BASIS_POINTS[1], "#year", "#past"))

_CAPITALISED = re.compile("[A-Z][a-z]")
_FISCAL_YEAR = re.compile(r"fy\d+")
_YEARS_UNTIL_HISTORY = 4
_SILENT = frozenset(("a", "an", "the", "its", "their", "his", "her", "inc", "corp", "的", "了"))


def analyst_words(text: str, year: int = 0) -> list[str]:
    """The words of `text` in their own case. `year` tells a date long past from a recent one."""
    text = normalize(text).replace("。", ";")
    if _MAY_NEED_RESPELLING.search(text):
        for pattern, replacement in _SPELLINGS:
            text = pattern.sub(replacement, text)
    words = []
    for term, following in pairwise((*split_terms(text), "")):
        if isinstance(term, TextFigure):
            words.append(_size(term, year))
        elif term in "-|.":
            if term != "." or (isinstance(following, str) and _CAPITALISED.match(following)):
                words.append(";")
        elif (lower := term.lower()) not in _SILENT:
            words.append("fy" if _FISCAL_YEAR.fullmatch(lower) else term)
    return words


def _size(figure: TextFigure, year: int) -> str:
    value = abs(figure.value)
    if figure.is_bare_word and not value:
        return figure.text  # "zero" is in phrases of its own, such as "near zero"
    if figure.text.isdigit() and 1900 <= value < 2100:
        return "#past" if value <= year - _YEARS_UNTIL_HISTORY else "#year"
    bounds, sizes = _BY_UNIT.get(figure.unit, _MONEY)
    return sizes[bisect_right(bounds, value)]
