"""One item's news about one company, as stories compare it."""

import re
from enum import IntEnum
from functools import cached_property

from newsd.core.item import Item
from newsd.core.memory import shared_set
from newsd.core.reading import Role, Stage
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import ALERT_FROM
from newsd.reading.details import POSTS
from newsd.reading.headline import ReadText
from newsd.reading.parse import parse
from newsd.reading.titles import headline_of
from newsd.stories.terms import Terms

_MAX_TITLE_CHARS, _MAX_SUMMARY_CHARS = 400, 300
_MUST_BE_TOLD, _MAY_UNDO = 0.75, 0.2
_NOT_WORDING = re.compile(r"[^\w$€£¥%.+-]+|[.-](?![\d$€£¥])")


class Authority(IntEnum):
    PRESS = 0
    COMPANY = 1
    OFFICIAL = 2


def stands_alone(item: Item) -> bool:
    """Reminders, halts and social roll-ups share words with the news, but are not reports of it."""
    return item.facts.reminder or bool(item.facts.halt_code) or origin_of(item) is Origin.SOCIAL


def _wording_of(item: Item) -> str:
    """The same for every copy of a headline, whatever its case, punctuation and wire tags."""
    title = headline_of(item)[:_MAX_TITLE_CHARS]
    return _NOT_WORDING.sub("", title.casefold()) or title


class Report:
    """What stories need of an item and its reading. It is small, as it is kept for months."""

    def __init__(
        self, item: Item, read: ReadText, topic_words: frozenset[str] = frozenset()
    ) -> None:
        self.id, self.at, self.reading = item.id, item.published_at, read.reading.compacted()
        self.lead_id = item.id
        """The item whose signal its repeats may share: itself, unless it restates another."""
        self.tickers = shared_set(item.named)
        self.is_filing = origin_of(item) is Origin.FILING or bool(item.facts.form)
        self.is_mainland_filing = item.facts.announcement
        self.authority = Authority.OFFICIAL if self.is_filing else _authority(item)
        self.wording, self.summary = _wording_of(item), item.summary[:_MAX_SUMMARY_CHARS]
        self.title = headline_of(item)[:_MAX_TITLE_CHARS]
        if self.reading.is_fact:
            self.terms = Terms(read.parsed, self.title)
        self.worth, self.stage_chances = read.worth, read.chances.stage
        self.is_grave, self.rule = read.is_grave, read.rule
        is_stated = self.authority is Authority.OFFICIAL
        self.must_be_told = (
            is_stated or read.is_grave or read.chances.level["must"] >= _MUST_BE_TOLD
        )
        """False for a lesser event, which may alert but need not."""
        self.is_corroborated = self.is_in_busy_feed = False
        """`RecentNews.weigh` sets these."""
        self.is_own = self.reading.role is Role.SUBJECT
        self.posts = shared_set(POSTS.intersection(self.reading.details))
        self.names = shared_set(frozenset(self.reading.details) - POSTS)
        self.topics, self.topic_words = item.topics, shared_set(topic_words)
        """The topics' own terms. Every report on them has these, so comparisons ignore them."""
        self.is_only_on_a_topic = item.is_only_on_a_topic and not read.reading.shock
        self._company = read.parsed.company

    def reweigh(self, weight: float, context: str) -> None:
        self.reading = self.reading.model_copy(update={"weight": weight, "context": context})

    @property
    def may_undo(self) -> bool:
        """It is no news by itself, but may deny or call off something that was."""
        is_slight = self.is_own and self.reading.weight < ALERT_FROM
        return is_slight and self.stage_chances[Stage.UNDONE] >= _MAY_UNDO

    @cached_property
    def terms(self) -> Terms:
        """Made only on demand for commentary, which is seldom compared with anything."""
        return Terms(parse(self.title, self._company, self.at.year), self.title)

    @cached_property
    def summary_terms(self) -> Terms:
        """The start of the summary. Few items come close enough to another to need it read."""
        return Terms(parse(self.summary, self._company, self.at.year), self.summary)


def _authority(item: Item) -> Authority:
    origin = origin_of(item)
    if origin in (Origin.AGENCY, Origin.CALENDAR) or item.facts.market_wide:
        return Authority.OFFICIAL
    return Authority.COMPANY if origin is Origin.COMPANY else Authority.PRESS
