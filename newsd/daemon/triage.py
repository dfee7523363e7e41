"""From an entry never seen before to an item, and its place in the inbox. No input or output."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from newsd.agents.case import Case
from newsd.agents.local.coverage import CoverageTracker
from newsd.aggregation.hard_rules import hard_rule_for
from newsd.core.entry import Entry
from newsd.core.item import Item
from newsd.core.signal import Timing
from newsd.store.items import StoredItem
from newsd.store.tables.news import ItemState
from newsd.watchlist.watchlist import Watchlist

# How long a wait the gravest news is worth. As rank counts from arrival, nothing starves.
HEAD_START_S = 1800
CLOCK_SKEW = timedelta(minutes=10)


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrival:
    id: str
    entry: Entry
    source: str
    source_kind: str
    seen_at: datetime
    timing: Timing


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


class Triage:
    def __init__(self, history: Iterable[StoredItem] = ()) -> None:
        self._coverage = CoverageTracker()
        for stored in history:
            self._coverage.observe(stored.item)

    def admit(self, arrival: Arrival, watchlist: Watchlist) -> tuple[StoredItem, Case | None]:
        """The item to store, and its case unless the filter dropped it."""
        entry = arrival.entry
        item = _item(arrival, tickers_of(entry, watchlist))
        if not passes_filter(entry, item.tickers):
            state = ItemState.UNMATCHED
            return StoredItem(
                item=item, timing=arrival.timing, state=state, note=entry.ignored
            ), None
        case = Case(item, self._coverage.observe(item), watchlist)
        stored = StoredItem(
            item=item,
            timing=arrival.timing,
            state=ItemState.INBOX,
            rank=_rank(case, arrival),
            coverage=case.coverage.model_dump(exclude_defaults=True),
        )
        return stored, case


def _item(arrival: Arrival, tickers: tuple[str, ...]) -> Item:
    entry = arrival.entry
    return Item(
        id=arrival.id,
        title=entry.title,
        summary=entry.summary,
        url=entry.url,
        source=arrival.source,
        source_kind=arrival.source_kind,
        publisher=entry.publisher,
        published_at=believable_time(entry.published_at, arrival.seen_at),
        first_seen_at=arrival.seen_at,
        tickers=tickers,
        story_id=f"story_{arrival.id}",
        facts=entry.facts,
    )


def _rank(case: Case, arrival: Arrival) -> float:
    # Old news will never be sent, so it waits behind anything that might be.
    importance = -1.0 if arrival.timing is Timing.OLD else case.local_impact
    if arrival.timing.may_alert and hard_rule_for(case.item.facts):
        importance = 1.0
    return arrival.seen_at.timestamp() - importance * HEAD_START_S
