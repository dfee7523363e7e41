"""From an entry never seen before to an item, its story and its place in the inbox. Pure."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from newsd.agents.case import Case, read_watched
from newsd.agents.local.coverage import Coverage, CoverageTracker
from newsd.aggregation.hard_rules import official_rule_for
from newsd.config.rules import TopicSettings
from newsd.core.entry import Entry
from newsd.core.item import Item
from newsd.core.signal import Timing
from newsd.core.source_kinds import Origin, origin_of
from newsd.pipeline.move_signal import place_move
from newsd.reading.headline import ReadText
from newsd.reading.reader import names_a_company, read_item, read_market_item
from newsd.sources.central_banks import with_decision
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from newsd.stories.changes import Change
from newsd.stories.index import Placement, StoryIndex
from newsd.watchlist.relevance import IndirectMatch, RelevanceIndex
from newsd.watchlist.supply_chain import Relation
from newsd.watchlist.watchlist import Watchlist

# How far the gravest news jumps the queue. As rank counts from arrival, nothing starves.
HEAD_START_S = 1800
CLOCK_SKEW = timedelta(minutes=10)
ROUTINE = "routine news"
# The weight from which another company's news is worth an analysis. Without a bar, watching
# one giant would mean paying for every opinion piece about the others.
MIN_INDIRECT_WEIGHT = {Relation.SUPPLIER: 0.2, Relation.CUSTOMER: 0.38, Relation.COMPETITOR: 0.62}


@dataclass(frozen=True, slots=True)
class Arrival:
    """A new entry, with its id and how it reached us."""

    id: str
    entry: Entry
    source: str
    source_kind: str
    seen_at: datetime
    timing: Timing
    story_id: str | None = None
    """The story of an earlier item that this one completes, such as a filing's listing."""


def believable_time(claimed: datetime | None, now: datetime) -> datetime:
    """A missing or future date is replaced by the time the item was first seen."""
    return claimed if claimed and claimed <= now + CLOCK_SKEW else now


def tickers_of(entry: Entry, watchlist: Watchlist) -> tuple[str, ...]:
    named = (
        watchlist.match(entry.title, entry.summary, hints=entry.hints) if entry.match_text else []
    )
    return tuple(dict.fromkeys((*entry.tickers, *named)))


def passes_filter(entry: Entry, tickers: tuple[str, ...]) -> bool:
    return not entry.ignored and (bool(tickers) or entry.facts.market_wide)


def topics_of(entry: Entry, relevance: RelevanceIndex) -> list[TopicSettings]:
    headline = entry.title.removesuffix(f" - {entry.publisher}")
    is_news = not (entry.ignored or entry.facts.move)
    return relevance.topics.match(headline, entry.summary) if is_news else []


class _Passed(NamedTuple):
    """An arrival that passed the filter, and what was read in it."""

    arrival: Arrival
    item: Item
    readings: Sequence[ReadText]


