"""Numbers as people write them, rewritten as digits: `$1500000`, `50%`, `200`."""

import re
from decimal import Decimal

from newsd.text.figures import COUNT, LOCAL_CURRENCY, PERCENT, YEN_OR_YUAN, TextFigure, find_figures
from newsd.text.numerals import CHINESE_NUMERAL, parse_numeral

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
# Characters such as 一 are numbers only beside what they count: 看一下 is not one.
_COUNTED = re.compile(
    rf"(?<=分之){CHINESE_NUMERAL}{{1,20}}|{CHINESE_NUMERAL}{{1,20}}(?=[股年岁成]|分之)"
    r"|百万|千万(?![不别要])"
)


def with_digits(text: str) -> tuple[str, str | None]:
    """The lower-case text rewritten, and the first currency that it names."""
    text = re.sub(r"\ba decade", "10 years", text)
    figures = find_figures(text, typed=True)
    for figure in reversed(figures):
        text = text[: figure.start] + _rewritten(figure) + text[figure.end :]
    text = _COUNTED.sub(lambda found: _written(parse_numeral(found[0])), text)
    # 元 and 块 are whichever currency the portfolio is in.
    named = next((f.unit for f in figures if f.is_money and f.unit != LOCAL_CURRENCY), None)
    return _with_percentages(text), "CNY" if named == YEN_OR_YUAN else named


def _rewritten(figure: TextFigure) -> str:
    if figure.unit == COUNT and re.fullmatch(r"-?[\d.]+", figure.text):
        return figure.text  # part of a date, perhaps
    figure = figure.comparable()
    sign, digits = "-" * (figure.value < 0), _written(Decimal(str(abs(figure.value))))
    return f"{sign}{'$' * figure.is_money}{digits}{'%' * (figure.unit == PERCENT)}"


def _with_percentages(text: str) -> str:
    text = re.sub(r"(?<!\d)(\d)成(?!本)", r"\g<1>0%", text)
    text = re.sub(r"1?一?半(?=仓)|一半|(?<=减)半", "50%", text)
    text = re.sub(r"(?<!\d)([1-9]\d*)分之(\d+)", lambda found: _share(found[2], found[1]), text)
    text = re.sub(r"(?<![\d/])(\d)/([1-9]0?)(?![\d/])", lambda f: _share(f[1], f[2]), text)
    return re.sub(
        r"\b(?:(?:a |(\d) )(half|third|quarter|fifth|tenth)s?|half)\b",
        lambda found: _share(found[1] or "1", _PARTS[found[2] or "half"]),
        text,
    )


def _share(part: str, whole: str | int) -> str:
    return f"{_written(Decimal(part) * 100 / Decimal(whole))}%"


def _written(number: Decimal) -> str:
    return f"{number.normalize():f}"
