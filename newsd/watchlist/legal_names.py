"""From the names in filings and broker exports to the names that headlines use."""

import re
from collections.abc import Iterator
from itertools import takewhile

from newsd.core.text import one_line
from newsd.text.lexicon import word_set
from newsd.watchlist.tokens import MINOR_WORDS, name_key, name_parts
from newsd.watchlist.vocabulary import Meaning, vocabulary

LEGAL_FORMS = word_set(
    "inc incorporated corp corporation co cos ltd limited plc llc lp ag sa nv se ab asa spa"
)
_GROUP_WORDS = word_set("company companies group holding holdings hldg hldgs grp")
_FUND_WORDS = word_set("fund etf etn ishares spdr portfolio municipal currencyshares")
_FILLERS = MINOR_WORDS | word_set("& de first here national general one my our this you")
_MIN_SHORT_NAME_CHARS = 3
_CLIPPED = {"pharmaceuticals": "Pharma", "technologies": "Tech", "technology": "Tech"}
_BROKER_ABBREVIATIONS = {
    "finl": "Financial",
    "hldg": "Holding",
    "hldgs": "Holdings",
    "grp": "Group",
    "inds": "Industries",
    "intl": "International",
    "mfg": "Manufacturing",
    "natl": "National",
    "pptys": "Properties",
    "svcs": "Services",
    "sys": "Systems",
}
# Everything from here on describes the security, or is the SEC's note of the state.
_SECURITY = re.compile(
    r""" \s*[/\\]\s*\w{2,4}\s*[/\\]?$ (?<!A/S) (?<!SA/NV)
    | \s*\(.*
    | [\s,-]+ (?: com(?:mon)?\b(?<!\.com) | (?:class|cl|series|ser)[ ][a-c]\b | ord(?:inary)?\b
                | (?:un)?spon(?:sored|s)?\b | ad[rs]s?\b | american[ ]deposit[ao]ry | shs\b
                | (?:capital|cap)[ ](?:stock|stk)\b | registered[ ]sh | (?:usd|eur|gbp)[ ]?[\d.]
                | npv\b | new$ | s\.?a\.?b?\.?[ ]de[ ]c\.?v ) .*""",
    re.IGNORECASE | re.VERBOSE,
)
_CHINESE_FORMS = re.compile("(?<=..)(控股|集团|集團)?(股份)?(有限)?(公司)?(-S?W)?$")


def without_legal_form(name: str) -> str:
    """From "BANK OF AMERICA CORP /DE/" comes "BANK OF AMERICA"."""
    words = (_SECURITY.sub("", one_line(name)) or one_line(name)).split()
    while len(words) > 1 and _bare(words[-1]) in LEGAL_FORMS | {"&", "and", "the", "as", ""}:
        words.pop()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    initials = list(takewhile(lambda word: len(word) == 1 and word.isupper(), words[1:]))
    if len(initials) == 2 and name.isupper():  # the SEC files J.B. Hunt as HUNT J B
        words[:3] = [*initials, words[0]]
    words = [_BROKER_ABBREVIATIONS.get(word.lower(), word) for word in words]
    return " ".join(words).rstrip(",")


def registrant_key(name: str) -> str:
    """Equal for two names only if they differ in no more than case, marks and legal form."""
    return name_key(re.sub(r"(?i),| (& |and )?company$", "", without_legal_form(name)))


def display_name(name: str) -> str:
    """From "BANK OF AMERICA CORP /DE/" comes "Bank of America"."""
    core = without_legal_form(name)
    if not any(word.isupper() for word in core.split()) or not name.isupper():
        return core
    first, *rest = core.split()
    later = (word.lower() if word.lower() in MINOR_WORDS else _recase(word) for word in rest)
    return " ".join([_recase(first), *later])


def shorter_names(core: str) -> Iterator[tuple[str, Meaning, Meaning]]:
    """What headlines cut a name down to, with its class if coined and if made of plain words."""
    for short, coined, ordinary in _shortenings(core):
        parts = name_parts(short)
        is_too_short = short.isascii() and len(short) < _MIN_SHORT_NAME_CHARS
        is_generic = len(parts) == 1 and parts[0] in vocabulary().trades | vocabulary().personal
        is_filler = all(part in vocabulary().places or part in _FILLERS for part in parts)
        if short != core and not (is_too_short or is_generic or is_filler):
            yield short, coined, ordinary


def _shortenings(core: str) -> Iterator[tuple[str, Meaning, Meaning]]:
    if not core.isascii():
        yield _CHINESE_FORMS.sub("", core, count=1), Meaning.ONLY_COMPANY, Meaning.EITHER
    words = re.sub(r"(?i),|\.com\b", "", core).split()
    if not words or not _FUND_WORDS.isdisjoint(map(_bare, words)):
        return  # a fund's name starts with its sponsor's
    if clipped := _CLIPPED.get(words[-1].lower()):
        yield " ".join([*words[:-1], clipped]), Meaning.COMPANY, Meaning.EITHER
    # Dropping "Holdings" loses nothing, but dropping "Therapeutics" may leave a namesake.
    while len(words) > 1 and _bare(words[-1]) in _GROUP_WORDS | LEGAL_FORMS:
        words.pop()
    yield " ".join(words), Meaning.COMPANY, Meaning.COMPANY if words[1:] else Meaning.EITHER
    for length in reversed(range(1, len(words))):
        kept, dropped = words[:length], words[length:]
        if _bare(kept[-1]) in _FILLERS:
            continue
        if vocabulary().trades.issuperset(set(map(_bare, dropped)) - _FILLERS):
            yield " ".join(kept), Meaning.COMPANY, Meaning.EITHER if kept[1:] else Meaning.WORD
        elif length > 1:
            yield " ".join(kept), Meaning.EITHER, Meaning.WORD  # Cracker Barrel
        elif len(kept[0]) > 4 and _is_coined(kept[0]):
            yield kept[0], Meaning.WORD, Meaning.WORD  # Kratos, but it may be a surname


def _is_coined(word: str) -> bool:
    return word.lower() not in vocabulary().words


def _bare(word: str) -> str:
    return re.sub(r"[.,/]", "", word.lower())


def _recase(word: str) -> str:
    is_initials = not re.search("[AEIOUY]", word) or (len(word) <= 3 and _is_coined(word))
    if "&" in word or (is_initials and word.isupper()):
        return word
    return "-".join(part.capitalize() for part in word.split("-"))
