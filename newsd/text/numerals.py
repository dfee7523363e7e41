"""The value of a number in digits, English words or Chinese characters, with its scale words."""

import re
from collections.abc import Iterable
from decimal import Decimal

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"

SMALL_WORDS = {word: n for n, word in enumerate(_BELOW_TWENTY.split())}
TENS_WORDS = {word: 10 * n for n, word in enumerate(_TENS.split(), start=2)}
ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), start=1)}
CHINESE_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
SCALES = {
    word: 10**power
    for power, words in {
        1: "十",
        2: "hundred 百",
        3: "thousand k 千 grand",
        4: "万 w",
        6: "million millions mln mil mn mm m",
        8: "亿",
        9: "billion billions bln bil bn b",
        12: "trillion trillions trln trn tln tn t",
    }.items()
    for word in words.split()
}
CHINESE_NUMERAL = f"[{''.join(CHINESE_DIGITS)}十百千万亿]"

_FRACTIONS = {"half": Decimal("0.5"), "quarter": Decimal("0.25")}
_VALUES = SMALL_WORDS | TENS_WORDS | CHINESE_DIGITS | _FRACTIONS
_PIECE = re.compile(rf"[\d.]+|[a-z]+|{CHINESE_NUMERAL}")


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, longest first. A space in one may also be a hyphen."""
    ordered = sorted(words, key=len, reverse=True)
    return f"(?:{'|'.join(re.escape(word) for word in ordered)})".replace(r"\ ", "[ -]")


def parse_numeral(numeral: str) -> Decimal:
    """The value of "1,200", "1.5 bn", "two hundred and fifty", "5千万" or "二零四五"."""
    pieces = _PIECE.findall(numeral.lower().replace(",", ""))
    if pieces and all(piece in CHINESE_DIGITS for piece in pieces):
        return Decimal("".join(str(CHINESE_DIGITS[piece]) for piece in pieces))
    # A scale multiplies the last term and any smaller ones before it: (2 hundred, 50) thousand.
    terms: list[Decimal] = []
    for piece in pieces:
        if scale := SCALES.get(piece):
            multiple = terms.pop() if terms else Decimal(1)
            while terms and terms[-1] < scale:
                multiple += terms.pop()
            terms.append(multiple * scale)
        elif piece in _VALUES or not piece.isalpha():
            terms.append(Decimal(_VALUES.get(piece, piece)))
    if len(pieces) > 2 and pieces[-1] in CHINESE_DIGITS and pieces[-2] in SCALES:
        terms[-1] *= SCALES[pieces[-2]] // 10  # 一万五 is 15,000
    return sum(terms, Decimal())
