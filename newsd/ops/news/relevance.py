"""Which of a story's reports answers a question, and how well. Pure."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from newsd.core.item import Item
from newsd.core.reading import EventKind, Role
from newsd.core.story import Story
from newsd.ops.lookups import weight_of
from newsd.research.news.question import NewsQuestion, subjects
from newsd.stories.account import is_fact
from newsd.text.lexicon import split_list
from newsd.text.stemming import stem
from newsd.text.tokens import split_words

# On the scale of a reading's weight.
_A_TIER, _OF_THE_KIND, _HINTED, _OF_THE_MARKET, _AT_ITS_OLDEST = 0.5, 0.5, 2.0, 0.8, 0.6
_OLD = timedelta(days=14)


def kinds_of(asked: NewsQuestion) -> list[EventKind]:
    return [kind for name in asked.subjects for kind in subjects()[name].kinds]


def words_of(asked: NewsQuestion) -> list[str]:
    return [word for name in asked.subjects for word in split_list(subjects()[name].words)]


def is_of_the_market(asked: NewsQuestion) -> bool:
    return any(subjects()[name].is_of_the_market for name in asked.subjects)


def is_report(item: Item) -> bool:
    """Of a fact, and not one in which a company only comments or is mentioned."""
    reading = item.reading
    is_aside = reading and reading.ticker and reading.role in (Role.MENTIONED, Role.SPEAKER)
    return is_fact(item) and not is_aside


def has_any(item: Item, phrases: Iterable[str]) -> bool:
    """Whether its headline has all the words of any one."""
    return any(_stems(phrase) <= _stems(item.title) for phrase in phrases)


def is_on_the_subject(story: Story, asked: NewsQuestion) -> bool:
    """By what was reported, where the search also finds the words of newsd's own analysis."""
    kinds, words = kinds_of(asked), list(map(_stems, words_of(asked)))
    texts = (_stems(f"{item.title} {item.summary}") for item in story.items)
    is_of_the_kind = story.kind in kinds or any(_is_of(item, kinds) for item in story.items)
    return is_of_the_kind or any(phrase <= text for text in texts for phrase in words)


def answering(story: Story, asked: NewsQuestion) -> Item | None:
    """The report to show in place of the story, if only that one has the subject or the date."""
    period, kinds, words, fitting = asked.period, kinds_of(asked), words_of(asked), [*story.items]
    if period:
        fitting = [i for i in fitting if period.has(i.published_at)] or fitting
    fitting = [i for i in fitting if _is_of(i, kinds) or has_any(i, words)] or fitting
    for phrases in ([" ".join(asked.words)] if asked.words else [], asked.hints):
        fitting = [item for item in fitting if has_any(item, phrases)] or fitting
    began_earlier = period and story.first_at < period.since
    if any(item is story.lead for item in fitting) and not began_earlier:
        return None
    return max(fitting, key=lambda item: (is_report(item), _is_of(item, kinds), _weight(item)))


def rank(story: Story, asked: NewsQuestion, now: datetime) -> tuple[bool, bool, float]:
    """The best last. A company's own news comes before what only bears on it."""
    other = answering(story, asked)
    item, (tier, _, weight) = other or story.lead, weight_of(story)
    is_own = not asked.tickers or not set(asked.tickers).isdisjoint(item.tickers)
    is_hinted = has_any(item, asked.hints)
    is_news = is_report(item) or is_hinted or (story.urgency.is_alert and not other)
    if asked.order == "newest" and not is_of_the_market(asked):
        return is_own, is_news, item.published_at.timestamp()
    score = _weight(item) + _A_TIER * tier / 4 if other else weight + _A_TIER * tier
    score += _OF_THE_KIND * _is_of(item, kinds_of(asked)) + _HINTED * is_hinted
    score += _OF_THE_MARKET * (is_of_the_market(asked) and not (asked.names_whom or story.tickers))
    if (period := asked.period) and period.since < now < period.until:
        score -= _AT_ITS_OLDEST * min(1, (now - item.published_at) / min(now - period.since, _OLD))
    return is_own, is_news, score


def _is_of(item: Item, kinds: list[EventKind]) -> bool:
    return bool(item.reading and item.reading.is_fact and item.reading.kind in kinds)


def _weight(item: Item) -> float:
    return item.reading.weight if item.reading else 0


@lru_cache(maxsize=2048)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, split_words(text)))
