"""How alike two pieces of news are, for the purpose of a precedent."""

from functools import cache, lru_cache
from math import sqrt
from typing import NamedTuple

from newsd.core.feedback import VoteRecord
from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind
from newsd.core.signal import Signal
from newsd.reading.companies import company_of
from newsd.reading.headline import read_text
from newsd.reading.patterns import FIRM, NAME, SELF
from newsd.reading.rules import rare_events
from newsd.reading.vocabulary import read_tables
from newsd.text.lexicon import word_set
from newsd.text.stemming import keywords
from newsd.watchlist.companies import known_company

MARKET = "market"
"""Stands for the ticker of news that has none."""
ALIKE_WORDS = 0.3

# These say too little for a shared kind alone to make a precedent.
_VAGUE_KINDS = (SignalType.ROUTINE_NEWS, SignalType.OTHER)
_STOP_WORDS = word_set(
    "the and for with from that this its has have are was will after over into out new more than "
    "amid says said inc corp stock stocks share shares billion million"
)


class News(NamedTuple):
    """As much of a signal, or of a case, as is compared."""

    tickers: tuple[str, ...]
    kind: SignalType
    impact: float
    words: frozenset[str]
    events: tuple[str, ...]
    """The rare events that rules find, the weightiest first, and then the reading's kind."""
    traits: frozenset[str]
    """All that a topic might hang on: words, classes of synonyms, and events."""

    @classmethod
    def of_signal(cls, signal: Signal) -> "News":
        tickers = signal.item.touches or (MARKET,)
        return _read(signal.item.title, tickers, signal.signal_type, signal.impact_score)

    @classmethod
    def of_vote(cls, case: VoteRecord) -> "News":
        return _read(case.title, case.tickers, case.signal_type, case.impact_score)


def shared_wording(one: News, other: News) -> float:
    shared = len(one.words & other.words)
    return shared and shared / sqrt(len(one.words) * len(other.words))


def similarity(one: News, other: News) -> float:
    """From 0 to 1, between two pieces of news on one ticker."""
    is_close = shared_wording(one, other) >= ALIKE_WORDS or set(one.events) & set(other.events)
    if one.kind is not other.kind:
        return 0.5 if is_close else 0
    return 1 if is_close or one.kind not in _VAGUE_KINDS else 0


def describe_alike(signal: Signal) -> str:
    """The news of the same kind that `similarity` finds like this signal, in words."""
    whose = ", ".join(signal.item.touches) or "the market"
    if signal.signal_type in _VAGUE_KINDS:
        return f"news of {whose} with much the same wording or event"
    return f"{signal.signal_type.replace('_', ' ')} news of {whose}"


@lru_cache(maxsize=4096)
def _read(title: str, tickers: tuple[str, ...], kind: SignalType, impact: float) -> News:
    read = read_text(title, None if tickers == (MARKET,) else company_of(tickers[0]), 0)
    rare = [event.name for event in rare_events(read.parsed.passage)]
    events = (*rare, *([] if read.reading.kind is EventKind.OTHER else [read.reading.kind]))
    words = _words(title, tickers)
    classes = filter(str.isupper, read.parsed.passage.names - _classes_of_no_topic())
    traits = words.union(classes, (f"event:{event}" for event in events))
    return News(tickers, kind, impact, words, events, traits)


@cache
def _classes_of_no_topic() -> frozenset[str]:
    """They say how large or how certain, and turn up in news of every sort."""
    return frozenset(
        {*read_tables("classes_manner.toml"), SELF, FIRM, NAME, "LITTLE_KNOWN", "SHARES"}
    )


def _words(title: str, tickers: tuple[str, ...]) -> frozenset[str]:
    """Without the company's own name, which every headline on it shares."""
    names = [*tickers, *(company.name for company in map(known_company, tickers) if company)]
    return frozenset(keywords(title, _STOP_WORDS) - keywords(" ".join(names)))
