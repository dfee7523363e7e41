"""Dates, years and small numbers, as they are written in English and Chinese."""

import calendar
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from newsd.research.ask.words import Words
from newsd.text.lexicon import whole_words
from newsd.text.numerals import ORDINALS, parse_numeral

_MONTH_NAMES = [name.lower() for name in calendar.month_name[1:]]
MONTH = "|".join([*_MONTH_NAMES, "sept", *(name[:3] for name in _MONTH_NAMES)])
YEAR = r"(?<![\d.$])(?:19|20)\d\d(?!\d)"
COUNT = r"\d\d?|two|three|four|five|six|seven|eight|nine|ten|[两二三四五六七八九十]"

_NUMERALS = "〇一二三四五六七八九"
_POSITIONS = ORDINALS | {"首": 1, "opening": 1, "final": 4, "closing": 4, "last": 4, "最后一": 4}
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DAYS = (
    rf"(?P<y>{YEAR})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"(?P<m>\d\d?)/(?P<d>\d\d?)/(?P<y>{YEAR})",
    r"(?P<d>\d\d?)[./](?P<m>\d\d?)[./](?P<y>(?:19|20)\d\d)",
    rf"(?P<m>{MONTH})\.? {_DAY},? ?(?P<y>{YEAR})",
    rf"(?<!\d){_DAY} (?:of )?(?P<m>{MONTH})\.?,? (?P<y>{YEAR})",
    rf"(?P<y>{YEAR}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?[日号]",
)
_MONTHS = (
    rf"(?P<y>{YEAR}) ?年 ?(?P<m>\d\d?|十[一二]?|[{_NUMERALS[1:]}]) ?月份?",
    rf"(?P<m>{MONTH})\.?,?(?: quarter)?(?: of| in)? (?P<y>{YEAR})",
    rf"(?P<y>{YEAR}) (?P<m>{MONTH})(?= quarter)",
)


class DateRef(NamedTuple):
    place: int
    day: date
    is_month: bool
    """Only the month was given, and `day` is its last."""


def number_of(word: str) -> int:
    """The number that a month's name, an ordinal or a numeral stands for."""
    short_names = [name[:3] for name in _MONTH_NAMES]
    if word[:3] in short_names:
        return short_names.index(word[:3]) + 1
    return _POSITIONS.get(word) or int(parse_numeral(word))


def day_in(fields: Mapping[str, str]) -> date | None:
    """The date in these fields, or the month's last if there is no day. None if it is invalid."""
    year, month = int(fields["y"]), number_of(fields["m"])
    with suppress(ValueError):
        if fields.get("d"):
            return date(year, month, int(fields["d"]))
        return (date(year, month, 1) + timedelta(31)).replace(day=1) - timedelta(1)
    return None


def take_known_on(words: Words) -> date | None:
    """The day in "as known on 1 March 2020"."""
    lead = r"(?:known|knew|available|filed) (?:on|by|at|as of|as at|before) "
    found = (match for said in _DAYS for match in words.take(f"{lead}(?:{said})"))
    return next((day_in(match.groupdict()) for match in found), None)


def take_dates(words: Words) -> list[DateRef]:
    found = []
    for said in (*_DAYS, *_MONTHS):
        for match in whole_words(said).finditer(words.rest):
            if day := day_in(match.groupdict()):
                words.cross_out(*match.span())
                found.append(DateRef(match.start(), day, said in _MONTHS))
    return sorted(found)


def take_years(words: Words) -> Iterator[tuple[int, int]]:
    """Cross out the years, and give the position and number of each."""
    for match in words.take(rf"({YEAR})[/-](\d\d)(?!\d)"):
        first, last = int(match[1]), int(match[1][:2] + match[2])
        if last != first + 1:  # "2023/24" is one year, but "2020-24" is a range
            yield match.start(), first
        yield match.end(), last
    yield from ((match.start(), int(match[0])) for match in words.take(YEAR))
    for match in words.take(f"[二一][〇零九][{_NUMERALS}零]{{2}}"):
        digits = (str(_NUMERALS.index(char)) for char in match[0].replace("零", "〇"))
        yield match.start(), int("".join(digits))
    for match in words.take(
        r"(?:fiscal(?: year)?|fye?|cy(?=\d))[ -]?(\d\d)(?![\d%])|(?<!\d)(\d\d) ?财?年(?!前)"
        r"|(?:(?<=¤)|(?<=¤[ /-]))(\d\d)(?![\d%]| ?[a-z]\b)"
    ):
        year = int(next(filter(None, match.groups())))
        yield match.start(), year + (2000 if year < 80 else 1900)
