"""The stretch of time that a question about the news names."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from newsd.core.record import Record
from newsd.market.listings import US_BENCHMARK
from newsd.market.sessions import TradingDay, trading_days
from newsd.research.ask.periods import MONTH, day_in, take_dates
from newsd.research.ask.words import Words
from newsd.text.numerals import parse_numeral

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
# A question may name any year, but the exchange's calendar has only these.
_FIRST_SESSION, _LAST_SESSION = date(1972, 1, 1), date(2198, 1, 1)
_WEEKDAYS = [
    rf"{name.lower()}|{short}|(?:周|星期|礼拜)[{chinese}]"
    for name, short, chinese in zip(
        calendar.day_name,
        ("mon", "tue", "wed", "thur?", "fri", "(?<=on )sat", "(?<=on )sun"),
        [*"一二三四五六", "日天"],
        strict=True,
    )
]
_HOURS_IN = {
    "minute|min|分钟": 1 / 60,
    "hour|hr|h|小时": 1,
    "day|d|天|日": 24,
    "week|wk|周|星期": 24 * 7,
    "fortnight": 24 * 14,
    "month|月": 24 * 30,
    "year|年": 24 * 365,
}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 5, "几": 3, "半": 0.5}
_VAGUE = ("couple", "few", "several", "几")
_COUNTS |= {name: number for number, name in enumerate(_NUMBERS.split(), 1)}
_COUNT = (
    rf"(?:a )?(?P<count>\d{{1,3}}|(?:{'|'.join(_COUNTS)})(?![a-z])|[一二两三四五六七八九十]{{1,3}})"
    "(?: of)?"
)
_UNIT = f"(?P<unit>{'|'.join(_HOURS_IN)})s?"
_CALENDAR_UNITS = "week|month|quarter|year|周|星期|月|季度|年"
_BACK, _AHEAD = "last|past|previous|recent|最近|过去|近|这", "next|coming|upcoming|未来|接下来"
_SHIFTS = {
    "last|previous|上个?|去": -1,
    "this|current|the rest of (?:the|this)|本|这个?|今": 0,
    "next|coming|下个?|明": 1,
}
_SHIFT = f"(?P<shift>{'|'.join(_SHIFTS)})"
# In hours from today's midnight.
_PARTS_OF_DAYS = {
    "day before yesterday|前天": (-48, -24),
    "yesterday morning": (-24, -12),
    "yesterday afternoon": (-12, -6),
    "last night|overnight|yesterday evening|昨晚|昨夜|隔夜": (-8, 9.5),
    "while i (?:was asleep|slept|was sleeping)": (-8, 9.5),
    "yesterday|yday|yest|昨天|昨日": (-24, 0),
    "this morning|this am|今早|今天[早上]午?上?": (0, 12),
    "(?:at|over|during) lunch(?:time)?": (12, 14),
    "this afternoon|今天下午": (12, 24),
    "todays?|tdy|2day|all day|tonight|this evening|(?:of|for|on) the day|今天|今日|今晚": (0, 24),
    "tomorrow|tmrw|tmr|明天|明日": (24, 48),
}
_BY_THE_CLOCK = (
    r"(?:(?<=since )|(?<=until )|(?<=till ))(?:(\d\d?)(?::([0-5]\d))? ?([ap])m|noon|lunch)"
)
_SINCE = (
    r"since (?:(?:i|we|you) (?:\w+ ){1,4})?(?:the )?(?:(?:start|beginning) of )?(?=¤)|(?<=¤)以来"
)
_SINCE_A_BELL = (
    "(?:since|after(?= the open)) (?:the |yesterday |last )*(?:close|bell|(?P<open>open))"
)


class Period(Record):
    since: datetime
    until: datetime
    """Both are by the user's clock, and `until` is left out."""

    def has(self, moment: datetime) -> bool:
        return self.since <= moment < self.until

    @property
    def first_day(self) -> date:
        return self.since.date()

    @property
    def last_day(self) -> date:
        return (self.until - timedelta(microseconds=1)).date()


def days_since(start: datetime, now: datetime) -> Period:
    """Whole days, to the end of today."""
    first = start.astimezone(now.tzinfo).date()
    return Period(since=_midnight(first, now), until=_midnight(now.date() + _DAY, now))


