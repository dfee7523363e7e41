"""The dates and periods that a question names, before any company's calendar is consulted."""

import calendar
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from newsd.core.record import Record
from newsd.research.ask.words import Words, patterns, wording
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
MAX_PERIODS = 40
SOME_QUARTER = (0, 0)

_QUARTERS = (
    r"f?q ?([1-4])(?!\d)|f?q([1-4])(?=\d\d)|f?(?<!\d)([1-4])q",
    r"(first|second|third|fourth|1st|2nd|3rd|4th|final|opening|closing)"
    r" (?:fiscal )?(?:quarter|qtr)",
    r"(last) (?:fiscal )?quarter(?= of)|quarter ([1-4]|one|two|three|four)(?!\d)",
    r"(first|second|third)(?= (?:and|to|vs|versus|or) (?:the )?¤)",
    r"(?:第 ?([一二三四1-4]) ?个?|(最后一|首)个?|"
    r"((?<![上下近新前后])[一二三四]|(?<!\d)[1-4]))财?季度?",
)
_Part = tuple[int, int]


class DateRef(NamedTuple):
    place: int
    day: date
    is_month: bool
    """Only the month was given, and `day` is its last."""


def _number_of(word: str) -> int:
    """The number that a month's name, an ordinal or a numeral stands for."""
    short_names = [name[:3] for name in _MONTH_NAMES]
    if word[:3] in short_names:
        return short_names.index(word[:3]) + 1
    return _POSITIONS.get(word) or int(parse_numeral(word))


def day_in(fields: Mapping[str, str]) -> date | None:
    """The date in these fields, or the month's last if there is no day. None if it is invalid."""
    year, month = int(fields["y"]), _number_of(fields["m"])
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


def _take_years(words: Words) -> Iterator[tuple[int, int]]:
    """Cross out the years, and give the position and number of each."""
    for match in words.take(rf"({YEAR})[/-](\d\d)(?!\d)"):
        first, last = int(match[1]), int(match[1][:2] + match[2])
        if last != first + 1:  # "2023/24" is one year, but "2020-24" is a range
            yield match.start(), first
        yield match.end(), last
    yield from ((match.start(), int(match[0])) for match in words.take(YEAR))
    for match in words.take(f"[二一][〇零九][{_NUMERALS}零]{{2}}"):
        yield match.start(), int(parse_numeral(match[0].replace("〇", "零")))
    for match in words.take(
        r"(?:fiscal(?: year)?|fye?|cy(?=\d))[ -]?(\d\d)(?![\d%])|(?<!\d)(\d\d) ?财?年(?!前)"
        r"|(?:(?<=¤)|(?<=¤[ /-]))(\d\d)(?![\d%]| ?[a-z]\b)"
    ):
        year = int(next(filter(None, match.groups())))
        yield match.start(), year + (2000 if year < 80 else 1900)


class PeriodRef(Record):
    year: int | None = None
    part: _Part | None = None
    """The first and last quarter of the year."""
    month: int | None = None
    """In place of `part`: the month in which the quarter ends."""
    is_calendar: bool = False
    is_named_by_end: bool = False
    """As in "the year that ended in 2025", which a retailer may call 2024."""
    ends: date | None = None
    """A period named by its last day, or by its last month if `is_month`."""
    is_month: bool = False
    is_latest: bool = False
    quarters: int | None = None
    """The length of a period named by its end, or of the latest. 0 is the year to date."""
    is_trailing: bool = False
    is_opening: bool = False
    """The balance as the period began."""
    shift: int = 0
    """Quarters to move by, for "the year before"."""

    @property
    def is_anchored(self) -> bool:
        return bool(self.year or self.ends or self.is_latest)

    def but(self, **changes: Any) -> "PeriodRef":
        return self.model_copy(update=changes)


def take_periods(words: Words) -> tuple[PeriodRef, ...]:
    """Cross out the periods and give them in order. A range is given by its two ends."""
    _take(words, "asides")
    dates, is_trailing = take_dates(words), bool(_take(words, "trailing"))
    is_to_date = bool(_take(words, "to_date"))
    recent, span = _take_recent_run(words), _take_span(words)
    relative = _take_shifts(words)
    whens = _take_named(words, dates)
    if recent and len(whens) == 1 and whens[0].year:  # "the last two quarters of 2024"
        part = (whens[0].part or (4, 4)) if recent[0].quarters == 1 else None
        whens = [whens[0].but(part=part, shift=each.shift) for each in recent]
    whens = whens or recent
    if span and len(whens) < 2:
        end = whens[0] if whens else PeriodRef(is_latest=True, quarters=4)
        whens = [end.but(shift=-4 * span), end]
    if is_trailing:
        whens = [when.but(is_trailing=True) for when in whens or [PeriodRef(is_latest=True)]]
    if is_to_date:
        whens = [_to_date(when) for when in whens or [PeriodRef(is_latest=True)]]
    if _take(words, "opening"):
        whens[:1] = [when.but(is_opening=True) for when in whens[:1]]
    if _take(words, "calendar"):
        whens = [when.but(is_calendar=True) for when in whens]
    return tuple(whens + relative)


