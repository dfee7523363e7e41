"""Fiscal periods, however they are written: "fiscal third quarter", "3Q25" and "三季报" are Q3."""

import re

from newsd.text.normalize import normalize
from newsd.text.numerals import ORDINALS

_CHINESE_ORDINALS = {"一": 1, "首": 1, "二": 2, "三": 3, "四": 4, "上": 1, "下": 2}
_NUMBERS = ORDINALS | _CHINESE_ORDINALS | {str(number): number for number in range(1, 5)}

_YEAR = r"(?:(?:fiscal[ -](?:year[ ])?|fy[ ]?)?(?:20|')\d\d|fy[ ]?\d\d)(?!\d)"
PERIOD = re.compile(
    rf"""(?=[afhqsty1-4'第一二三四首上下半中全年财])  # only to be quick
    (?:(?<![a-z\d$.])(?:
        (?:{_YEAR}\ )?
        (?: f?q(?P<q1>[1-4])(?:'?(?:fy)?(?:20)?\d\d)?
          | f?(?P<q2>[1-4])f?q(?:'?(?:fy)?(?:20)?\d\d)?
          | (?:fiscal[ ])?(?P<q3>first|second|third|fourth|[1-4](?=st|nd|rd|th))(?:st|nd|rd|th)?
            [ -](?:fiscal[ ])?(?:quarter|qtr)
          | h(?P<h1>[12]) | (?P<h2>[12])h(?:\d\d)? | (?P<h3>first|second)[ -]half
          | (?P<interim>half[ -]year))
        (?:,?\ (?:of\ )?{_YEAR})?
      | (?P<year>(?<!last[ ])(?<!prior[ ])(?<!previous[ ])
          (?:full[ -](?:fiscal[ ])?year|fiscal[ -]year|year[ -]end|annual|yearly|fy)
          (?:\ {_YEAR})? | (?=f){_YEAR})
    )(?![a-z\d])
    | (?<!前)第?(?P<q4>[一二三四首1-4])(?:财季|季度|季)
    | (?P<h4>[上下])半财?年 | (?P<chinese_interim>半年[报度]|中报|中期业绩)
    | (?P<chinese_year>全年|年报|年度|财年(?![第一二三四上下q])))""",
    re.VERBOSE,
)
"""For lower-case text."""

FORECAST_VERBS = (
    r"sees|expects?|expecting|guides?|guiding|forecasts|projects|predicts|anticipates?"
    r"|预计|(?<!场)预期|预告"
)
FORECAST_NOUNS = r"guidance|outlooks?|forecasts?|targets|views?|指引|展望"
# A period is the one guided if a forecast's verb comes just before it, or its noun just after.
_FORECAST_BEFORE = re.compile(
    rf"(?:{FORECAST_VERBS}|(?:{FORECAST_NOUNS}) for|warns (?:on|of)|ahead of|上调|下调)"
    r"(?: (?!as\b|after\b|on\b|despite\b|but\b|amid\b|following\b|with\b)[\w'-]+){0,3} ?$"
    r"|\b(?:issues|initiates|raises|lifts|lowers|cuts|narrows|(?:re)?affirms) $"
)
_FORECAST_AFTER = re.compile(
    r"(?: (?:and|&|fy\w*|full[ -]year|fiscal|20\d\d|adj\w*\.?|non-gaap|core|organic|financial|net"
    r"|eps|earnings|profit|revenues?|sales|growth|margins?|production|operating|capex)"
    rf"|[营收入业绩利润盈净]){{0,5}} ?(?:{FORECAST_NOUNS}|guide|target|warning|预期|目标)(?![a-z])"
)
_NOT_OF_RESULTS = re.compile(
    r" (?:cash |general |shareholders?'? )?(?:dividend|meeting|conference|high|low)"
    r"| cy ?\d"  # a quarter of the calendar year, which may not be the company's
)
_CONTEXT_CHARS = 50
_MAX_CHARS = 1_000


def period_in(text: str) -> str | None:
    """The period that is being reported, not the one guided: "Q1" to "Q4", "H1", "H2" or "FY".

    A fourth quarter and its year are reported together, and are "Q4".
    """
    lower = normalize(text[:_MAX_CHARS]).lower()
    reported = [period_name(found) for found in PERIOD.finditer(lower) if _is_reported(found)]
    return min(reported, key=lambda name: name == "FY", default=None)


def period_name(found: re.Match[str]) -> str:
    """The short name of a match of `PERIOD`."""
    group = found.lastgroup or ""
    if group.endswith("year"):
        return "FY"
    if group.endswith("interim"):
        return "H1"
    return f"{group[0].upper()}{_NUMBERS[found[group]]}"


def _is_reported(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    return not (
        _FORECAST_AFTER.match(text, end)
        or _NOT_OF_RESULTS.match(text, end)
        or _FORECAST_BEFORE.search(text, max(start - _CONTEXT_CHARS, 0), start)
    )
