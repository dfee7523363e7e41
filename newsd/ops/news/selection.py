"""Which stories answer a question, and what to set aside when none fits all of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import Connection

from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.reading import EventKind
from newsd.core.source_kinds import Origin
from newsd.core.story import Story
from newsd.core.urgency import Urgency
from newsd.ops.earnings import next_reports
from newsd.ops.lookups import (
    MAX_WORDS,
    MOST_CONSIDERED,
    FoundStory,
    SearchRequest,
    StoriesRequest,
    described,
    fitting_stories,
    held_tickers,
)
from newsd.ops.news.relevance import (
    has_any,
    is_on_the_subject,
    is_report,
    kinds_of,
    names_of,
    rank,
    rewrites_last,
    words_of,
)
from newsd.ops.portfolio import valued_portfolio
from newsd.ops.watchlist import current_watchlist
from newsd.pipeline.context import AppContext
from newsd.portfolio.sectors import covers
from newsd.portfolio.valuation import Portfolio
from newsd.research.news.periods import Period
from newsd.research.news.question import NewsQuestion, Scope, Want, subjects
from newsd.store import item_lookup, snoozes, watchlist
from newsd.stories.account import is_fact
from newsd.watchlist.rules import Rules, current_rules

_MOST_WORDS_TRIED = 4
_MOST_COMPARED = 40
# What reads as results this soon before a company's next report is only a preview.
_BETWEEN_RESULTS = timedelta(days=45)
_LONGEST_TO_ALERT = timedelta(days=7)


class Selection(NamedTuple):
    stories: list[Story]
    is_whole: bool = True
    """False if more may fit than were looked at."""


@dataclass(frozen=True)
class Selector:
    connection: Connection
    context: AppContext
    language: Language

    @cached_property
    def watched(self) -> Sequence[str]:
        return current_watchlist(self.connection, self.context).tickers

    @cached_property
    def held(self) -> Sequence[str]:
        return held_tickers(self.connection, self.context)

    @cached_property
    def portfolio(self) -> Portfolio:
        return valued_portfolio(self.connection, self.context)

    @cached_property
    def snoozed(self) -> dict[str, datetime]:
        return snoozes.active(self.connection, self.context.now())

    @cached_property
    def rules(self) -> Rules:
        return current_rules(self.connection, self.context.rules)

    @property
    def reads_filings(self) -> bool:
        return any(each.kind.origin is Origin.FILING for each in self.context.sources)

    def described(self, story: Story) -> FoundStory:
        return described(self.connection, story, self.language)

    def resolved(self, asked: NewsQuestion) -> NewsQuestion:
        """With "my largest holding" and "the others" put in plain terms."""
        if asked.scope is Scope.OTHERS:
            return asked.but(scope=Scope.WATCHED)
        if asked.scope not in (Scope.LARGEST, Scope.SMALLEST):
            return asked
        values, held = self.portfolio.values, asked.but(scope=Scope.HELD)
        valued = [ticker for ticker in self.tickers_of(held) if ticker in values]
        valued.sort(key=values.__getitem__, reverse=asked.scope is Scope.LARGEST)
        chosen = tuple(valued[: asked.holdings])
        return asked.but(tickers=chosen, scope=None, sectors=(), groups=()) if chosen else held

    def tickers_of(self, asked: NewsQuestion) -> list[str]:
        """Those that it names, or else those of its scope, sectors and groups."""
        pool = self.held if asked.scope is Scope.HELD else self.watched
        if asked.scope is Scope.UNHELD:
            pool = [each for each in pool if each not in self.held]
        if asked.sectors or asked.groups:
            members = watchlist.groups(self.connection)
            grouped = {ticker for name in asked.groups for ticker in members.get(name, ())}
            pool = [t for t in pool if t in grouped or any(covers(s, t) for s in asked.sectors)]
        return [each for each in asked.tickers or pool if each not in asked.besides]

    def select(self, asked: NewsQuestion) -> Selection:
        """The stories that fit every part of the question, the best first."""
        period = asked.period
        shared = {
            "since": period and period.since,
            "until": period and period.until,
            "min_urgency": asked.min_urgency,
            "tone": asked.tone,
        }
        first, *others = self._groups(asked, shared)
        found = {story.id: story for story in first}
        for group in others:
            found = {story.id: story for story in group if story.id in found}
        if asked.not_subjects:
            unwanted = self.select(asked.but(subjects=asked.not_subjects, not_subjects=())).stories
            asked = asked.but(skip=(*asked.skip, *(story.id for story in unwanted)))
        kept = [story for story in found.values() if _is_wanted(story, asked)]
        if period and asked.want is Want.ALERTS and asked.min_urgency.is_alert:
            kept = self._told_within(period, asked, kept)
        kept.sort(key=lambda story: story.first_at, reverse=True)
        now = self.context.now()
        kept.sort(key=lambda story: rank(story, asked, now), reverse=True)
        if asked.order != "newest" and not asked.hints:
            kept[:_MOST_COMPARED] = rewrites_last(kept[:_MOST_COMPARED], asked)
        return Selection(kept, len(first) < MOST_CONSIDERED)

    def results(self, asked: NewsQuestion) -> list[Story]:
        """Each company's last report of its own results, the latest first."""
        period = asked.period
        longer = period and Period(since=period.since, until=period.until + _BETWEEN_RESULTS)
        found = self.select(asked.but(subjects=("results",), words=(), tone=None, period=longer))
        due = {each.ticker: each.day for each in next_reports(self.connection, self.context)}
        latest, wanted = {}, self.tickers_of(asked)
        for story in sorted(found.stories, key=lambda s: (s.urgency.is_alert, s.first_at)):
            ticker = story.lead.reading.ticker if story.lead.reading else None
            is_results = story.kind is EventKind.RESULTS and story.urgency is not Urgency.FYI
            is_early = due.get(ticker or "", date.max) - story.first_at.date() < _BETWEEN_RESULTS
            if ticker in wanted and is_results and is_report(story.lead) and not is_early:
                latest[ticker] = story
        timely = (s for s in latest.values() if not period or period.has(s.first_at))
        return sorted(timely, key=lambda story: story.first_at, reverse=True)

    def dropped(self, asked: NewsQuestion) -> list[Item]:
        """Headlines that were read but not kept as the user's news, the latest first."""
        names = [name for t in asked.tickers if t not in self.watched for name in names_of(t)]
        topic = [" ".join(asked.words)] if asked.words else []
        general = topic or (words_of(asked) if asked.is_of_the_market else [])
        phrases = names if asked.tickers else general
        found = {
            each.item.id: each.item
            for phrase in phrases[:_MOST_WORDS_TRIED]
            for each in item_lookup.unmatched(self.connection, phrase.split(), MOST_CONSIDERED)
            if has_any(each.item, [phrase]) and (asked.words or is_on_the_subject(each.item, asked))
        }
        timely = (i for i in found.values() if not asked.period or asked.period.has(i.published_at))
        return sorted(timely, key=lambda item: item.published_at, reverse=True)

    def with_figures(self, story: Story) -> list[Item]:
        """Its other reports of fact, those with the most figures first."""
        cited = self.described(story).source.item_id
        others = (i for i in story.items if i.id != cited and is_fact(i) and not i.facts.move)
        return sorted(others, key=lambda item: -len(item.reading.figures) if item.reading else 0)

    def _told_within(self, period: Period, asked: NewsQuestion, found: list[Story]) -> list[Story]:
        """An alert belongs to the time when it was sent, which may be after its story began."""
        before = Period(since=period.since - _LONGEST_TO_ALERT, until=period.since)
        earlier = self.select(asked.but(want=Want.STORIES, period=before)).stories
        late = (story for story in earlier if story.told_at and period.has(story.told_at))
        timely = (s for s in found if not s.told_at or s.told_at < period.until)
        return list({story.id: story for story in (*timely, *late)}.values())

    def _groups(self, asked: NewsQuestion, shared: dict[str, Any]) -> list[list[Story]]:
        """A story must be in each group."""
        watched = [each for each in self.tickers_of(asked) if each in self.watched]
        is_narrowed = asked.names_whom and asked.scope is not Scope.MARKET
        # What is not watched has no stories of its own, but may be named in those of others.
        names = [name for t in asked.tickers if t not in self.watched for name in names_of(t)]
        names += asked.sectors if not watched else ()
        whom: dict[str, Any] = {"tickers": watched} if is_narrowed and watched else {}
        is_macro = asked.scope is Scope.MARKET and not (asked.subjects or asked.words)
        whom = {"only_market": True} if is_macro else whom
        groups, narrowed = [], shared if names else shared | whom
        if names or (is_narrowed and not watched):
            own = self._stories(shared | whom) if watched else []
            groups.append([*own, *self._search(names, shared)])
        if asked.subjects:
            kinds = kinds_of(asked)
            is_any_kind = any(subjects()[name].is_filed for name in asked.subjects)
            by_kind = self._stories(narrowed | {"kinds": kinds}) if kinds or is_any_kind else []
            groups.append([*by_kind, *self._search(words_of(asked), narrowed)])
        if asked.words:
            groups.append(self._search(self._phrases(asked.words), narrowed))
        return groups or [self._stories(narrowed)]

    def _phrases(self, words: Sequence[str]) -> list[str]:
        """The name of one of the user's topics stands for its terms."""
        topic = self.rules.topic(" ".join(words))
        return list(topic.terms) if topic else [" ".join(words)]

    def _stories(self, fields: dict[str, Any]) -> list[Story]:
        request = StoriesRequest.model_construct(**fields)
        return fitting_stories(self.connection, self.context, request)

    def _search(self, words: Sequence[str], fields: dict[str, Any]) -> list[Story]:
        request = SearchRequest.model_construct(words=tuple(words[:MAX_WORDS]), **fields)
        return fitting_stories(self.connection, self.context, request)


