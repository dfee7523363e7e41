"""A headline cut into words, marks and figures, with spelling made uniform."""

import re
import unicodedata

from newsd.stories.figures import FIGURE

# Chinese comes out one character a token, as in the watchlist.
_TOKEN = re.compile(
    rf"[A-Za-z][A-Za-z0-9]*(?:&[A-Za-z]+)?|(?i:[1-4]q\b|\d\d?月|{FIGURE}|\d+[a-z]+)"
    r"|[\u3040-\u9fff]|[,;:?|]|(?<= )-(?= )|\.(?= )|[^\W\d_]+"
)
_PLAIN = str.maketrans(
    dict.fromkeys("‘’ʼ`", "'")
    | dict.fromkeys("‐‑−", "-")
    | dict.fromkeys("–—―", " - ")
    | dict.fromkeys("®™©")
    | dict.fromkeys("、。", ",")
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_INITIALS = re.compile(r"\b([A-Za-z])\.([A-Za-z])\b\.?")
_CONTRACTION = re.compile(r"\b(?:won|can)'t|n't", re.IGNORECASE)
_POSSESSIVE = re.compile(r"'s\b", re.IGNORECASE)
_SHORT_FORM = re.compile(r"\b(Inc|Corp|Co|Ltd|Adj|Jos|St|Jr|vs|No)\.", re.IGNORECASE)
_TIME_SERVED = re.compile(r"\bafter (?:nearly |over )?\d+[ -](?:year|decade)s?\b", re.IGNORECASE)
_WIRE_PREFIX = re.compile(r"^(?:UPDATE|WRAPUP|RPT|REFILE) ?\d*\s?[-:]")

MARKS = frozenset(",;:?|-.")


def split_words(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN)))
    if "'" in text:
        text = _POSSESSIVE.sub("", _CONTRACTION.sub(" not", text))
    if "." in text:
        text = _SHORT_FORM.sub(r"\1", _INITIALS.sub(r"\1\2", text))
    return _TOKEN.findall(_TIME_SERVED.sub("after", _WIRE_PREFIX.sub("", text)))