def preceding(period: Period, days: int) -> Period:
    """That many days before it. The day before reaches back to the last on which stocks traded."""
    first = period.first_day - days * _DAY
    if days == 1:
        first = min(first, session_before(period.first_day).day)
    return Period(
        since=_midnight(first, period.since), until=_midnight(period.first_day, period.since)
    )


def session_before(day: date) -> TradingDay:
    """In New York."""
    return next(trading_days(US_BENCHMARK, min(max(day, _FIRST_SESSION), _LAST_SESSION) - _DAY, -1))


def take_period(words: Words, now: datetime, *, looks_ahead: bool = False) -> Period | None:
    """All the times named, as one. A bare "Friday" is past, unless `looks_ahead`."""
    spans = list(_take_spans(words, now, looks_ahead))
    if not spans:
        return None
    since, until = min(start for start, _ in spans), max(end for _, end in spans)
    if words.take(_SINCE):
        until = _midnight(now.date() + _DAY, now)
    elif looks_ahead and since > now and words.take("(?:until|till?) (?:the )?(?=¤)"):
        since, until = now, since
    elif looks_ahead and words.take("(?:by|before|until|through) (?:the end of )?(?=¤)"):
        since = min(since, now)
    return Period(since=since, until=until)


def between_sessions(day: Period | None, now: datetime, *, is_after: bool) -> Period:
    """From a close to the next open: before or after that day's session, or else the last time."""
    noon = day.since + _DAY / 2 if day else now
    last = _last_session(min(noon + _DAY / 2 if day and is_after else noon, now))
    opens = next(trading_days(US_BENCHMARK, last.day + _DAY)).opens
    return Period(since=last.closes.astimezone(now.tzinfo), until=opens.astimezone(now.tzinfo))


def _take_spans(
    words: Words, now: datetime, looks_ahead: bool
) -> Iterator[tuple[datetime, datetime]]:
    today = _midnight(now.date(), now)
    if not looks_ahead and (bell := words.take(_SINCE_A_BELL)):
        session = _last_session(now, may_be_open=bool(bell[0]["open"]))
        yield (session.opens if bell[0]["open"] else session.closes).astimezone(now.tzinfo), now
    for said, (first_hour, last_hour) in _PARTS_OF_DAYS.items():
        if words.take(said):
            yield today + timedelta(hours=first_hour), today + timedelta(hours=last_hour)
    for first, last in _take_days(words, now.date(), looks_ahead):
        yield _midnight(first, now), _midnight(last + _DAY, now)
    for match in words.take(f"{_COUNT} ?个?{_UNIT} ?(?:ago|前)"):
        length, unit = _length(match), timedelta(hours=_hours_in(match["unit"]))
        start = today - length if unit >= _DAY else now - length - unit
        if match["count"] in _VAGUE:
            yield start - length, now
        else:
            yield start, start + unit if unit >= _DAY else now
    for match in words.take(f"(?:{_AHEAD}) ?(?:{_COUNT} ?个?)?{_UNIT}"):
        yield now, now + _length(match)
    for said in (f"(?:{_BACK}) ?(?:{_COUNT} ?个?)?{_UNIT}", f"{_COUNT} ?个?(?!min){_UNIT}"):
        for match in words.take(said):
            is_ahead = looks_ahead and not re.match(_BACK, match[0])
            yield (now, now + _length(match)) if is_ahead else (now - _length(match), now)
    for match in words.take(_BY_THE_CLOCK):
        hour = int(match[1]) % 12 + 12 * (match[3] == "p") if match[1] else 12
        at = today + timedelta(hours=hour, minutes=int(match[2] or 0))
        if looks_ahead:
            yield now, at if at > now else at + _DAY
        else:
            yield at if at <= now else at - _DAY, now


def _last_session(moment: datetime, *, may_be_open: bool = False) -> TradingDay:
    """The last that had closed by then, or else opened."""
    day = session_before(moment.date() + 2 * _DAY)  # New York may be a day ahead of the user
    while (day.opens if may_be_open else day.closes) > moment and day.day > _FIRST_SESSION:
        day = session_before(day.day)
    return day