class Triage:
    """Filters each arrival and assigns its story. It remembers what it has admitted."""

    def __init__(
        self,
        history: Iterable[StoredItem],
        relevance: RelevanceIndex,
        *,
        stories: bool,
        is_paid: bool = False,
    ) -> None:
        """`is_paid` if a model will score the items."""
        self._coverage = CoverageTracker()
        self._stories = StoryIndex(is_paid=is_paid) if stories else None
        for stored in history:
            item = stored.item
            readings = read_watched(item, relevance.watchlist)
            self._coverage.remember(item, readings[0])
            if self._stories and (stored.change or not stored.repeats):
                change = Change.model_validate(stored.change) if stored.change else None
                words = relevance.topics.words_in(item)
                self._stories.remember(item, readings, change, words, stored.repeats)

    def admit(self, arrival: Arrival, relevance: RelevanceIndex) -> tuple[StoredItem, Case | None]:
        """The item to store, and its case unless the filter dropped it."""
        return self.admit_all([arrival], relevance)[0]

    def admit_all(
        self, arrivals: Sequence[Arrival], relevance: RelevanceIndex
    ) -> list[tuple[StoredItem, Case | None]]:
        """As if one by one. Each step takes them all, so its tables stay in the CPU's cache."""
        items = [_item(each, tickers_of(each.entry, relevance.watchlist)) for each in arrivals]
        pairs = zip(arrivals, items, strict=True)
        screened = [_screen_with_topics(*pair, relevance) for pair in pairs]
        passed = [each for each in screened if isinstance(each, _Passed)]
        placements = [self._place(each, relevance) for each in passed]
        coverages = [self._coverage.observe(each.item, each.readings[0]) for each in passed]
        kept = (
            _kept(*parts, relevance) for parts in zip(passed, placements, coverages, strict=True)
        )
        return [next(kept) if isinstance(each, _Passed) else (each, None) for each in screened]

    def _place(self, passed: _Passed, relevance: RelevanceIndex) -> Placement:
        arrival, item, readings = passed
        if report := item.facts.move:
            placed = place_move(item, report)
            if self._stories:
                in_its_story = item.model_copy(update={"story_id": placed.story_id})
                self._stories.remember(in_its_story, readings, placed.change)
            return placed
        if self._stories and arrival.story_id and official_rule_for(item.facts):
            # Its listing has alerted already, and in any other story it would alert again.
            self._stories.remember(item, readings, None, relevance.topics.words_in(item))
        elif self._stories:
            return self._stories.place(item, readings, relevance.topics.words_in(item))
        return Placement(item.story_id, readings[0].reading)


def _screen_with_topics(
    arrival: Arrival, item: Item, relevance: RelevanceIndex
) -> _Passed | StoredItem:
    """As `_screen`, but an item on a topic always passes, marked with its topics."""
    if not (topics := topics_of(arrival.entry, relevance)):
        return _screen(arrival, item, relevance)
    tickers = tuple(dict.fromkeys(ticker for topic in topics for ticker in topic.tickers))
    marks = {"topics": tuple(topic.name for topic in topics), "topic_tickers": tickers}
    screened = _screen(arrival, item, relevance)
    readings = screened.readings if isinstance(screened, _Passed) else read_item(item, {})
    return _Passed(arrival, screened.item.model_copy(update=marks), readings)


def _screen(arrival: Arrival, item: Item, relevance: RelevanceIndex) -> _Passed | StoredItem:
    """The item with its readings, or as it is stored if the filter drops it."""
    entry, watchlist = arrival.entry, relevance.watchlist
    if passes_filter(entry, item.tickers):
        return _with_market_reach(_Passed(arrival, item, read_watched(item, watchlist)), relevance)
    if note := entry.ignored:
        return _dropped(arrival, item, note)
    indirect = _indirect_match(item, relevance) if entry.match_text else None
    market = _as_market_news(arrival, item, relevance, indirect)
    if market and market.readings[0].is_grave:
        return market
    if indirect:
        reached = item.model_copy(update={"neighbours": indirect.neighbours, "via": indirect.via})
        readings = read_watched(reached, watchlist)
        if indirect.tie is None or readings[0].reading.weight >= MIN_INDIRECT_WEIGHT[indirect.tie]:
            return _Passed(arrival, reached, readings)
        note = f"{ROUTINE} of a {indirect.tie} ({', '.join(indirect.via)})"
    return market or _dropped(arrival, item, note)


def _as_market_news(
    arrival: Arrival, item: Item, relevance: RelevanceIndex, indirect: IndirectMatch | None
) -> _Passed | None:
    read = read_market_item(item)
    if not (
        read and read.reading.shock and (match := relevance.through_market(read.reading.shock))
    ):
        return None
    of_its_industry = indirect.neighbours if indirect and not indirect.via else ()
    neighbours = tuple(dict.fromkeys((*of_its_industry, *match.neighbours)))
    return _Passed(arrival, item.model_copy(update={"neighbours": neighbours}), [read])


