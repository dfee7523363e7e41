"""A headline's terms, without the parts that say nothing of which story it is."""

import re

from newsd.text.figures import TextFigure
from newsd.text.normalize import normalize
from newsd.text.numerals import SMALL_WORDS, any_of
from newsd.text.tokens import split_terms

_TIME_SERVED = re.compile(
    rf"\bafter (?:nearly |over )?(?:\d+|{any_of(SMALL_WORDS)})[ -](?:year|decade)s?\b",
    re.IGNORECASE,
)
_WIRE_PREFIX = re.compile(r"^(?:UPDATE|WRAPUP|RPT|REFILE) ?\d*\s?[-:]")


def story_terms(text: str) -> list[str | TextFigure]:
    """Words, marks and figures. "One" stays a word, as it is seldom a count."""
    terms = split_terms(_TIME_SERVED.sub("after", _WIRE_PREFIX.sub("", normalize(text))))
    kept = (term for term in terms if term != "&")
    return [t.text if isinstance(t, TextFigure) and t.text.lower() == "one" else t for t in kept]


def story_words(text: str) -> tuple[str, ...]:
    return tuple(map(lookup_key, story_terms(text)))


def spelling(term: str | TextFigure) -> str:
    return term if isinstance(term, str) else term.text


def lookup_key(term: str | TextFigure) -> str:
    """In lower case, with a small count in digits so that "phase three" is "phase 3"."""
    if isinstance(term, str):
        return term.lower()
    return f"{term.value:g}" if term.is_bare_word else term.text.lower()
