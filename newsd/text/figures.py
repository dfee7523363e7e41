"""Figures with their units, so that "$1.2B", "US$1,200 million" and "12亿美元" are one.

No currency is converted, and an unknown one is read as a count. Yen and yuan compare as one unit,
as both are written ¥. Commas separate thousands, so "1,5 Mio." is misread.
"""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from newsd.text.numerals import (
    CHINESE_DIGITS,
    CHINESE_NUMERAL,
    SCALES,
    SMALL_WORDS,
    TENS_WORDS,
    any_of,
    parse_numeral,
)

COUNT, PERCENT, BASIS_POINTS = "", "%", "bp"
YEN_OR_YUAN, LOCAL_CURRENCY = "¥", "元"
"""Currency signs that stand for more than one currency. Any other currency is its ISO code."""

# For each unit, what is written before the number and what after it.
_UNITS = {
    "USD": ("$, us$, u.s.$, usd", "dollar, dollars, us dollars, u.s. dollars, usd, 美元, 美金"),
    "HKD": ("hk$, hkd", "hong kong dollars, hkd, 港元, 港币"),
    "CAD": ("c$, ca$, cad", "canadian dollars, cad, 加元"),
    "AUD": ("a$, au$, aud", "australian dollars, aud, 澳元"),
    "TWD": ("nt$, twd, 新台币", "taiwan dollars, twd, 新台币, 元新台币"),
    "EUR": ("€, eur", "euro, euros, eur, 欧元"),
    "GBP": ("£, gbp", "pounds, gbp, 英镑"),
    "JPY": ("jpy", "yen, jpy, 日元, 日圆"),
    "CNY": ("rmb, cny, 人民币", "yuan, rmb, cny, 人民币, 元人民币"),
    YEN_OR_YUAN: ("¥", ""),
    LOCAL_CURRENCY: ("", "元"),
    PERCENT: ("百分之", "%, percent, per cent, pct, percentage point, percentage points, 个百分点"),
    BASIS_POINTS: ("", "bp, bps, basis point, basis points, 基点, 个基点"),
}
_PREFIXES, _SUFFIXES = (
    {word: unit for unit, lists in _UNITS.items() for word in lists[side].split(", ") if word}
    for side in (0, 1)
)
_CENTS = dict.fromkeys(("cent", "cents", "¢", "美分"), "USD")
# People type these. In a headline they mean something else: "3 grand slams", "100W charger".
_SLANG_SCALES = {"grand", "w"}
_SLANG_UNITS = {"bucks": "USD", "刀": "USD", "块": "元", "块钱": "元", "个点": PERCENT}
_ANY_SUFFIX = _SUFFIXES | _CENTS | _SLANG_UNITS

_DIGITS = r"(?>(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?!\d)(?:\.\d{1,9})?|(?<![\w.])\.\d{1,9})"
_RANGE_JOINT = re.compile(r" ?[-~至到] ?| (?:to|and) ")
_MAX_RANGE_RATIO = 4
# Rounding never hides more than this: $68.7B is $69B, but $2.4B is not $2B.
_MAX_ROUNDING = 0.016


class TextFigure(NamedTuple):
    value: float
    unit: str
    step: float
    """The size of the last significant digit."""
    text: str
    start: int
    end: int

    @property
    def is_money(self) -> bool:
        return self.unit not in (COUNT, PERCENT, BASIS_POINTS)

    @property
    def is_bare_word(self) -> bool:
        """Whether it is a small count in words, such as "one", which is often just prose."""
        return self.unit == COUNT and self.value < 100 and self.text[0].isalpha()

    @property
    def is_year(self) -> bool:
        return self.text.isdigit() and 1900 <= self.value < 2100

    def comparable(self) -> "TextFigure":
        """The figure with basis points as percent, and all that ¥ or 元 may mean as one unit."""
        if self.unit == BASIS_POINTS:
            value = float(Decimal(str(self.value)) / 100)
            return self._replace(value=value, unit=PERCENT, step=self.step / 100)
        is_yen_or_yuan = self.unit in ("JPY", "CNY", LOCAL_CURRENCY)
        return self._replace(unit=YEN_OR_YUAN) if is_yen_or_yuan else self

    def agrees_with(self, other: "TextFigure") -> bool:
        """Whether two `comparable` figures have one unit and differ only by rounding."""
        if self.unit != other.unit:
            return False
        allowed = min(max(self.step, other.step) / 2, _MAX_ROUNDING * abs(self.value))
        if self.unit == PERCENT and abs(self.value) < 20:
            allowed = 0  # markets move on the difference between 4% and 4.1%
        return abs(self.value - other.value) <= allowed + 1e-9 * abs(self.value)


def find_figures(text: str, *, typed: bool = False) -> list[TextFigure]:
    """The figures in normalised text, in order. Digits in a name (Q3, H100, 5G) are not one.

    The ends of a range share a unit and scale: "$4 to $5 billion". Text that a user `typed` is
    read with slang ("5 grand") and without ranges, as "100 - 150 dollars" may be a count and price.
    """
    figures: list[TextFigure] = []
    before = None
    # Faster than a search that ignores case. Only ASCII is lowered, so positions stay the same.
    lower = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    for found in _pattern(typed).finditer(lower):
        if before and not _RANGE_JOINT.fullmatch(lower, before.end(), found.start()):
            before = None
        has_currency = found["prefix"] or (before and before["prefix"])
        is_millimetres = text.endswith("mm", 0, found.end()) and not (has_currency or typed)
        is_chinese_word = found["chinese"] == found[0] and not re.search(".[百千万亿]", found[0])
        if is_millimetres or is_chinese_word:
            continue
        figure = _read(found)
        if before and not typed:
            figures[-1], figure = _read_range(before, found) or (figures[-1], figure)
        figures.append(figure)
        before = found
    return [figure._replace(text=text[figure.start : figure.end]) for figure in figures]


