"""The periods that a question names, before any company's calendar is consulted."""

import calendar
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from newsd.core.item import Record
from newsd.research.ask.words import Words, pattern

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
    rf"(?P<y>{_YEAR}) ?年 ?(?P<m>\d\d?|十[一二]?|[一二三四五六七八九]) ?月份?(?: ?(?P<d>\d\d?) ?[日号])?",
    rf"(?P<m>{MONTH})\.?,?(?: quarter)?(?: of| in)? (?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR}) (?P<m>{MONTH})(?= quarter)",
)
_PARTS = {
    r"(?:first|1st) (?:nine|9) months?|first (?:three|3) quarters|9m|前三个?季度?|前[九9]个月": (
        1,
        3,
    ),
    r"(?:first|1st) (?:half|(?:six|6) months?|two quarters)|h1|(?<!\d)1h|6m|上半财?年|前[六6]个月|前两个?季度?": (
        1,
        2,
    ),
    r"(?:second|2nd|back|latter) half|h2|(?<!\d)2h|下半财?年": (3, 4),
    r"first (?:three|3) months": (1, 1),
}
_QUARTERS = (
    r"f?q ?([1-4])(?!\d)|f?q([1-4])(?=\d\d)|(?<!\d)([1-4])q",
    r"(first|second|third|fourth|1st|2nd|3rd|4th|final|opening) (?:fiscal )?(?:quarter|qtr)",
    r"(last) (?:fiscal )?quarter(?= of)|quarter ([1-4]|one|two|three|four)(?!\d)",
    r"第? ?(最后一|[一二三四首]|(?<!\d)[1-4]) ?个?财?季度?",
)
_LENGTHS = {
    r"(?:nine|9) months?|[九9]个月": 3,
    r"(?:six|6) months?|half year|[六6]个月|半年": 2,
    r"(?:three|3) months?|(?:13|14|thirteen) weeks|quarter(?:ly)?|[三3]个月|季": 1,
    r"(?:twelve|12) months?|5[23] weeks|years?(?! to date)|annual|fye?|fiscal|十二个月|12个月|财年|年度|全年|一年": 4,
}
_TRAILING = (
    r"ttm|ltm|(?:trailing|last|past|latest|rolling) (?:(?:twelve|12) months?|(?:four|4) quarters)"
    r"|(?:过去|最近|滚动|近)的?(?:(?:十二|12)个月|[四4]个季度)"
)
_TO_DATE = r"ytd|year to date|so far(?: this (?:fiscal )?year)?|年初至今|今年以来|本财年至今"
_NEWEST = r"(?:most recent(?:ly)?|latest|last|newest|past)(?: (?:reported|filed|completed?|available|full))*"
_LATEST = {
    rf"{_NEWEST}(?: fiscal)? (?:quarter(?:ly)?|10 ?q)|(?:最近|最新|上)的?一?个?财?季度?": 1,
    rf"{_NEWEST}(?: fiscal| financial)? (?:year|annual|fy|10 ?k)|去年|(?:最近|最新|上)的?一?个?(?:完整)?(?:财年|年度?)": 4,
    r"most recent(?:ly)?|latest|newest|current(?:ly)?|(?<!^)(?:right )?now|today|最新|最近|目前|现在|当前": None,
}
_RELATIVE = {
    r"(?:year|one) (?:before|earlier|prior|ago)|(?:previous|prior|preceding) (?:fiscal )?year|[前上]一个?财?年|去年同期": -4,
    r"quarter (?:before|earlier)|(?:previous|prior|preceding) quarter|[前上]一个?季度?": -1,
    r"year (?:after|later)|following (?:fiscal )?year|[后下]一年|次年|第二年": 4,
    r"quarter after|following quarter": 1,
}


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
    dates = take_dates(words)
    is_trailing, is_to_date = bool(words.take(_TRAILING)), bool(words.take(_TO_DATE))
    recent = _take_recent_run(words)
    relative = [When(shift=n) for said, n in _RELATIVE.items() if words.take(said)]
    parts, years = _take_parts(words), _take_years(words)
    length = next((n for said, n in _LENGTHS.items() if pattern(said).search(words.whole)), None)
    latest = [When(is_latest=True, quarters=n) for said, n in _LATEST.items() if words.take(said)]
    if dates:
        length = parts[0][1][1] - parts[0][1][0] + 1 if parts else length
        words.take("|".join(_LENGTHS))
        named = [(at, when.but(quarters=length)) for at, when in dates]
        # "Fiscal 2024, which ended in September 2024" is one period.
        whens = [when for _, when in sorted(named, key=lambda found: found[0])]
        whens += _paired(parts, years) if years else []
    else:
        if years and not parts and length in (2, 3) and words.take("|".join(_LENGTHS)):
            parts = [(0, (1, length))]
        elif years and not parts and length == 1 and not relative:
            parts = [(0, SOME_QUARTER)]
        if years:  # "fiscal 2025, which ended in January"
            words.take(rf"end(?:ed|ing|s) (?:in |on )?(?:{MONTH})(?: \d\d?)?")
        whens = _paired(parts, years) or recent or latest[:1]
        if parts and latest and not years:  # "the third quarter of last year"
            whens = [latest[0].but(part=part) for _, part in parts]
    if is_trailing:
        whens = [when.but(is_trailing=True) for when in whens or [When(is_latest=True)]]
    if is_to_date:
        whens = [_to_date(when) for when in whens or [When(is_latest=True)]]
    if words.take(r"calendar(?: years?)?|cy|自然年度?|日历年度?|公历"):
        whens = [when.but(is_calendar=True) for when in whens]
    return tuple(whens + relative)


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
    parts = [(match.start(), part) for said, part in _PARTS.items() for match in words.take(said)]
    for match in (match for said in _QUARTERS for match in words.take(said)):
        quarter = _number(next(filter(None, match.groups())))
        parts.append((match.start(), (quarter, quarter)))
    if parts:
        parts += [(match.start(), (1, 4)) for match in words.take("(?:full|whole) year|全年")]
    return sorted(parts)


def _take_years(words: Words) -> list[tuple[int, int]]:
    return sorted(_years(words))


def _years(words: Words) -> Iterator[tuple[int, int]]:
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
