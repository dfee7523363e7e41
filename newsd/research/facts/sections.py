"""Cutting a filing's paragraphs into passages, each under its Item heading."""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from newsd.core.text import shorten
from newsd.text.sentences import split_sentences

MAX_PASSAGE_CHARS = 1500
FRONT_MATTER = "Front matter"

_MIN_PASSAGE_CHARS = 250
_MIN_SENTENCE_WORDS = 4
_ITEM = re.compile(r"(?:part [iv]+\W+)?item\s*(\d{1,2}[a-k]?)\b(?![.,]\d)\W*(.{0,160})", re.I)
_PAGE_NUMBER = re.compile(r"\s\d{1,3}$")
_MONTHS = list(calendar.month_name)
_DATE = re.compile(rf"({'|'.join(_MONTHS[1:])}) (\d\d?) ?, (\d{{4}})")
_SIGNED_WITHIN = timedelta(days=500)


def passages_by_section(paragraphs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each heading and passage. A short paragraph is joined to the next."""
    section, pending = FRONT_MATTER, ""
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], ""], strict=False):
        heading = _heading(paragraph, following)
        # Some filers repeat the bare item number at the top of every page.
        if heading and not (len(paragraph) < len("Item 10A.") and _is_same_item(heading, section)):
            if pending:
                yield section, pending
            section, pending = heading, ""
        elif _is_prose(paragraph):
            for sentence in split_sentences(paragraph):
                if pending and len(pending) + len(sentence) > MAX_PASSAGE_CHARS:
                    yield section, pending
                    pending = ""
                pending = f"{pending} {shorten(sentence, MAX_PASSAGE_CHARS)}".lstrip()
            if len(pending) >= _MIN_PASSAGE_CHARS and len(paragraph) >= _MIN_PASSAGE_CHARS:
                yield section, pending
                pending = ""
    if pending:
        yield section, pending


def signed_on(paragraphs: Sequence[str], period_end: date) -> date | None:
    """The day under the signatures, which is the day of filing or just before it."""
    starts = [n for n, text in enumerate(paragraphs) if re.fullmatch(r"(?i)signatures?", text)]
    signatures = " ".join(paragraphs[starts[-1] :][:40] if starts else [])
    days = []
    for month, day, year in _DATE.findall(signatures):
        with suppress(ValueError):
            days.append(date(int(year), _MONTHS.index(month), int(day)))
    return next((day for day in days if period_end < day < period_end + _SIGNED_WITHIN), None)


def _heading(paragraph: str, following: str) -> str | None:
    """The Item heading, if the paragraph is one. Contents lines, with a page number, are not."""
    found = _ITEM.fullmatch(paragraph)
    if not found or found[2][:1].islower() or _PAGE_NUMBER.search(found[2]):
        return None
    title = found[2] or (following if len(following) < 100 and not _is_prose(following) else "")
    return f"Item {found[1].upper()}. {title.title() if title.isupper() else title}".rstrip(". ")


def _is_same_item(one: str, other: str) -> bool:
    return one.partition(".")[0] == other.partition(".")[0]


def _is_prose(paragraph: str) -> bool:
    """Whether it is running text, and not a footer, a bare heading or a row of figures."""
    ends_a_sentence = paragraph.rstrip('”")').endswith((".", ";", ":", "!", "?", "。"))
    is_long = len(paragraph) >= _MIN_PASSAGE_CHARS
    return is_long or (ends_a_sentence and len(paragraph.split()) >= _MIN_SENTENCE_WORDS)