def wider(asked: NewsQuestion) -> Iterator[NewsQuestion]:
    """The question with less and less asked of a story. Its company and its period stay."""
    if asked.words[1:]:
        yield from (asked.but(words=(word,)) for word in asked.words[:_MOST_WORDS_TRIED])
    for field, nothing in (("words", ()), ("min_urgency", Urgency.FYI), ("tone", None)):
        if getattr(asked, field) != nothing:
            yield (asked := asked.but(**{field: nothing}))
    if asked.names_whom and asked.is_of_the_market:
        yield asked.but(tickers=(), sectors=(), groups=(), scope=None)
    if asked.needs_all:
        yield asked.but(needs_all=False)
    if asked.own_words and any(not subjects()[name].is_filed for name in asked.subjects):
        yield asked.but(subjects=(), words=asked.own_words)
    if within := tuple(filter(None, (subjects()[name].within for name in asked.subjects))):
        yield asked.but(subjects=within[:1])
    if asked.subjects and asked.tickers:
        yield asked.but(subjects=())


def _is_wanted(story: Story, asked: NewsQuestion) -> bool:
    is_left_out = story.tickers and set(story.tickers) <= set(asked.besides)
    items = story.items
    if asked.subjects and asked.period and story.first_at < asked.period.since:
        items = tuple(item for item in items if asked.period.has(item.published_at))
    is_beside_it = not any(is_on_the_subject(item, asked) for item in items)
    return not (is_left_out or is_beside_it or story.id in asked.skip)
