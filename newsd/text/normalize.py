"""One spelling for the characters that writers vary, so that rules need only know that one."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

CHINESE_RANGE = "\u3040-\u9fff"
"""For a character class. It takes in Japanese kana, which are also written without spaces."""

_CHINESE = re.compile(f"[{CHINESE_RANGE}]+")
# GB 2312, the simplified character set, has these too, though OpenCC may convert them.
_IN_BOTH_SCRIPTS = frozenset("乾吒夥後徵拚捱摺於榘菸薹袷醣麴麽沈覆藉")
_ACCENTS = re.compile("[\u0300-\u036f]")
_RESPELT = str.maketrans(
    dict.fromkeys("‘’ʼ´`", "'")
    | dict.fromkeys("“”„«»「」", '"')
    | dict.fromkeys("‐‑−–", "-")
    | dict.fromkeys("—―", " - ")
    | dict.fromkeys("®™©·・\xad\u200b\u200c\u200d\u2060\ufeff")
    | {"【": "(", "】": ")"}
    # Unicode does not take these letters apart.
    | dict(zip("øØłŁđĐı", "oOlLdDi", strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"}
)
_WILL_NOT = re.compile(r"\b(w)on't\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(can)(?:'t|not)\b|n't\b", re.IGNORECASE)


def normalize(text: str) -> str:
    """Fold wide letters, accents, typographic marks and traditional Chinese. Case is kept."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text.translate(_RESPELT))
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", decomposed))
    return _CHINESE.sub(lambda run: _simplified(run[0]), text)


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


def _simplified(chinese: str) -> str:
    """Convert only what may be traditional, so that the built-in lists never load OpenCC."""
    is_in_simplified_set = len(chinese.encode("gb2312", "ignore")) == 2 * len(chinese)
    if is_in_simplified_set and _IN_BOTH_SCRIPTS.isdisjoint(chinese):
        return chinese
    return _converter()(chinese).replace("计画", "计划")  # OpenCC keeps Taiwan's word for "plan"


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC  # it takes 7 MB

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