def _take_named(words: Words, dates: list[DateRef]) -> list[PeriodRef]:
    reports = words.take(rf"(?:{YEAR}|(?<=fy)\d\d) (?:form )?(?:10 ?k|20 ?f|annual report|filing)")
    parts, years = _take_parts(words), sorted(_take_years(words))
    if not years and not dates:  # the report's year is the period only if no other is named
        years = [(m.start(), 2000 + int(m[0].split()[0][-2:])) for m in reports]
    months = words.take(rf"({MONTH}) quarter|quarter end(?:ed|ing) (?:in )?({MONTH})")
    latest = [int(key) or None for key, _ in _take_each(words, "latest")]
    length = next((int(key) for key, _ in _take_each(words, "lengths")), None)
    if dates:
        length = parts[0][1][1] - parts[0][1][0] + 1 if parts else length
        return _by_dates(words, dates, length) + (_paired(parts, years) if years else [])
    if years and months:
        month = _number_of(months[0][1] or months[0][2])
        return [PeriodRef(year=year, month=month) for _, year in years]
    if years:
        words.take(rf"end(?:ed|ing|s) (?:in |on )?(?:late |early )?(?:{MONTH})(?: \d\d?)?")
        if not parts and length in (1, 2, 3):
            parts = [(0, SOME_QUARTER if length == 1 else (1, length))]
        by_end = words.says("named_by_end")
        return [when.but(is_named_by_end=by_end) for when in _paired(parts, years)]
    if parts and latest:  # "the third quarter of last year"
        return [PeriodRef(is_latest=True, quarters=latest[0], part=part) for _, part in parts]
    if months:
        return [PeriodRef(part=SOME_QUARTER)]
    newest = [PeriodRef(is_latest=True, quarters=n or length) for n in latest[:1]]
    return _paired(parts, []) or newest


def _by_dates(words: Words, dates: list[DateRef], length: int | None) -> list[PeriodRef]:
    last = PeriodRef(ends=dates[-1].day, is_month=dates[-1].is_month, quarters=length)
    is_one_period = len(dates) == 2 and not (words.says("growth") or words.says("change"))
    if is_one_period and words.says("from_to"):
        start = dates[0].day.replace(day=1) if dates[0].is_month else dates[0].day
        return [last.but(quarters=max(round((dates[1].day - start).days / 91.3), 1))]
    return [last.but(ends=each.day, is_month=each.is_month) for each in dates]


def _take(words: Words, name: str) -> list[int]:
    return [match.start() for match in words.take_longest(patterns(wording()["periods"][name]))]


def _take_each(words: Words, table: str) -> list[tuple[str, int]]:
    """The key and the place of every phrase of a table that the question has."""
    return [
        (key, match.start())
        for key, listed in wording()["periods"][table].items()
        for match in words.take_longest(patterns(listed))
    ]


def _to_date(when: PeriodRef) -> PeriodRef:
    return when.but(part=(1, when.part[1])) if when.part else when.but(quarters=0)


def _take_recent_run(words: Words) -> list[PeriodRef]:
    for match in words.take(
        rf"(?:last|past|latest|most recent) ({COUNT}) (?:fiscal )?(year|quarter)s"
        rf"|(?:过去|最近|近)的?({COUNT})个?(财?年|季度)"
    ):
        count, unit = filter(None, match.groups())
        size = 1 if unit in ("quarter", "季度") else 4
        back = reversed(range(min(_number_of(count), MAX_PERIODS)))
        return [PeriodRef(is_latest=True, quarters=size, shift=-size * n) for n in back]
    return []


def _take_shifts(words: Words) -> list[PeriodRef]:
    """As in "the year before", or "three quarters later"."""
    counted = words.take(
        rf"(?<!\d)({COUNT}) (?:fiscal )?(year|quarter)s "
        "(?:(after|later|following)|before|earlier|prior|preceding)"
    )
    lengths = {"year": 4, "quarter": 1}
    shifts = [_number_of(m[1]) * lengths[m[2]] * (1 if m[3] else -1) for m in counted]
    shifts += [int(key) for key, _ in _take_each(words, "relative")]
    return [PeriodRef(shift=shift) for shift in shifts]


def _take_span(words: Words) -> int | None:
    """The years in "three-year growth to 2025"."""
    if not (words.says("compounded") or words.says("growth")):
        return None
    spans = words.take(
        rf"(?<!\d)({COUNT})(?:[ -](?:fiscal )?years?(?! (?:before|earlier))|年(?=[复的间]))"
    )
    return _number_of(spans[0][1]) if spans else None


def _take_parts(words: Words) -> list[tuple[int, _Part]]:
    parts = [(at, (int(key[0]), int(key[-1]))) for key, at in _take_each(words, "parts")]
    for match in (match for said in _QUARTERS for match in words.take(said)):
        quarter = _number_of(next(filter(None, match.groups())))
        parts.append((match.start(), (quarter, quarter)))
    if parts:
        parts += [(at, (1, 4)) for at in _take(words, "whole_year")]
    return sorted(parts)


def _paired(parts: list[tuple[int, _Part]], years: list[tuple[int, int]]) -> list[PeriodRef]:
    if not parts:
        return [PeriodRef(year=year) for _, year in years]
    if not years:
        return [PeriodRef(part=part) for _, part in parts]
    if len(parts) == 1:
        is_one_of_the_year = len(years) == 2 and years[0][1] == years[1][1]
        whole = [PeriodRef(year=years[0][1])] if is_one_of_the_year else []
        return [PeriodRef(year=year, part=parts[0][1]) for _, year in years] + whole
    if len(parts) != len(years):  # then each part takes the year that is nearest to it
        years = [min(years, key=lambda year: abs(year[0] - at)) for at, _ in parts]
    return [PeriodRef(year=y, part=part) for (_, y), (_, part) in zip(years, parts, strict=True)]
