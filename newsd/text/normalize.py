"""One spelling for the characters that writers vary, so that rules need only know that one."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

CHINESE_RANGE = "\u3040-\u9fff"
"""For a character class. It takes in Japanese kana, which are also written without spaces."""

_CHINESE = re.compile(f"[{CHINESE_RANGE}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PUNCTUATION = str.maketrans(
    dict.fromkeys("‘’ʼ´`", "'")
    | dict.fromkeys("“”„«»「」", '"')
    | dict.fromkeys("‐‑−–", "-")
    | dict.fromkeys("—―", " - ")
    | dict.fromkeys("®™©·・\xad\u200b")
    | {"【": "(", "】": ")"}
)
_WILL_NOT = re.compile(r"\b(w)on't\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(can)(?:'t|not)\b|n't\b", re.IGNORECASE)


def normalize(text: str) -> str:
    """Fold wide letters, accents, typographic marks and traditional Chinese. Case is kept."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text.translate(_PUNCTUATION))
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))
    # OpenCC leaves Taiwan's spelling of "plan" as 计画.
    return _CHINESE.sub(lambda run: _to_simplified()(run[0]).replace("计画", "计划"), text)


def expand_negations(text: str) -> str:
    """Write "not" as a word of its own: "won't" becomes "will not"."""
    if "'" not in text and "cannot" not in text.lower():
        return text
    return _NEGATION.sub(r"\1 not", _WILL_NOT.sub(r"\1ill not", text))


def is_chinese(token: str) -> bool:
    """Whether the token starts with a Chinese character."""
    return "\u3040" <= token[:1] <= "\u9fff"


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


@cache
def _to_simplified() -> Callable[[str], str]:
    from opencc import OpenCC  # 7 MB, so only once there is Chinese to read

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
