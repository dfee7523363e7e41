"""What is listed of a story, and how each new item or signal changes it. Pure.

A story takes its title, kind and tickers from its lead: the report that first interrupted, or
until then its weightiest report of fact.
"""

from datetime import datetime

from newsd.core.item import Item
from newsd.core.lanes import SignalType
from newsd.core.reading import EventKind
from newsd.core.record import Record
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency

# Added to the weight of a fact, which so outweighs any commentary.
_FACT_BONUS = 2.0
_KIND_OF_TYPE = {
    SignalType.EARNINGS: EventKind.RESULTS,
    SignalType.GUIDANCE: EventKind.GUIDANCE,
    SignalType.POLICY_CHANGE: EventKind.POLICY,
    SignalType.MACRO_EVENT: EventKind.ECONOMY,
    SignalType.MERGER: EventKind.DEAL,
    SignalType.MANAGEMENT: EventKind.MANAGEMENT,
    SignalType.LEGAL: EventKind.LEGAL,
    SignalType.PRODUCT: EventKind.PRODUCT,
    SignalType.ANALYST_RATING: EventKind.RATING,
    SignalType.CAPITAL: EventKind.CAPITAL,
    SignalType.INSIDER: EventKind.INSIDER,
}


class StoryHeader(Record):
    id: str
    tickers: tuple[str, ...]
    kind: EventKind
    title: str
    urgency: Urgency = Urgency.FYI
    first_at: datetime
    last_at: datetime
    told_at: datetime | None = None
    lead_id: str
    lead_weight: float


def with_item(story: StoryHeader | None, item: Item) -> StoryHeader:
    """The story once it holds this item. Adding an item twice changes nothing."""
    at = item.published_at
    if story is None:
        begun = {"id": item.story_id, "first_at": at, "last_at": at}
        return StoryHeader.model_validate(begun | _led_by(item))
    changes: dict[str, object] = {
        "first_at": min(story.first_at, at),
        "last_at": max(story.last_at, at),
    }
    if story.told_at is None and _weight(item) > story.lead_weight:
        changes |= _led_by(item)
    elif item.facts.move and story.kind is EventKind.MOVE:
        changes["tickers"] = tuple(dict.fromkeys((*story.tickers, *item.tickers)))
    return story.model_copy(update=changes)


def with_signal(story: StoryHeader | None, signal: Signal) -> StoryHeader:
    item = signal.item
    story = with_item(story, item)
    changes: dict[str, object] = {}
    if signal.urgency.rank > story.urgency.rank:
        changes["urgency"] = signal.urgency
    if story.told_at is None and is_fit_to_interrupt(signal):
        changes["told_at"] = signal.created_at
        if _weight(item) >= _FACT_BONUS or story.lead_weight < _FACT_BONUS:
            changes |= _led_by(item)
    if item.reading is None and changes.get("lead_id", story.lead_id) == item.id:
        changes["kind"] = _KIND_OF_TYPE.get(signal.signal_type, EventKind.OTHER)
    return story.model_copy(update=changes)


def is_fit_to_interrupt(signal: Signal) -> bool:
    """Whatever the destinations then make of it."""
    return signal.told_as.is_alert and signal.timing.may_alert and not signal.repeat_of_told


def _led_by(item: Item) -> dict[str, object]:
    return {
        "tickers": subjects_of(item),
        "kind": item.reading.kind if item.reading else EventKind.OTHER,
        "title": item.title,
        "lead_id": item.id,
        "lead_weight": _weight(item),
    }


def _weight(item: Item) -> float:
    """An item with no reading counts as the slightest fact."""
    reading = item.reading
    if reading is None:
        return _FACT_BONUS
    return reading.weight + (_FACT_BONUS if reading.is_fact else 0)


def subjects_of(item: Item) -> tuple[str, ...]:
    """The watched companies whose news it is. Those that it only mentions are left out."""
    reading = item.reading
    if reading is None or reading.ticker is None or reading.ticker not in item.tickers:
        return item.touches
    is_deal = reading.kind is EventKind.DEAL and reading.is_fact
    return tuple(dict.fromkeys((reading.ticker, *(item.tickers if is_deal else ()))))
