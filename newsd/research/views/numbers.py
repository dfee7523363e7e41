"""Numbers as people write them, rewritten as digits: `$1500000`, `50%`, `200`."""

import re
from decimal import Decimal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_WORDS |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALES = {
    **dict.fromkeys(("十",), 10),
    **dict.fromkeys(("hundred", "百"), 100),
    **dict.fromkeys(("k", "thousand", "grand", "千"), 1000),
    **dict.fromkeys(("万", "w"), 10**4),
    **dict.fromkeys(("m", "mm", "mn", "mil", "million"), 10**6),
    **dict.fromkeys(("亿",), 10**8),
    **dict.fromkeys(("bn", "billion"), 10**9),
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_CURRENCIES = {
    "HKD": (r"hk\$|hkd ?", "hkd|港元|港币"),
    "USD": (r"(?:us)?\$|usd ?", "dollars?|usd|bucks|美元|美金|刀"),
    "EUR": ("€|eur ?", "euros?|eur|欧元"),
    "GBP": ("£|gbp ?", "pounds|gbp|英镑"),
    "CNY": ("¥|rmb ?|人民币", "yuan|rmb|cny|元?人民币"),
    "": ("(?!)", "元|块钱?"),  # whichever the portfolio is in
}

_DIGITS = r"\d+(?:\.\d+)?"
_WORD = "|".join(sorted((w for w in _WORDS if w.isascii()), key=len, reverse=True))
_SCALE = "|".join(sorted((s for s in _SCALES if s.isascii()), key=len, reverse=True))
_ENGLISH = re.compile(
    rf"(?:{_DIGITS}(?= ?(?:{_SCALE})(?![a-z]))|\b(?:{_WORD})\b"
    rf"|\ba(?= (?:hundred|thousand|million)))"
    rf"(?: ?(?:{_SCALE})(?![a-z])|(?:(?<=hundred) and)? (?:{_WORD})\b)*"
)
_HAN = "[零一二两三四五六七八九十百千万亿]"
_CHINESE = re.compile(
    rf"(?:{_DIGITS} ?[百千万亿]+)+|(?<=分之){_HAN}+|(?!百分之){_HAN}+(?=分之)"
    rf"|{_HAN}+(?=[股年岁成元块刀%]|美[元金]|港|欧元|个点)|{_HAN}+[百千万亿]{_HAN}*"
)
_PIECE = re.compile(rf"{_DIGITS}|[a-z]+|{_HAN}")


def with_digits(text: str) -> tuple[str, str | None]:
    """The lower-case text rewritten, and the currency that it names."""
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    text = re.sub(r"\bhalf (?:a )?million", "500000", text)
    text = re.sub(r"\ba quarter (?:of a )?million", "250000", text)
    text = re.sub(r"\ba decade", "10 years", text)
    for numerals in (_ENGLISH, _CHINESE):
        text = numerals.sub(lambda found: _written(_value(found[0])), text)
    text = _with_percentages(text)
    named = None
    for currency, (before, after) in _CURRENCIES.items():
        marked = rf"(?:{before})({_DIGITS})(?: ?(?:{after}))?|(?<![\d.¤])({_DIGITS}) ?(?:{after})"
        text, count = re.subn(marked, lambda found: f"¤{found[1] or found[2]}", text)
        named = named or (currency if count else None)
    return text.replace("¤", "$"), named or None


def _with_percentages(text: str) -> str:
    text = re.sub(rf"({_DIGITS}) ?(?:%|per ?cent|pct|个点)", r"\1%", text)
    text = re.sub(rf"百分之({_DIGITS})", r"\1%", text)
    text = re.sub(r"(?<!\d)(\d)成(?!本)", r"\g<1>0%", text)
    text = re.sub(r"1?一?半(?=仓)|一半|(?<=减)半", "50%", text)
    text = re.sub(r"([1-9]\d*)分之(\d+)", lambda found: _share(found[2], found[1]), text)
    text = re.sub(r"(?<![\d/])(\d)/([1-9]0?)(?![\d/])", lambda f: _share(f[1], f[2]), text)
    return re.sub(
        r"\b(?:(?:a |(\d) )(half|third|quarter|fifth|tenth)s?|half)\b",
        lambda found: _share(found[1] or "1", _PARTS[found[2] or "half"]),
        text,
    )


def _share(part: str, whole: str | int) -> str:
    return f"{_written(Decimal(part) * 100 / Decimal(whole))}%"


def _value(numerals: str) -> Decimal:
    pieces = [piece for piece in _PIECE.findall(numerals) if piece not in ("a", "and")]
    if not numerals.isascii() and all(piece in _WORDS for piece in pieces):  # 二零四五
        return Decimal("".join(str(_WORDS[piece]) for piece in pieces))
    total = group = pending = Decimal()
    for piece in pieces:
        scale = _SCALES.get(piece)
        if scale is None:
            pending += Decimal(_WORDS.get(piece, piece))
        elif scale < 1000 or piece == "千":
            group, pending = group + (pending or 1) * scale, Decimal()
        else:
            total += ((group + pending) or 1) * scale
            group = pending = Decimal()
    if len(pieces) > 2 and not numerals.isascii() and pieces[-2] in _SCALES:
        pending *= Decimal(_SCALES[pieces[-2]]) / 10  # 一万五 is 15,000
    return total + group + pending


def _written(number: Decimal) -> str:
    return f"{number.normalize():f}"
