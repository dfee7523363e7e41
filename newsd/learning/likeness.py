"""How alike two pieces of news are, for the purpose of a precedent."""

import re
from functools import lru_cache
from math import sqrt
from typing import NamedTuple, Self

from newsd.core.feedback import Case
from newsd.core.lanes import SignalType
from newsd.core.signal import Signal
from newsd.watchlist.companies import known_company

MARKET = "market"
"""Stands for the ticker of news that has none."""
ALIKE_WORDS = 0.3

# These say too little for a shared kind alone to make a precedent.
_VAGUE_KINDS = (SignalType.ROUTINE_NEWS, SignalType.OTHER)
_EMPTY_WORDS = (
    "the and for with from that this its has have are was will after over into out new more than "
    "amid says said inc corp stock stocks share shares billion million"
)
_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]{3,}|[\u3400-\u9fff]{2}")


class News(NamedTuple):
    """As much of a signal, or of a case, as is compared."""

    tickers: tuple[str, ...]
    kind: SignalType
    words: frozenset[str]
    impact: float

    @classmethod
    def of_signal(cls, signal: Signal) -> Self:
        tickers = signal.item.touches or (MARKET,)
        words = _words(signal.item.title, tickers)
        return cls(tickers, signal.signal_type, words, signal.impact_score)

    @classmethod
    def of_case(cls, case: Case) -> Self:
        words = _words(case.title, case.tickers)
        return cls(case.tickers, case.signal_type, words, case.impact_score)


def shared_wording(one: News, other: News) -> float:
    shared = len(one.words & other.words)
    return shared and shared / sqrt(len(one.words) * len(other.words))


def likeness(one: News, other: News) -> float:
    """From 0 to 1, between two pieces of news on one ticker."""
    is_worded_alike = shared_wording(one, other) >= ALIKE_WORDS
    if one.kind is not other.kind:
        return 0.5 * is_worded_alike
    return 1 if is_worded_alike or one.kind not in _VAGUE_KINDS else 0


@lru_cache(maxsize=4096)
def _words(title: str, tickers: tuple[str, ...]) -> frozenset[str]:
    """Without the company's own name, which every headline on it shares."""
    names = [*tickers, *(company.name for company in map(known_company, tickers) if company)]
    own = set(_WORD.findall(" ".join(names).lower()))
    words = set(_WORD.findall(title.lower())) - own - set(_EMPTY_WORDS.split())
    return frozenset(re.sub("(?<=...)(ing|ed|es|s|e)$", "", word)[:6] for word in words)
