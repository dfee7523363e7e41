"""Dates that a server wrote in its own language, put into a layout that dateutil reads."""

import re
import tomllib
import unicodedata
from datetime import date
from functools import cache
from importlib import resources

_CLOCK = re.compile(r"(?<![\d+.:-])(\d\d?) ?[:.h時时点시] ?(\d\d?)(?:[:.分분] ?(\d\d?))?")
_AFTERNOON = re.compile(
    r"(?<![a-z])p\.? ?m\b|μ\.μ|下午|晚上|午後|오후|अपराह्न|หลังเที่ยง|مساء|\bم\b", re.IGNORECASE
)
_MORNING = re.compile(
    r"(?<![a-z])a\.? ?m\b|π\.μ|上午|凌晨|午前|오전|पूर्वाह्न|ก่อนเที่ยง|صباح|\bص\b", re.IGNORECASE
)
_ZONE = re.compile(r"(?<!\w)[+-]\d\d:?\d\d\b|(?<=\d)[+-]\d\d:?\d\d\b|\b[A-Z]{3,4}\b(?:[+-][\d:]+)?")

_YEAR, _DAY = r"(?P<year>\d{4})(?!\d)", r"(?<!\d)(?P<day>\d\d?)(?!\d)"
# The vowel signs of Indian scripts and Thai are not letters to `re`.
_NAME = r"(?P<month>(?:(?!\d)[^\W_]|(?!\d)[\u0900-\u0e7f]){2,})"
_NUMBER = r"(?P<month>\d\d?)"
_GAP = r"[ .,/'’׳-]+(?:(?:del?|d|of)[ '’])?"
# A weekday is never looked for, since "mar." is Tuesday as well as March. Place tells them apart.
_LAYOUTS = [
    re.compile(layout, re.IGNORECASE)
    for layout in (
        rf"{_YEAR} ?[年년./-] ?{_NUMBER} ?[月월./-] ?{_DAY}",
        rf"{_DAY}(?:er|o)?{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_DAY}{_GAP}(?:thg |tháng |th)?{_NUMBER}[月월]?{_GAP}(?:năm )?{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_DAY} {_NAME}\.? (?P<year>\d\d)(?= \d\d?:)",
    )
]
# Thai puts the era before the year. Arabic puts it after, with the letter that also means PM.
_ERA = r"[พค]\.ศ\.|(?<=(?<![+\d])\d{4}) ?م\b"
# Thai also puts dots inside a month's abbreviation.
_ERA_OR_THAI_DOT = re.compile(rf"{_ERA}|(?<=[\u0e01-\u0e4e])\.(?=[\u0e01-\u0e4e])")
# In Polish or Czech, each of these names is that of the month after.
_CROATIAN_MONTHS = {"lip": 6, "srp": 7, "lis": 10}
_CROATIAN_WEEKDAYS = ("pon", "uto", "sri", "cet", "pet", "sub", "ned")


def in_iso_order(text: str, *, language: str = "") -> str | None:
    """The date as `2026-02-05 18:20:00 +0100`, or None if it has no day, month and year."""
    text = _ERA_OR_THAI_DOT.sub("", unicodedata.normalize("NFKC", text))
    for layout in _LAYOUTS:
        if (found := layout.search(text)) and (month := _month(found["month"])):
            year, day = int(found["year"]) + 2000 * (len(found["year"]) == 2), int(found["day"])
            earlier = _CROATIAN_MONTHS.get(_plain(found["month"])[:3])
            if earlier and _is_croatian(found, language, year, earlier, day):
                month = earlier
            rest = f"{text[: found.start()]} {text[found.end() :]}"
            return f"{year}-{month:02}-{day:02} {_time(rest)}"
    return None


def _is_croatian(found: re.Match[str], language: str, year: int, month: int, day: int) -> bool:
    """By its feed's language, the dot after its year, or a Croatian weekday that fits."""
    if language.startswith(("hr", "pl", "cs")):
        return language.startswith("hr")
    if found.string.startswith(".", found.end()):
        return True
    weekday = (date(year, month, 1).weekday() + day - 1) % 7
    return _plain(found.string).startswith(_CROATIAN_WEEKDAYS[weekday])


def _time(text: str) -> str:
    if not (clock := _CLOCK.search(text)):
        return ""
    hour, minute, second = (int(part or 0) for part in clock.groups())
    if _AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif _MORNING.search(text):
        hour %= 12
    zone = _ZONE.search(text, clock.end())
    return f"{hour:02}:{minute:02}:{second:02} {zone[0] if zone else ''}"


def _month(word: str) -> int | None:
    if word.isdecimal():
        return int(word)
    months, plain = _months(), _plain(word).removeprefix("ב")  # Hebrew joins "in" to the name
    beginnings = (plain[:length] for length in range(len(plain), 1, -1))
    return next((months[each] for each in beginnings if each in months), None)


@cache
def _months() -> dict[str, int]:
    table = (resources.files("newsd.sources") / "months.toml").read_text(encoding="utf-8")
    return {
        _plain(form): number
        for names in tomllib.loads(table).values()
        for number, forms in enumerate(names.split(), start=1)
        for form in forms.split("/")
    }


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