def _read(found: re.Match[str], unit: str = "", multiplier: Decimal | int = 1) -> TextFigure:
    """The figure that was matched. `unit` and `multiplier` come from the other end of a range."""
    prefix, suffix = (_unit_key(found[part]) for part in ("prefix", "suffix"))
    unit = _PREFIXES.get(prefix) or _ANY_SUFFIX.get(suffix) or unit
    value = parse_numeral(found["number"]) * multiplier
    if found["point"]:
        value, unit = value * 100, BASIS_POINTS
    elif suffix in _CENTS and not prefix:
        value /= 100
    sign = -1 if found["minus"] or found["inner_minus"] else 1
    step = _step(value, found["digits"])
    return TextFigure(sign * float(value), unit, step, found[0], *found.span())


def _unit_key(written: str | None) -> str:
    return (written or "").replace("-", " ")


def _step(value: Decimal, digits: str | None) -> float:
    """Worked out from the value, so that $150 million is as exact as $150,000,000.

    Zeros count as rounding only below the leading group of three digits, unless they are decimals.
    """
    last_digit = int(value.normalize().as_tuple().exponent)
    decimals = (digits or "").partition(".")[2]
    if decimals.endswith("0") and value:
        written = Decimal((digits or "").replace(",", ""))
        last_digit = value.adjusted() - written.adjusted() - len(decimals)
    return 10.0 ** min(last_digit, max(value.adjusted(), 0) // 3 * 3)


def _read_range(
    first: re.Match[str], second: re.Match[str]
) -> tuple[TextFigure, TextFigure] | None:
    """Both ends, each with what only the other states. None if they are not one range."""
    one, other = _read(first), _read(second)
    if not (first["digits"] and second["digits"] and other.value) or first["suffix"]:
        return None
    if (second["prefix"] or (one.unit and other.unit)) and one.unit != other.unit:
        return None  # "in 2024 to $5 billion"
    is_scaled = first["number"] != first["digits"]
    scale = 1 if is_scaled else _scale_of(second)
    low, high = sorted((abs(one.value) * float(scale), abs(other.value)))
    is_rising_rate = other.unit == PERCENT and one.value < other.value and not is_scaled
    if high > low * _MAX_RANGE_RATIO and not is_rising_rate:
        return None
    return _read(first, other.unit, scale), _read(second, one.unit)


def _scale_of(found: re.Match[str]) -> Decimal:
    scale = parse_numeral(f"1{found['number'].removeprefix(found['digits'])}")
    return scale / 100 if _unit_key(found["suffix"]) in _CENTS else scale


@cache
def _pattern(typed: bool) -> re.Pattern[str]:
    """Every repeat is bounded, so that a search takes time in proportion to the text."""
    scales = [word for word in SCALES if word.isascii() and (typed or word not in _SLANG_SCALES)]
    long_scale = any_of(word for word in scales if len(word) > 1)
    letter_scale = any_of(word for word in scales if len(word) == 1)
    full_scale = "(?:hundred|thousand|[mb]illion|trillion)"
    small = rf"(?:{any_of(TENS_WORDS)}(?:[ -]{any_of(SMALL_WORDS)})?|{any_of(SMALL_WORDS)})\b"
    chinese_scale = "(?!百[分度])[十百千万亿]{1,3}"
    suffixes = any_of(_ANY_SUFFIX if typed else _SUFFIXES | _CENTS)
    return re.compile(
        rf"""(?:(?<![a-z\d])|(?=[-$€£¥人新百]|{CHINESE_NUMERAL}))
        (?P<minus>(?<![a-z\d%万亿元-])-(?![a-z]))?
        (?:(?P<prefix>{any_of(_PREFIXES)})\ ?(?P<inner_minus>-)?)?
        (?P<number>
            (?P<digits>{_DIGITS})
            (?: \ ?[多余]?{chinese_scale}(?:{_DIGITS}[百千万]{{1,2}}){{0,3}}
              | (?:[ -]?{long_scale}(?![a-z])){{1,2}}
              | {letter_scale}(?![a-z])
              | \ {letter_scale}(?![a-z]|[-&.][a-z]))?  # not "2 T-Mobile" or "3 M&A"
          | (?:{small}|(?:half(?:[ -]a)?|(?:a[ ])?quarter(?:[ ]of[ ]a)?|a)(?=[ -]{full_scale}\b))
            (?:[ -]{long_scale}\b(?:(?:(?<=hundred)[ ]and)?[ ]{small})?){{0,6}}
          | (?P<point>(?:half(?:[ -]a)?|quarter)(?=[ -](?:percentage[ -])?point\b))
          | (?P<chinese>[{"".join(CHINESE_DIGITS)}十]{CHINESE_NUMERAL}{{0,20}}|(?<=分之)百)
        )
        (?(point)[ -](?:percentage[ -])?point|(?:[ -]?(?P<suffix>{suffixes})(?!(?<=[a-z])[a-z]))?)
        (?!(?<=[a-z\d])[a-z\d])""",
        re.VERBOSE | re.ASCII,
    )