def _dropped(arrival: Arrival, item: Item, note: str | None) -> StoredItem:
    return StoredItem(item=item, timing=arrival.timing, state=ItemState.UNMATCHED, note=note)


def _with_market_reach(passed: _Passed, relevance: RelevanceIndex) -> _Passed:
    """Give a market shock that names a watched ticker the other tickers that it affects.

    If it affects none, drop the reading of the shock, and keep those of the companies named.
    """
    _, item, readings = passed
    if not (item.tickers and (shock := readings[0].reading.shock)):
        return passed
    if match := relevance.through_market(shock):
        others = tuple(ticker for ticker in match.neighbours if ticker not in item.tickers)
        return passed._replace(item=item.model_copy(update={"neighbours": others}))
    return passed._replace(readings=readings[1:]) if any(map(names_a_company, readings)) else passed


def _kept(
    passed: _Passed, placed: Placement, coverage: Coverage, relevance: RelevanceIndex
) -> tuple[StoredItem, Case]:
    item = passed.item.model_copy(update={"story_id": placed.story_id, "reading": placed.reading})
    case = Case.of(item, coverage, relevance, placed.change)
    # An official fact that must alert is never left to another item's score.
    repeats = None if official_rule_for(item.facts) else placed.repeats
    stored = StoredItem(
        item=item,
        timing=passed.arrival.timing,
        state=ItemState.FOLLOWING if repeats else ItemState.INBOX,
        rank=_rank(case, passed.arrival),
        local_impact=case.local_impact,
        coverage=coverage.model_dump(exclude_defaults=True),
        repeats=repeats,
        change=placed.change.model_dump(exclude_defaults=True) if placed.change else None,
    )
    return stored, case


def untriaged(arrival: Arrival, why: str, relevance: RelevanceIndex) -> StoredItem:
    """An entry on which `admit` crashed, kept as it came."""
    tickers = arrival.entry.tickers
    with suppress(Exception):
        tickers = tickers_of(arrival.entry, relevance.watchlist)
    item, rank = _item(arrival, tickers), arrival.seen_at.timestamp()
    return StoredItem(
        item=item, timing=arrival.timing, state=ItemState.SET_ASIDE, rank=rank, note=why
    )


def load_rules(relevance: RelevanceIndex, now: datetime) -> None:
    """Load the rules and weights now, by putting headlines through a throwaway triage."""
    titles = (
        "Example Corp files for bankruptcy",
        "Example Corp seeks bankruptcy protection",
        "Stocks fall 4%",
    )
    entries = (Entry(title=title, tickers=("EXAMPLE",)) for title in titles)
    samples = [Arrival(each.title, each, "", "rss", now, Timing.OLD) for each in entries]
    Triage((), relevance, stories=True).admit_all(samples, relevance)


def _indirect_match(item: Item, relevance: RelevanceIndex) -> IndirectMatch | None:
    is_official = origin_of(item) is Origin.AGENCY
    policy = relevance.through_policy(item.title, is_official=is_official)
    return policy or relevance.through_chain(item.title)


def _item(arrival: Arrival, tickers: tuple[str, ...]) -> Item:
    entry = arrival.entry
    return Item(
        id=arrival.id,
        title=with_decision(entry.title, entry.summary),
        summary=entry.summary,
        url=entry.url,
        source=arrival.source,
        source_kind=arrival.source_kind,
        publisher=entry.publisher,
        published_at=believable_time(entry.published_at, arrival.seen_at),
        first_seen_at=arrival.seen_at,
        tickers=tickers,
        story_id=arrival.story_id or f"story_{arrival.id}",
        facts=entry.facts,
    )


def _rank(case: Case, arrival: Arrival) -> float:
    # Old news will never be sent, so it waits behind anything that might be.
    importance = -1.0 if arrival.timing is Timing.OLD else case.local_impact
    if arrival.timing.may_alert and official_rule_for(case.item.facts):
        importance = 1.0
    return arrival.seen_at.timestamp() - importance * HEAD_START_S
