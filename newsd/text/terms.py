"""Finds a person's own words and phrases in a text. They are text, never patterns."""

import re
from collections.abc import Callable, Iterable

from newsd.text.inflection import plural
from newsd.text.lexicon import word_set
from newsd.text.normalize import CHINESE_RANGE, normalize

# Thai, Lao, Burmese and Khmer put no space between words, and Korean joins its particles on.
_UNSPACED = f"{CHINESE_RANGE}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"
# Indian scripts write vowels as marks, which `\w` leaves out.
_IN_A_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])"
_IS_IN_A_WORD = re.compile(_IN_A_WORD)
_PIECE = re.compile(rf"\d+|(?:(?!\d){_IN_A_WORD})+|[^\s-]")
_DOT_OF_AN_INITIAL = re.compile(r"(?<=\b[a-z])\.(?=[a-z]\b|\W|$)")
_LAST_WORD = re.compile(r"[A-Za-z0-9]+$")
# Each of these means something else without its final s.
_NO_SINGULAR = word_set(
    """news arms goods futures customs securities windows means series species earnings savings
    options odds aids lens times shares stocks minutes bias"""
)


def fold(text: str) -> str:
    """The text as `term_pattern` reads it: with no case or accents, and "U.S." as "us"."""
    return _without_case(normalize(text))


def _without_case(text: str) -> str:
    folded = text.casefold()
    return _DOT_OF_AN_INITIAL.sub("", folded) if "." in folded else folded


def term_pattern(terms: Iterable[str], is_common: Callable[[str], bool]) -> re.Pattern[str]:
    """Matches any term in folded text as whole words, singular or plural, hyphenated or not.

    `is_common` tells an ordinary word from a name, whose last s is no plural.
    """
    forms = {_without_case(form) for term in terms for form in _forms(normalize(term), is_common)}
    found = filter(None, map(_expression, sorted(forms, key=len, reverse=True)))
    return re.compile("|".join(found) or "(?!)")


def _forms(term: str, is_common: Callable[[str], bool]) -> set[str]:
    if not (last := _LAST_WORD.search(term)):
        return {term}
    word, lower = last[0], last[0].lower()
    forms = {lower, f"{lower}s"}
    if len(word) > 2:  # "uses" is not the plural of "US"
        forms |= {plural(lower), f"{lower}es" if lower.endswith("o") else lower}
    if word.endswith("s") and lower not in _NO_SINGULAR and not word.endswith(("ss", "us", "is")):
        shorter = (lower[:-1], lower[:-2], f"{lower[:-3]}y")
        singulars = [each for each in shorter if len(each) > 1 and plural(each) == lower]
        common = [each for each in singulars if is_common(each)]
        if word.istitle() and word.isalpha():
            forms.update(common[:1] if len(word) > len("Mars") else ())
        else:
            forms.update(common[:1] or ([lower[:-1]] if word[1:2] else ()))
    return {term[: last.start()] + form for form in forms}


def _expression(term: str) -> str:
    """A hyphen may come anywhere in a word, and a space only where the term has a break."""
    pieces = ["-?".join(map(re.escape, piece)) for piece in _PIECE.findall(term)]
    if not pieces:
        return ""
    before = f"(?<!{_IN_A_WORD})" if _IS_IN_A_WORD.match(term[0]) else ""
    after = f"(?!{_IN_A_WORD})" if _IS_IN_A_WORD.match(term[-1]) else ""
    return before + r"(?:\s+|-)?".join(pieces) + after
