"""Reading a question that prose answers: its search terms, and its days."""

import calendar
from datetime import date, timedelta

from newsd.core.item import Record
from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.dates import MONTH, day_in, take_dates
from newsd.research.ask.period_refs import take_periods
from newsd.research.ask.words import Words, translate_terms
from newsd.text.normalize import is_chinese

_WEEKDAYS = [
    rf"{name.lower()}|(?:周|星期|礼拜)[{chinese}]"
    for name, chinese in zip(calendar.day_name, [*"一二三四五六", "日天"], strict=True)
]
_DAYS_BACK = {
    "today|this (?:morning|afternoon|evening)|tonight|今天|今日|今早": (0, 0),
    "day before yesterday|前天": (2, 2),
    "last night|overnight|昨晚": (1, 0),
    "yesterday|昨天|昨日": (1, 1),
    "past week|过去一周|最近一周": (7, 0),
    "(?:this|last|past) month|本月|这个月|上个?月": (62, 0),
}


class SearchTopic(Record):
    is_news: bool = False
    only_alerts: bool = False
    terms: tuple[str, ...] = ()
    days: tuple[date, date] | None = None
    year: int | None = None


def read_topic(question: str, directory: Directory, today: date, *, is_news: bool) -> SearchTopic:
    words, companies = Words(question), Mentions()
    directory.take_certain(words, companies)
    days = _take_days(words, today) if is_news else None
    years = [when.year for when in take_periods(words) if when.year]
    if is_news:
        words.took("signals")
    words.took("stop_words")
    directory.take_likely(words, companies)
    terms = [product.lower() for product in companies.products]
    for word in (match[0] for match in words.remaining()):
        if not is_chinese(word):
            terms.append(word)
        elif is_news:
            terms += [word] if len(word) > 1 else []
        else:
            english, unknown = translate_terms(word)
            terms += english + [part for part in unknown.split() if len(part) > 1]
    return SearchTopic(
        is_news=is_news,
        only_alerts=words.says("alerts"),
        terms=tuple(terms),
        days=days,
        year=max(years, default=None),
    )


def names_a_day(question: str, today: date) -> bool:
    words = Words(question)
    return not take_dates(words) and _take_days(words, today) is not None


def _take_days(words: Words, today: date) -> tuple[date, date] | None:
    if named := take_dates(words):
        days = [each.day for each in named]
        return min(days).replace(day=1) if named[0].is_month else min(days), max(days)
    if day := _take_day_of_month(words, today):
        return day, day
    monday = today - timedelta(days=today.weekday())
    for weekday, said in enumerate(_WEEKDAYS):
        for match in words.take(f"(last |上个?)?(?:{said})"):
            day = today - timedelta(days=(today.weekday() - weekday) % 7)
            if match[1] and (day == today or (not match[1].isascii() and day >= monday)):
                day -= timedelta(days=7)
            return day, day
    if words.take("this week|本周|这周"):
        return monday, today
    if words.take("last week|上周"):
        return monday - timedelta(days=7), monday - timedelta(days=1)
    for match in words.take(r"(?:last|past) (\d{1,3}) days|(?:最近|过去)(\d{1,3})天"):
        return today - timedelta(days=int(match[1] or match[2])), today
    for said, (first, last) in _DAYS_BACK.items():
        if words.take(said):
            return today - timedelta(days=first), today - timedelta(days=last)
    return None


def _take_day_of_month(words: Words, today: date) -> date | None:
    """With no year, "9 June" is the last one there was."""
    for said in (
        rf"(?P<m>{MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?(?!\d)",
        rf"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)? (?:of )?(?P<m>{MONTH})",
        r"(?P<m>\d\d?)月(?P<d>\d\d?)[日号]",
    ):
        for match in words.take(said):
            days = (day_in({**match.groupdict(), "y": str(today.year - n)}) for n in (0, 1))
            return next((day for day in days if day and day <= today), None)
    return None
