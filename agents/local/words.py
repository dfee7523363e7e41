"""Text as plain lower-case words, with each figure replaced by its order of size."""

import re
import unicodedata
from bisect import bisect_right

_SPELLINGS = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (
            r"^(?:(?:refile|corrected|rpt|brief|exclusive|breaking|update \d+) ?[-:] ?)+",
            "",
        ),
        (r"\bu\.([sk])\b\.?", r"U\1"),
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"\bphase[ -]?(?:3|iii|2/3|three)[ab]?\b", "phase3"),
        (r"\bphase[ -]?(?:2|ii|two)[ab]?\b", "phase2"),
        (r"\bphase[ -]?(?:1|i|one)[ab]?\b", "phase1"),
        (r"\bchapter (7|11|15)\b", r"chapter\1"),
        (r"\bpre-(?=announc|market|packag)", "pre"),
        (r"\b10-k\b", "annual report"),
        (r"\b10-q\b", "quarterly report"),
        (r"'(?:s|re|m|ve|ll|d)\b|(?<=inc)\.|(?<=corp)\.", ""),
        (r" [-–|]+ |—|。|\. (?=(?-i:[A-Z][a-z]))", " ; "),
    )
)
_MAY_NEED_RESPELLING = re.compile(r"[-.:'–—|。]|cannot|phase|chapter", re.IGNORECASE)
_TOKEN = re.compile(
    r"""(?P<currency>(?:us|hk|[ac])?[$€£¥]\ ?|(?:usd|eur|gbp)\ ?)?
        (?P<number>\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,6})?)
        (?:[ -]?(?P<scale>(?:trillion|billion|million|thousand|bln|mln|tn|bn|mn|[tbmk])(?![a-z])
                         |万亿|[亿億万萬]))?
        (?:[ -]?(?P<unit>%|(?:per\ ?cent|pct|basis[ -]points?|bps?|dollars?|euros?|pounds|yuan)
                          (?![a-z])|个基点|[美欧港]?元))?
        (?![a-z\d])
      | (?P<word>[a-z\dà-ÿ]+(?:&[a-z]+)?|[\u3400-\u9fff]|[,;:?&])""",
    re.IGNORECASE | re.VERBOSE,
)
_SCALES = {
    **dict.fromkeys(("trillion", "tn", "t", "万亿"), 1e12),
    **dict.fromkeys(("billion", "bln", "bn", "b"), 1e9),
    **dict.fromkeys(("亿", "億"), 1e8),
    **dict.fromkeys(("million", "mln", "mn", "m"), 1e6),
    **dict.fromkeys(("万", "萬"), 1e4),
    **dict.fromkeys(("thousand", "k"), 1e3),
}
# Each size runs from the bound before it up to the bound after it.
_MONEY = (1e4, 1e8, 5e8, 1e9, 1e10), ("$price", "$small", "$mid", "$large", "$big", "$huge")
_PERCENT = (5, 10, 20), ("%small", "%mid", "%big", "%huge")
_COUNT = (2, 100, 1e4, 5e5), ("#one", "#tiny", "#few", "#many", "#vast")
_BASIS_POINTS = (75,), ("#bp", "#bigbp")
SIZES = frozenset((*_MONEY[1], *_PERCENT[1], *_COUNT[1], *_BASIS_POINTS[1], "#year", "#past"))

_FISCAL_YEAR = re.compile(r"fy\d+")
_YEARS_UNTIL_HISTORY = 4
_NUMBER_WORDS = {
    "one": "#one",
    **dict.fromkeys(("two", "three", "four", "five", "six", "seven", "eight"), "#tiny"),
    **dict.fromkeys(("nine", "ten", "eleven", "twelve", "fifteen", "twenty"), "#tiny"),
}
_SILENT = frozenset(("a", "an", "the", "its", "their", "his", "her", "inc", "corp", "的", "了"))


def split_words(text: str, year: int = 0) -> list[str]:
    """The words of `text` in their own case. `year` tells a date long past from a recent one."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if _MAY_NEED_RESPELLING.search(text):
        for pattern, replacement in _SPELLINGS:
            text = pattern.sub(replacement, text)
    words = []
    for currency, number, scale, unit, word in _TOKEN.findall(text):
        if number:
            words.append(_size(currency, number, scale.lower(), unit.lower(), year))
        elif (lower := word.lower()) not in _SILENT:
            words.append("fy" if _FISCAL_YEAR.fullmatch(lower) else _NUMBER_WORDS.get(lower, word))
    return words


def _size(currency: str, number: str, scale: str, unit: str, year: int) -> str:
    value = float(number.replace(",", "")) * _SCALES.get(scale, 1)
    bounds: tuple[float, ...]
    sizes: tuple[str, ...]
    if unit.startswith(("%", "pe", "pct")):
        bounds, sizes = _PERCENT
    elif unit.startswith(("b", "个")):
        bounds, sizes = _BASIS_POINTS
    elif currency or unit:
        bounds, sizes = _MONEY
    elif len(number) == 4 and 1900 <= value < 2100:
        return "#past" if value <= year - _YEARS_UNTIL_HISTORY else "#year"
    else:
        bounds, sizes = _COUNT
    return sizes[bisect_right(bounds, value)]
