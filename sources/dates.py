"""Dates, in the many layouts that publishers and spreadsheets use."""

import re
import warnings
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from newsd.core.clock import NEW_YORK, as_utc

# Earlier dates are placeholders for "unknown", most often the Unix epoch.
_PLAUSIBLE_YEARS = range(1980, 9000)
_MAX_DATE_CHARS = 80

# fmt: off
_ZONE_HOURS = {
    "UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "IST": 5.5, "HKT": 8, "SGT": 8, "JST": 9,
    "KST": 9, "AEST": 10, "AEDT": 11,
}
# fmt: on
_ZONES = {"ET": NEW_YORK} | {name: int(hours * 3600) for name, hours in _ZONE_HOURS.items()}
# dateutil reads "GMT+2" the POSIX way, as two hours behind. No publisher means that.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)\s?(?=[+-]\d)")
_RFC_822 = re.compile(r"[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d (?:GMT|[+-]\d{4})")
_TRAILING_COMMENT = re.compile(r"\s*\([^()]*\)$")


def parse_date(text: str | None) -> datetime | None:
    """The time in UTC, or None if the text does not name a whole date. No zone means UTC."""
    text = (text or "").strip()
    if not 0 < len(text) <= _MAX_DATE_CHARS:
        return None
    try:
        moment = _from_known_layout(text) or _from_any_layout(text)
        return as_utc(moment) if moment and moment.year in _PLAUSIBLE_YEARS else None
    except (ValueError, ArithmeticError):
        return None


def _from_known_layout(text: str) -> datetime | None:
    """Parse the layouts of nearly every feed directly, since dateutil's guessing is slow."""
    if _RFC_822.fullmatch(text):
        return parsedate_to_datetime(text)
    if re.fullmatch(r"\d{9,10}(\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"\d{13}", text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _from_any_layout(text: str) -> datetime | None:
    from dateutil import parser

    text = _TRAILING_COMMENT.sub("", _NAMED_OFFSET.sub(" ", text))
    day_first = bool(re.match(r"\d{1,2}\.\d{1,2}\.\d", text))
    # dateutil fills what is missing from a default; two defaults reveal when it had to.
    with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
        one, other = (
            parser.parse(text, default=default, tzinfos=_ZONES, dayfirst=day_first)
            for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 12, tzinfo=UTC))
        )
    return one if one.date() == other.date() else None
