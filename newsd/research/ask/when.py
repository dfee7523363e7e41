"""The periods that a question names, before any company's calendar is consulted."""

import calendar
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from newsd.core.item import Record
from newsd.research.ask.words import Words, pattern, patterns, wording

MAX_PERIODS = 40
SOME_QUARTER = (0, 0)

_MONTH_NAMES = [name.lower() for name in calendar.month_name[1:]]
MONTH = "|".join([*_MONTH_NAMES, "sept", *(name[:3] for name in _MONTH_NAMES)])
_NUMERALS = "〇一二三四五六七八九"
_NUMBERS = {
    word: number
    for names in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth",
        "1st 2nd 3rd 4th",
        "一 二 三 四 五 六 七 八 九 十 十一 十二",
    )
    for number, word in enumerate(names.split(), 1)
} | {"两": 2, "首": 1, "final": 4, "last": 4, "opening": 1, "最后一": 4}
_COUNT = r"\d\d?|two|three|four|five|six|seven|eight|nine|ten|[两二三四五六七八九十]"
_YEAR = r"(?<![\d.$])(?:19|20)\d\d(?!\d)"
_FISCAL = r"(?:fiscal|financial)(?: years?)?|fye?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_DATES = (
    rf"(?P<y>{_YEAR})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
    rf"(?P<m>\d\d?)/(?P<d>\d\d?)/(?P<y>{_YEAR})",
    rf"(?P<m>{MONTH})\.? {_DAY},? ?(?P<y>{_YEAR})",
    rf"(?<!\d){_DAY} (?:of )?(?P<m>{MONTH})\.?,? (?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR}) ?年 ?(?P<m>\d\d?|十[一二]?|[{_NUMERALS[1:]}]) ?月份?"
    r"(?: ?(?P<d>\d\d?) ?[日号])?",
    rf"(?P<m>{MONTH})\.?,?(?: quarter)?(?: of| in)? (?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR}) (?P<m>{MONTH})(?= quarter)",
)
_QUARTERS = (
    r"f?q ?([1-4])(?!\d)|f?q([1-4])(?=\d\d)|(?<!\d)([1-4])q",
    r"(first|second|third|fourth|1st|2nd|3rd|4th|final|opening) (?:fiscal )?(?:quarter|qtr)",
    r"(last) (?:fiscal )?quarter(?= of)|quarter ([1-4]|one|two|three|four)(?!\d)",
    r"第? ?(最后一|[一二三四首]|(?<!\d)[1-4]) ?个?财?季度?",
)


class When(Record):
    year: int | None = None
    part: tuple[int, int] | None = None
    """The first and last quarter of the year."""
    is_calendar: bool = False
    ends: date | None = None
    """A period named by its last day, or by its last month if `is_month`."""
    is_month: bool = False
    is_latest: bool = False
    quarters: int | None = None
    """The length of a period named by its end, or of the latest. 0 is the year to date."""
    is_trailing: bool = False
    shift: int = 0
    """Quarters to move by, for "the year before"."""

    @property
    def is_anchored(self) -> bool:
        return bool(self.year or self.ends or self.is_latest)

    def but(self, **changes: Any) -> "When":
        return self.model_copy(update=changes)


def take_known_on(words: Words) -> date | None:
    """The day in "as known on 1 March 2020"."""
    lead = r"(?:known|knew|available|filed|stood in the filings) (?:on|by|at|as of|as at|before) "
    for expression in _DATES[:4]:
        for match in words.take(f"{lead}(?:{expression})"):
            return day_in(match.groupdict())
    return None


def take_dates(words: Words) -> list[tuple[int, When]]:
    found = []
    for expression in _DATES:
        for match in pattern(expression).finditer(words.rest):
            if day := day_in(match.groupdict()):
                words.cross_out(*match.span())
                found.append(
                    (match.start(), When(ends=day, is_month=not match.groupdict().get("d")))
                )
    return found


def day_in(fields: Mapping[str, str]) -> date | None:
    """The last day of the month, if there is no day. None if there is no such date."""
    short_names = [name[:3] for name in _MONTH_NAMES]
    is_named = fields["m"][:3] in short_names
    month = short_names.index(fields["m"][:3]) + 1 if is_named else _number(fields["m"])
    with suppress(ValueError):
        if fields.get("d"):
            return date(int(fields["y"]), month, int(fields["d"]))
        return (date(int(fields["y"]), month, 1) + timedelta(31)).replace(day=1) - timedelta(1)
    return None


