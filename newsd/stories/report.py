"""One item as the story index holds it, and what a story's items have told so far."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import IntEnum
from functools import cached_property
from itertools import takewhile

from newsd.core.item import Item
from newsd.core.source_kinds import Origin, origin_of
from newsd.stories.lexicon import Role
from newsd.stories.reading import Claim, Reading, read
from newsd.stories.units import companies_named
from newsd.text.figures import TextFigure

_MAX_TITLE_CHARS = 400
_MAX_LEAD_CHARS = 300
_MAX_COMPANIES = 8
_NOT_WORDING = re.compile(r"[^\w$€£¥%.+-]+|[.-](?![\d$€£¥])")

_SUMMARIES_READ = 3


class Authority(IntEnum):
    PRESS = 0
    COMPANY = 1
    OFFICIAL = 2


def stands_alone(item: Item) -> bool:
    """Reminders, halts and social roll-ups share words with the news, but are not reports of it."""
    return item.facts.reminder or bool(item.facts.halt_code) or origin_of(item) is Origin.SOCIAL


class StoryItem:
    def __init__(self, item: Item, names: Mapping[str, str]) -> None:
        self.id = item.id
        self.published_at: datetime = item.published_at
        self.seen_at: datetime = item.first_seen_at
        self.tickers = frozenset(item.tickers)
        self.authority = _authority(item)
        self.summary = item.summary[:_MAX_LEAD_CHARS]
        self.companies = companies_named(
            tuple((ticker, names.get(ticker) or "") for ticker in item.tickers[:_MAX_COMPANIES])
        )
        title = item.title[:_MAX_TITLE_CHARS]
        if item.publisher:
            title = title.removesuffix(f" - {item.publisher}").removesuffix(f" | {item.publisher}")
        self.wording = _NOT_WORDING.sub("", title.casefold()) or title
        self.text = title
        self.title = read(title, self.companies)
        self.subjects = _subjects(self.title)
        # Filings and statements have titles by formula, so two alike may still be two.
        self.is_document = _is_filing(item) or (
            self.authority is Authority.OFFICIAL and not self.title.claims
        )
        self.is_roundup = "roundup" in self.title.markers and bool(self.tickers)

    @cached_property
    def lead(self) -> Reading:
        """The start of the summary. Few items come close enough to another to need it read."""
        return read(self.summary, self.companies)


def _is_filing(item: Item) -> bool:
    return origin_of(item) is Origin.FILING or bool(item.facts.form)


def _authority(item: Item) -> Authority:
    origin = origin_of(item)
    is_release = origin in (Origin.AGENCY, Origin.CALENDAR) or item.facts.market_wide
    if is_release or _is_filing(item):
        return Authority.OFFICIAL
    return Authority.COMPANY if origin is Origin.COMPANY else Authority.PRESS


def _subjects(title: Reading) -> frozenset[str]:
    """Whom the headline is about. A feed files news of other companies under a ticker too."""
    if title.companies:
        return frozenset(title.companies)
    for start, unit in enumerate(title.units):
        if unit.role in (Role.NAME, Role.WORD) or unit.kind == "place":
            rest = takewhile(lambda each: each.role is Role.NAME, title.units[start + 1 :])
            return frozenset({unit.key, *(each.key for each in rest)})
    return frozenset()


class Known:
    """All that a story's analysed items have said, oldest first."""

    def __init__(self, told: Sequence[StoryItem]) -> None:
        self.told = told
        self.titles = [report.title for report in told]
        leads = [report.lead for report in told[-_SUMMARIES_READ:] if report.summary]
        self.readings = self.titles + leads
        self.keys = {key for reading in self.readings for key in reading.weights}
        self.claims = {claim for reading in self.readings for claim in reading.claims}
        self.figures = [figure for reading in self.readings for figure in reading.figures]

    def details(self, kind: str) -> set[str]:
        return {key for title in self.titles for key in title.details.get(kind, ())}

    def implies(self, claim: Claim) -> bool:
        return any(told.way == claim.way and claim.bears_on(told) for told in self.claims)

    def has(self, figure: TextFigure) -> bool:
        return any(map(figure.agrees_with, self.figures))