def _take_days(words: Words, today: date, looks_ahead: bool) -> Iterator[tuple[date, date]]:
    """The first and last day of each date, weekday, week, month or year of the calendar."""
    for each in take_dates(words):
        yield each.day.replace(day=1) if each.is_month else each.day, each.day
    yield from ((day, day) for day in _take_days_of_months(words, today, looks_ahead))
    monday = today - timedelta(days=today.weekday())
    for weekday, said in enumerate(_WEEKDAYS):
        for match in words.take(f"(?:{_SHIFT} ?)?(?:{said})s?"):
            day, shift = monday + timedelta(days=weekday), _shift(match)
            if match["shift"] and (shift > 0 or not match["shift"].isascii()):
                day += shift * _WEEK
            elif looks_ahead and shift == 0:
                day += _WEEK * (day < today)
            else:
                day -= _WEEK * (day > today or (day == today and shift < 0))
            yield day, day
    if words.take("before the weekend"):
        yield today if looks_ahead else monday, monday + 4 * _DAY
    for match in words.take("(last |上)?(?:this )?(?:weekend|周末)"):
        is_past = match[1] or (not looks_ahead and today.weekday() < calendar.SATURDAY)
        saturday = monday + 5 * _DAY - (_WEEK if is_past else timedelta())
        yield saturday, saturday + _DAY
    yield from _take_calendar_spans(words, today, looks_ahead)


def _take_calendar_spans(
    words: Words, today: date, looks_ahead: bool
) -> Iterator[tuple[date, date]]:
    if words.take("week before last|上上周"):
        yield _calendar_span("week", today, -2)
    # "The last week" is seven days, where "last week" is the calendar's.
    this = "(?:of|for|on|about) the |all |(?<=better )|(?<=worse )"
    for match in words.take(f"(?<!the )(?:{_SHIFT} ?|{this})(?P<unit>{_CALENDAR_UNITS})s?"):
        yield _calendar_span(match["unit"], today, _shift(match))
    for match in words.take("(?P<unit>week|month|year)(?: to date| so far| in review|ly)|ytd"):
        yield _calendar_span(match["unit"] or "year", today, 0)
    for match in words.take(
        rf"(?:(?<=in )|(?<=since )|(?<=during )|(?<=from ))({MONTH})|(\d\d?)月份?"
    ):
        if last := day_in({"y": str(today.year), "m": match[1] or match[2]}):
            ahead = last.month - today.month
            yield _calendar_span("month", today, ahead % 12 if looks_ahead else -(-ahead % 12))
    for match in words.take(r"(?:(?<=in )|(?<=since )|(?<=during )|(?<=of ))(20\d\d)(?!\d)"):
        yield _calendar_span("year", today, int(match[1]) - today.year)


def _take_days_of_months(words: Words, today: date, looks_ahead: bool) -> Iterator[date]:
    """With no year, "9 June" is the last one there was, or the next."""
    for said in (
        rf"(?P<m>{MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?(?![\d%])",
        rf"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<m>{MONTH})",
        r"(?P<m>\d\d?)月(?P<d>\d\d?)[日号]",
    ):
        for match in words.take(said):
            years = (today.year, today.year + (1 if looks_ahead else -1))
            days = filter(None, (day_in({**match.groupdict(), "y": str(year)}) for year in years))
            yield from [day for day in days if day == today or (day > today) == looks_ahead][:1]


def _calendar_span(unit: str, today: date, shift: int) -> tuple[date, date]:
    if unit in ("week", "周", "星期"):
        monday = today - timedelta(days=today.weekday()) + shift * _WEEK
        return monday, monday + _WEEK - _DAY
    months = {"month": 1, "月": 1, "quarter": 3, "季度": 3}.get(unit, 12)
    start = ((today.year * 12 + today.month - 1) // months + shift) * months
    first, following = (date(n // 12, n % 12 + 1, 1) for n in (start, start + months))
    return first, following - _DAY


def _shift(match: re.Match[str]) -> int:
    said = match["shift"] or "this"
    return next(shift for words, shift in _SHIFTS.items() if re.fullmatch(words, said))


def _length(match: re.Match[str]) -> timedelta:
    said = match["count"] or "a"
    count = _COUNTS.get(said) or (int(said) if said.isdecimal() else parse_numeral(said))
    return timedelta(hours=float(count) * _hours_in(match["unit"]))


def _hours_in(unit: str) -> float:
    return next(hours for units, hours in _HOURS_IN.items() if unit in units.split("|"))


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time.min, now.tzinfo)