def take_periods(words: Words) -> tuple[When, ...]:
    """In the order of the question. A range is given by its two ends."""
    dates = [when for _, when in sorted(take_dates(words), key=lambda found: found[0])]
    is_trailing, is_to_date = bool(_take(words, "trailing")), bool(_take(words, "to_date"))
    recent = _take_recent_run(words)
    relative = [When(shift=int(key)) for key, _ in _take_each(words, "relative")]
    parts, years = _take_parts(words), sorted(_take_years(words))
    latest = [
        When(is_latest=True, quarters=int(key) or None) for key, _ in _take_each(words, "latest")
    ]
    length = next((int(key) for key, _ in _take_each(words, "lengths")), None)
    if dates:
        length = parts[0][1][1] - parts[0][1][0] + 1 if parts else length
        whens = [when.but(quarters=length) for when in dates]
        whens += _paired(parts, years) if years else []
    elif years:
        words.take(rf"end(?:ed|ing|s) (?:in |on )?(?:{MONTH})(?: \d\d?)?")
        if not parts and length in (1, 2, 3):
            parts = [(0, SOME_QUARTER if length == 1 else (1, length))]
        whens = _paired(parts, years)
    elif parts and latest:  # "the third quarter of last year"
        whens = [latest[0].but(part=part) for _, part in parts]
    else:
        whens = _paired(parts, years) or recent or latest[:1]
        whens = [w.but(quarters=w.quarters or length) if w.is_latest else w for w in whens]
    if is_trailing:
        whens = [when.but(is_trailing=True) for when in whens or [When(is_latest=True)]]
    if is_to_date:
        whens = [_to_date(when) for when in whens or [When(is_latest=True)]]
    if _take(words, "calendar"):
        whens = [when.but(is_calendar=True) for when in whens]
    return tuple(whens + relative)


def _take(words: Words, name: str) -> list[int]:
    return [match.start() for match in words.take_longest(patterns(wording()["periods"][name]))]


def _take_each(words: Words, table: str) -> list[tuple[str, int]]:
    """The key and the place of every phrase of a table that the question has."""
    return [
        (key, match.start())
        for key, listed in wording()["periods"][table].items()
        for match in words.take_longest(patterns(listed))
    ]


def _to_date(when: When) -> When:
    return when.but(part=(1, when.part[1])) if when.part else when.but(quarters=0)


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS[word]


def _take_recent_run(words: Words) -> list[When]:
    runs = words.take(
        rf"(?:last|past|latest|most recent) ({_COUNT}) (?:fiscal )?(year|quarter)s"
        rf"|(?:过去|最近|近)的?({_COUNT})个?(财?年|季度)"
    )
    for match in runs:
        count, unit = filter(None, match.groups())
        size = 1 if unit in ("quarter", "季度") else 4
        back = reversed(range(min(_number(count), MAX_PERIODS)))
        return [When(is_latest=True, quarters=size, shift=-size * n) for n in back]
    return []


def _take_parts(words: Words) -> list[tuple[int, tuple[int, int]]]:
    parts = [(at, (int(key[0]), int(key[-1]))) for key, at in _take_each(words, "parts")]
    for match in (match for said in _QUARTERS for match in words.take(said)):
        quarter = _number(next(filter(None, match.groups())))
        parts.append((match.start(), (quarter, quarter)))
    if parts:
        parts += [(at, (1, 4)) for at in _take(words, "whole_year")]
    return sorted(parts)


def _take_years(words: Words) -> Iterator[tuple[int, int]]:
    # "2023/24" is one year, named as companies that straddle New Year mostly name it.
    for match in words.take(rf"({_YEAR})[/-](\d\d)(?!\d)"):
        first, last = int(match[1]), int(match[1][:2] + match[2])
        yield from [(match.start(), last)] if last == first + 1 else ()
        yield from [(match.start(), first), (match.end(), last)] if last != first + 1 else ()
    yield from ((match.start(), int(match[0])) for match in words.take(_YEAR))
    for match in words.take(f"[二一][〇零九][{_NUMERALS}零]{{2}}"):
        digits = (str(_NUMERALS.index(char)) for char in match[0].replace("零", "〇"))
        yield match.start(), int("".join(digits))
    short = (
        rf"(?:{_FISCAL}|cy(?=\d)) ?(\d\d)(?![\d%])|(?<!\d)(\d\d) ?财?年(?!前)"
        r"|(?:(?<=¤)|(?<=¤ ))(\d\d)(?![\d%]| ?[a-z]\b)"
    )
    for match in words.take(short):
        year = int(next(filter(None, match.groups())))
        yield match.start(), year + (2000 if year < 80 else 1900)


def _paired(parts: list[tuple[int, tuple[int, int]]], years: list[tuple[int, int]]) -> list[When]:
    if not parts or not years:
        return [When(year=year) for _, year in years] + [When(part=part) for _, part in parts]
    if len(parts) == 1:
        return [When(year=year, part=parts[0][1]) for _, year in years]
    if len(parts) == len(years):
        return [When(year=y, part=part) for (_, y), (_, part) in zip(years, parts, strict=True)]
    return [
        When(year=min(years, key=lambda year: abs(year[0] - at))[1], part=part)
        for at, part in parts
    ]
