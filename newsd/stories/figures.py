"""Numbers in a headline, so that "$1.2B", "$1,200 million" and "12亿美元" are one figure."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_SCALES = {
    **dict.fromkeys(("k", "thousand", "千"), 1e3),
    **dict.fromkeys(("万", "萬"), 1e4),
    **dict.fromkeys(("m", "mn", "mm", "mln", "million"), 1e6),
    **dict.fromkeys(("亿", "億"), 1e8),
    **dict.fromkeys(("b", "bn", "bln", "billion"), 1e9),
    **dict.fromkeys(("t", "tn", "trln", "trillion", "万亿"), 1e12),
}
_UNITS = {
    **dict.fromkeys(("$", "dollar", "dollars", "usd", "美元"), ("$", 1.0)),
    **dict.fromkeys(("cent", "cents"), ("$", 0.01)),
    **dict.fromkeys(("€", "euro", "euros", "eur", "欧元", "歐元"), ("€", 1.0)),
    **dict.fromkeys(("£", "pounds", "英镑"), ("£", 1.0)),
    **dict.fromkeys(("¥", "yen", "yuan", "元"), ("¥", 1.0)),
    **dict.fromkeys(("%", "percent", "per cent", "pct", "percentage point"), ("%", 1.0)),
    **dict.fromkeys(("bp", "bps", "basis point", "basis points", "个基点", "基点"), ("%", 0.01)),
}
_SMALL_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_IN_WORDS = {
    **{word: str(number) for number, word in enumerate(_SMALL_NUMBERS, start=2)},
    "quarter point": "25bp",
    "quarter percentage point": "25bp",
    "half point": "50bp",
    "half a point": "50bp",
    "half percentage point": "50bp",
    "half a percentage point": "50bp",
}
# Rounding never hides more than this: $68.7B is $69B, but $2.4B is not $2B.
_MAX_ROUNDING = 0.016


def _any_of(words: Iterable[str]) -> str:
    spelt = (
        re.escape(word).replace(r"\ ", "[ -]") for word in sorted(words, key=len, reverse=True)
    )
    return "|".join(spelt)


FIGURE = (
    r"(?:(?<![a-z0-9%])-)?(?:[$€£¥]-?)?(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,15})(?:\.\d{1,9})?"
    rf"(?:[ -]?(?:{_any_of(_SCALES)})(?![a-z]))?"
    rf"(?:[ -]?(?:{_any_of([unit for unit in _UNITS if unit not in '$€£¥'])})(?![a-z]))?(?![a-z\d])"
)
_PARTS = re.compile(
    rf"(-?)([$€£¥]?)(-?)([\d,]+)(?:\.(\d+))? ?({_any_of(_SCALES)})? ?({_any_of(_UNITS)})?"
)
_SPELT_OUT = re.compile(rf"\b(?:{_any_of(_IN_WORDS)})\b", re.IGNORECASE)


class Figure(NamedTuple):
    value: float
    unit: str
    step: float
    """The size of the last digit that the writer gave."""
    text: str

    def agrees_with(self, other: "Figure") -> bool:
        if self.unit != other.unit:
            return False
        gap = abs(self.value - other.value)
        allowed = min(max(self.step, other.step) / 2, _MAX_ROUNDING * abs(self.value))
        if self.unit == "%" and abs(self.value) < 20:
            allowed = 0  # markets move on the difference between 4% and 4.1%
        return gap <= allowed + 1e-9 * abs(self.value)


def in_digits(text: str) -> str:
    return _SPELT_OUT.sub(lambda found: _IN_WORDS.get(found[0].lower().replace("-", " "), ""), text)


def read_figure(token: str) -> Figure | None:
    parts = _PARTS.fullmatch(re.sub(r"(?<=\w)-", " ", token.lower()))
    if not parts:
        return None
    minus, symbol, inner_minus, whole, decimals, scale, suffix = parts.groups("")
    unit, size = _UNITS.get((symbol or suffix).replace("-", " "), ("", 1.0))
    size *= _SCALES.get(scale, 1.0)
    digits = whole.replace(",", "")
    value = float(f"{digits}.{decimals}") * size * (-1 if minus or inner_minus else 1)
    # Zeros at the end of 12,000 are rounding. Those of a $150 price target are not.
    zeros = len(digits) - len(digits.rstrip("0")) if len(digits) > 3 else 0
    return Figure(value, unit, size * 10.0 ** (-len(decimals) if decimals else zeros), token)
