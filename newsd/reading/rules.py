"""Rules for the grave events that are too rare to learn from real feeds."""

from functools import cache

from pydantic import ConfigDict

from newsd.core.lanes import Score, SignalType
from newsd.core.reading import EventKind
from newsd.core.record import Record
from newsd.reading.patterns import Match, PatternIndex, TaggedText, alternatives
from newsd.reading.vocabulary import read_tables


class RareEvent(Record):
    """events.toml explains the fields."""

    model_config = ConfigDict(extra="forbid")

    name: str
    type: SignalType
    kinds: tuple[EventKind, ...]
    impact: Score
    one_of_many: bool = False
    when: tuple[str, ...] = ()
    unless: str = ""
    not_of: str = ""


def rare_events(passage: TaggedText) -> list[RareEvent]:
    """The weightiest first."""
    found = (each for each, match in _index().search(passage) if _holds(each, match, passage))
    return sorted({each.name: each for each in found}.values(), key=lambda each: -each.impact)


def _holds(event: RareEvent, match: Match, passage: TaggedText) -> bool:
    others = alternatives(event.not_of) & passage.names
    return alternatives(event.unless).isdisjoint(passage.names) and not any(
        passage.tags[name][0][0] < match[-1][1] for name in others
    )


@cache
def all_events() -> dict[str, RareEvent]:
    tables = read_tables("events.toml")
    return {name: RareEvent(name=name, **table) for name, table in tables.items()}


@cache
def _index() -> PatternIndex[RareEvent]:
    events = all_events().values()
    return PatternIndex((source, event) for event in events for source in event.when)
