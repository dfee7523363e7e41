"""Which of a story's reports answers a question, and how well. Pure."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cache, lru_cache

from newsd.core.item import Item
from newsd.core.reading import EventKind, Role, Stage
from newsd.core.story import Story
from newsd.ops.lookups import weight_of
from newsd.research.news.question import NewsQuestion, lexicon, subjects
from newsd.stories.account import is_fact
from newsd.stories.tone import Tone
from newsd.text.lexicon import split_list
from newsd.text.stemming import stem
from newsd.text.tokens import split_words
from newsd.watchlist.assets import known_asset
from newsd.watchlist.companies import known_company

# On the scale of a reading's weight.
_A_TIER, _OF_THE_KIND, _HINTED, _OF_THE_MARKET, _AT_ITS_OLDEST = 0.5, 0.5, 2.0, 0.8, 0.6
_OLD = timedelta(days=14)
# Taken on trust, as no few words mark them out.
_PLAIN_KINDS = ("results", "rating", "product", "insider", "activist")
_REWRITTEN_WITHIN = timedelta(days=2)
_MARKS = {"…": r"(?:\S+ ){0,5}", "@": "@ "}


def kinds_of(asked: NewsQuestion) -> list[EventKind]:
    return [k for name in asked.subjects for k in subjects()[subjects()[name].within or name].kinds]


def words_of(asked: NewsQuestion) -> list[str]:
    return [term for name in asked.subjects for term in subjects()[name].terms]


def names_of(ticker: str) -> Sequence[str]:
    if asset := known_asset(ticker):
        return (asset.name, *asset.sure_names, *asset.market_names)
    company = known_company(ticker)
    return (company.name,) if company else (ticker,)


def is_report(item: Item) -> bool:
    return is_fact(item) and not _is_aside(item)


def has_any(item: Item, phrases: Iterable[str]) -> bool:
    """Whether its headline has all the words of any one."""
    return any(set(stems(phrase)) <= set(stems(item.title)) for phrase in phrases)


def speaks_of_a_move(item: Item, way: Tone) -> bool:
    """Other than the price watch's own report of it."""
    title = f" {' '.join(stems(item.title))} "
    return not item.facts.move and bool(_pattern(lexicon()["moves"][way]).search(title))


def is_on_the_subject(item: Item, asked: NewsQuestion) -> bool:
    """Only on firm evidence, where a search finds all that has the words anywhere."""
    is_anothers = set(asked.tickers) & set(item.neighbours) and not item.tickers
    fits = (_is_on(item, name, bool(is_anothers) or _is_aside(item)) for name in asked.subjects)
    return not asked.subjects or (all if asked.needs_all else any)(fits)


def answering(story: Story, asked: NewsQuestion) -> Item | None:
    """The report to show in place of the story, if only that one has the subject or the date."""
    period = asked.period
    fitting = [item for item in story.items if is_on_the_subject(item, asked)] or [*story.items]
    fitting = [i for i in fitting if not period or period.has(i.published_at)] or fitting
    for phrases in (words_of(asked), [" ".join(asked.words)], asked.hints):
        fitting = [item for item in fitting if has_any(item, phrases)] or fitting
    began_earlier = period and story.first_at < period.since
    if any(item is story.lead for item in fitting) and not began_earlier:
        return None
    return max(fitting, key=lambda item: (is_report(item), _weight(item)))


def rewrites_last(stories: Sequence[Story], asked: NewsQuestion) -> list[Story]:
    """A report of the same kind as a better one, on the same company and days, adds little."""
    items = [answering(story, asked) or story.lead for story in stories]

    def place(at: int) -> tuple[bool, bool]:
        item, is_told = items[at], stories[at].told_at
        is_lesser = not is_report(item) or bool(asked.tickers and not item.tickers)
        is_rewrite = any(_are_alike(item, better) for better in items[:at])
        return (False, False) if is_told else (is_lesser, is_rewrite and not is_lesser)

    return [stories[at] for at in sorted(range(len(stories)), key=place)]


def rank(story: Story, asked: NewsQuestion, now: datetime) -> tuple[bool, bool, float]:
    """The best last. A company's own news comes before what only bears on it."""
    other = answering(story, asked)
    item, (tier, _, weight) = other or story.lead, weight_of(story)
    is_own = not asked.tickers or not set(asked.tickers).isdisjoint(item.tickers)
    is_hinted = bool(asked.tickers) and has_any(item, asked.hints)
    is_news = is_report(item) or is_hinted or (story.urgency.is_alert and not other)
    if asked.order == "newest" and not asked.is_of_the_market:
        return is_own, is_news, item.published_at.timestamp()
    score = _weight(item) + _A_TIER * tier / 4 if other else weight + _A_TIER * tier
    score += _OF_THE_KIND * _is_of(item, kinds_of(asked)) + _HINTED * is_hinted
    score += _OF_THE_MARKET * (asked.is_of_the_market and not (asked.names_whom or story.tickers))
    if (period := asked.period) and period.since < now < period.until:
        score -= _AT_ITS_OLDEST * min(1, (now - item.published_at) / min(now - period.since, _OLD))
    return is_own, is_news, score


def _is_on(item: Item, name: str, is_aside: bool) -> bool:
    subject, reading = subjects()[name], item.reading
    if subject.is_filed:
        return bool(item.facts.form or item.facts.announcement)
    if name == "rumours":  # by its words, "reportedly" would be any "report"
        return bool(reading and reading.stage is Stage.RUMOURED) or "rumo" in item.title.lower()
    if is_aside and not subject.is_of_the_market:
        return False
    own = {word for t in item.tickers[:1] for word in stems(f"{t} {names_of(t)[0]}")}
    titles = (stems(item.title), ["@" if word in own else word for word in stems(item.title)])
    has_words = any(_pattern(subject.words).search(f" {' '.join(each)} ") for each in titles)
    if subject.within:
        return has_words and bool(reading and reading.kind in subjects()[subject.within].kinds)
    is_sure = bool(reading and (reading.is_certain or reading.kind in _PLAIN_KINDS))
    return has_words or (is_sure and _is_of(item, subject.kinds))


@cache
def _pattern(listed: str) -> re.Pattern[str]:
    """For the stems of a headline, each between spaces."""
    phrases = (
        "".join(_MARKS.get(word) or f"{' '.join(stems(word))} " for word in phrase.split())
        for phrase in split_list(listed)
    )
    return re.compile(f" (?:{'|'.join(phrases) or '(?!)'})")


def _is_aside(item: Item) -> bool:
    """Whether its company only comments, or is mentioned."""
    reading = item.reading
    return bool(reading and reading.ticker and reading.role in (Role.MENTIONED, Role.SPEAKER))


def _are_alike(one: Item, other: Item) -> bool:
    kind, other_kind = (each.reading.kind if each.reading else None for each in (one, other))
    is_near = abs(one.published_at - other.published_at) < _REWRITTEN_WITHIN
    is_of_one = bool(one.tickers) and one.tickers == other.tickers
    return is_of_one and is_near and kind is other_kind is not EventKind.OTHER


def _is_of(item: Item, kinds: Sequence[EventKind]) -> bool:
    return bool(item.reading and item.reading.is_fact and item.reading.kind in kinds)


def _weight(item: Item) -> float:
    return item.reading.weight if item.reading else 0


@lru_cache(maxsize=2048)
def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, split_words(text)))
