"""Dates, in the many layouts that publishers and spreadsheets use."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import partial

from newsd.core.clock import NEW_YORK, as_utc
from newsd.core.entry import Entry
from newsd.sources.translated_dates import in_iso_order

# Earlier dates are placeholders for "unknown", most often the Unix epoch.
_PLAUSIBLE_YEARS = range(1980, 9000)
MAX_DATE_CHARS = 80
_DAY = timedelta(days=1)

# fmt: off
_ZONE_HOURS = {
    "UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "HKT": 8, "SGT": 8, "JST": 9,
    "KST": 9, "AEST": 10, "AEDT": 11, "MEZ": 1, "MESZ": 2, "WEST": 1, "MSK": 3, "BRT": -3, "WIB": 7,
}
# fmt: on
_ZONES = {"ET": NEW_YORK} | {name: int(hours * 3600) for name, hours in _ZONE_HOURS.items()}
# dateutil reads "GMT+2" the POSIX way, as two hours behind. No publisher means that.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)\s?(?=[+-]\d)")
_RFC_822 = re.compile(r"[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})")
# The United States, Canada and the Philippines. UTC stands for a source that names no zone.
_MONTH_FIRST_ZONE = re.compile(
    r"(?:Etc/)?UTC|US/.+|Canada/.+|[ECMP]ST\d[ECMP]DT|[EMH]ST|Asia/Manila|Pacific/Honolulu"
    r"|America/(?:Adak|Anchorage|Boise|Chicago|Denver|Detroit|Indiana.+|Juneau|Kentucky/.+"
    r"|Los_Angeles|Louisville|Menominee|Metlakatla|New_York|Nome|North_Dakota/.+|Phoenix|Sitka"
    r"|Yakutat|Atikokan|Blanc-Sablon|Cambridge_Bay|Creston|Dawson|Dawson_Creek|Edmonton"
    r"|Fort_Nelson|Glace_Bay|Goose_Bay|Halifax|Inuvik|Iqaluit|Moncton|Montreal|Rankin_Inlet|Regina"
    r"|Resolute|St_Johns|Swift_Current|Toronto|Vancouver|Whitehorse|Winnipeg|Yellowknife)"
)
_BUDDHIST_YEAR = re.compile(r"(?<![\d.,:])(?:25[4-9]|๒๕[๔-๙])\d(?!\d)|(?<=\.\d\d\.)25[4-9]\d\b")
_CLOCK_OR_OFFSET = re.compile(r"\d\d?:\d\d(?::\d\d)?|\s[+-]\d{4}")
_LONG_AGO = re.compile(r"(?i)(?:days|week|month|year)s? ago|last (?:week|month|year)")
_TRAILING_COMMENT = re.compile(r"\s*\([^()]*\)$")


def parse_date(text: str | None, zone: tzinfo = UTC, language: str = "") -> datetime | None:
    """The time in UTC, or None if the text does not name a whole date.

    `zone` is for a date that names none. `language` is the feed's own tag, such as `hr-HR`.
    """
    text = (text or "").strip()
    if not 0 < len(text) <= MAX_DATE_CHARS:
        return None
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - 543), text)
    language = "hr" if str(zone) == "Europe/Zagreb" else language.lower()
    translated = partial(_from_another_language, language=language)
    for read in (_from_known_layout, _from_any_layout, translated):
        with suppress(ValueError, ArithmeticError):
            if moment := read(text, zone):
                moment = as_utc(moment.replace(tzinfo=moment.tzinfo or zone))
                return moment if moment.year in _PLAUSIBLE_YEARS else None
    return None


def may_be_old(entry: Entry, now: datetime, *, is_first_read: bool) -> bool:
    """For an entry that is dated when first seen: whether its own date gives cause to doubt that.

    One whose date cannot be read is new only if its feed lacked it before, and the numbers in the
    date allow today. A guessed layout that gives the future was likely misread.
    """
    text = entry.written_date
    numbers = {int(each) for each in re.findall(r"\d+", _CLOCK_OR_OFFSET.sub(" ", text))} - {0}
    if entry.published_at:
        if entry.published_at <= now + _DAY or _is_standard(text):
            return False
    elif (numbers and is_first_read) or _LONG_AGO.search(text):
        return True
    has_year = any(_PLAUSIBLE_YEARS.start <= year <= now.year + 1 for year in numbers)
    return has_year and not any(
        {at.year, at.day} <= numbers for at in (now - _DAY, now, now + _DAY)
    )


def _is_standard(text: str) -> bool:
    with suppress(ValueError, ArithmeticError):
        return bool(_from_known_layout(text, UTC))
    return False


def _from_known_layout(text: str, _: tzinfo) -> datetime | None:
    """Parse the layouts of nearly every feed directly, since dateutil's guessing is slow."""
    if _RFC_822.fullmatch(text):
        return as_utc(parsedate_to_datetime(text))
    if re.fullmatch(r"\d{9,10}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"\d{13}", text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    return datetime.fromisoformat(text)


def _from_any_layout(text: str, zone: tzinfo) -> datetime | None:
    from dateutil import parser

    text = _TRAILING_COMMENT.sub("", _NAMED_OFFSET.sub(" ", text))
    between = r"\." if _MONTH_FIRST_ZONE.fullmatch(str(zone)) else "[./-]"
    day_first = bool(re.match(rf"(?:\w+,? )?\d\d?{between} ?\d\d?{between} ?\d", text))
    defaults = (datetime(2000, 1, 1, tzinfo=zone), datetime(2004, 7, 12, tzinfo=zone))
    # The source's own zone says what its abbreviations mean: CST is China's as well as Chicago's.
    zones = _ZONES | {
        each.tzname() or "": timezone(each.utcoffset() or timedelta()) for each in defaults
    }
    # dateutil fills what is missing from a default; two defaults reveal when it had to.
    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        one, other = (
            parser.parse(text, default=default, tzinfos=zones, dayfirst=day_first)
            for default in defaults
        )
    return one if one.date() == other.date() else None


def _from_another_language(text: str, zone: tzinfo, *, language: str) -> datetime | None:
    translated = in_iso_order(text, language=language)
    return _from_any_layout(translated, zone) if translated else None
