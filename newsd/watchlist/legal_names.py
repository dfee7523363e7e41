"""From the names in filings and broker exports to the names that headlines use."""

import re

from newsd.core.text import one_line
from newsd.watchlist.tokens import MINOR_WORDS, name_key, word_set
from newsd.watchlist.vocabulary import vocabulary

LEGAL_FORMS = word_set(
    "inc incorporated corp corporation co cos ltd limited plc llc lp ag sa nv se ab asa spa"
)
_GROUP_WORDS = word_set("company companies group holding holdings hldg hldgs grp")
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
                | npv\b | new$ ) .*""",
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


def shorter_names(core: str) -> list[str]:
    """What is left as each generic ending goes: "Axsome Therapeutics" gives "Axsome"."""
    known = vocabulary()
    words = core.replace(",", "").split()
    shorter = []
    while len(words) > 1 and (_bare(words[-1]) in known.trades or is_group_word(words[-1])):
        words.pop()
        if words[-1].lower() in ("&", "and", "of"):
            continue
        shorter.append(" ".join(words))
    # A coined first word is enough by itself: "Kratos" for Kratos Defense & Security.
    if len(words) > 1 and words[0].isalpha() and len(words[0]) > 4 and _is_coined(words[0]):
        shorter.append(words[0])
    if not core.isascii():
        shorter.append(_CHINESE_FORMS.sub("", core, count=1))
    unusable = known.places | known.personal | known.trades
    return [name for name in shorter if name != core and name.lower() not in unusable]


def is_group_word(word: str) -> bool:
    return _bare(word) in _GROUP_WORDS


def _is_coined(word: str) -> bool:
    return word.lower() not in vocabulary().words


def _bare(word: str) -> str:
    return re.sub(r"[.,/]", "", word.lower())


def _recase(word: str) -> str:
    is_initials = not re.search("[AEIOUY]", word) or (len(word) <= 3 and _is_coined(word))
    if "&" in word or (is_initials and word.isupper()):
        return word
    return "-".join(part.capitalize() for part in word.split("-"))
