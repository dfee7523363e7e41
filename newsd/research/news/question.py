"""A question about the news, as who, when and what."""

import re
from enum import StrEnum
from functools import cache
from typing import Any, Literal

from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind
from newsd.core.record import Record
from newsd.core.urgency import Urgency
from newsd.research.news.periods import Period
from newsd.stories.tone import Tone
from newsd.text.lexicon import load_lexicon, split_list


class Scope(StrEnum):
    HELD = "held"
    WATCHED = "watched"
    UNHELD = "unheld"
    MARKET = "market"
    LARGEST = "largest"
    SMALLEST = "smallest"
    OTHERS = "others"
    """Those that the last question was not about."""


class Want(StrEnum):
    STORIES = "stories"
    OVERVIEW = "overview"
    """The price, the best stories and the next report."""
    TALLY = "tally"
    """How many stories each company had, and how they read."""
    PRICE = "price"
    CHANGE = "change"
    MOVE = "move"
    """The change in price, and the news that may explain it."""
    CALENDAR = "calendar"
    ADVICE = "advice"
    # What newsd did.
    ALERTS = "alerts"
    REASON = "reason"
    REPEAT = "repeat"
    NOT_TOLD = "not_told"
    HEALTH = "health"
    RULES = "rules"
    HELP = "help"
    # What it should do.
    START_ALERTS = "start_alerts"
    STOP_ALERTS = "stop_alerts"
    RESUME_ALERTS = "resume_alerts"
    ONLY_ALERTS = "only_alerts"
    SETTINGS = "settings"
    REMIND = "remind"
    # After another question: the same with a change, more of its stories, or one of them in full.
    SAME = "same"
    MORE = "more"
    DETAIL = "detail"
    # Not for the news.
    PORTFOLIO = "portfolio"
    FILED = "filed"


WISHES = (Want.ONLY_ALERTS, Want.RESUME_ALERTS, Want.STOP_ALERTS, Want.START_ALERTS)
OF_PRICES = (Want.PRICE, Want.CHANGE, Want.MOVE)


class Subject(Record):
    said: str
    name: tuple[str, str]
    kinds: tuple[EventKind, ...] = ()
    words: str = ""
    within: str | None = None
    is_filed: bool = False
    """Only what came from a source of filings is on it."""
    mutes: SignalType | None = None
    asset: str | None = None
    is_of_the_market: bool = False

    @property
    def terms(self) -> list[str]:
        """Its words, as they are searched for."""
        return list({" ".join(re.findall("[^…@ ]+", x)): None for x in split_list(self.words)})


class NewsQuestion(Record):
    # Who.
    tickers: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    """The companies that share a name in the question."""
    besides: tuple[str, ...] = ()
    scope: Scope | None = None
    sectors: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    holdings: int = 1
    """How many of the largest, or the smallest."""
    # When.
    period: Period | None = None
    # What.
    want: Want = Want.STORIES
    subjects: tuple[str, ...] = ()
    needs_all: bool = False
    """Of its subjects, as in "China's export ban"."""
    not_subjects: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """A topic or a name that newsd does not know. They narrow only if a story has them."""
    hints: tuple[str, ...] = ()
    """Its other words that are no mere phrasing. A headline that has one comes first."""
    own_words: tuple[str, ...] = ()
    """Its subject as it was typed, to search for before saying that there is nothing."""
    lacks: tuple[str, ...] = ()
    """What it asks for that newsd does not hold."""
    tone: Tone | None = None
    """For a move, up or down."""
    min_urgency: Urgency = Urgency.FYI
    percent: float | None = None
    limit: int | None = None
    order: Literal["weight", "newest", "oldest"] = "weight"
    asks_count: bool = False
    with_market: bool = False
    asks_close: bool = False
    asks_extended_hours: bool = False
    asks_record: bool = False
    names_a_price: bool = False
    names_a_price_alert: bool = False
    makes_an_exception: bool = False
    is_plain_rule: bool = False
    is_unsure: bool = False
    # Of the stories in the last answer.
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    found_none: bool = False
    """Nothing on its subject was found when it was last asked."""

    def but(self, **changes: Any) -> "NewsQuestion":
        return self.model_copy(update=changes)

    @property
    def names_whom(self) -> bool:
        return bool(self.tickers or self.candidates or self.scope or self.sectors or self.groups)

    @property
    def is_of_the_market(self) -> bool:
        return any(subjects()[name].is_of_the_market for name in self.subjects)

    @property
    def stands_alone(self) -> bool:
        return self.names_whom or self.is_of_the_market


class Offer(Record):
    """A change to the rules, which waits for the user's yes."""

    action: Literal["rule", "topic", "snooze", "resume"]
    name: str
    """A ticker, or a topic."""
    keys: dict[str, Any]


@cache
def lexicon() -> dict[str, Any]:
    return load_lexicon("newsd.research.news", "wording.toml")


@cache
def subjects() -> dict[str, Subject]:
    return {name: Subject(**keys) for name, keys in lexicon()["subjects"].items()}
