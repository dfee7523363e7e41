"""Finds the events that a passage reports, and the frames that make them less than news."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import ConfigDict

from newsd.agents.local.patterns import Match, PatternIndex, TaggedText, alternatives, matches_any
from newsd.agents.local.vocabulary import Span, read_tables
from newsd.core.lanes import Score, SignalType
from newsd.core.record import Record

_NEGATION_REACH = 3.0


class Event(Record):
    """A kind of event. events.toml explains the fields."""

    model_config = ConfigDict(extra="forbid")

    name: str
    type: SignalType
    impact: Score
    direction: Literal[-1, 0, 1] = 0
    reach: Literal["company", "chain", "economy"] = "company"
    official: bool = False
    tentative: bool = False
    one_of_many: bool = False
    when: tuple[str, ...] = ()
    unless: str = ""
    not_of: str = ""


class Frame(Record):
    """A way of writing that reports nothing new. frames.toml explains the fields."""

    model_config = ConfigDict(extra="forbid")

    name: str
    cap: Score
    scope: Literal["headline", "event", "before"] = "headline"
    spares: bool = False
    kinds: tuple[SignalType, ...] = ()
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class RuleMatch:
    event: Event
    frame: Frame | None = None

    @property
    def impact(self) -> float:
        return min(self.event.impact, self.frame.cap) if self.frame else self.event.impact


@dataclass(frozen=True, slots=True)
class Findings:
    events: tuple[RuleMatch, ...]
    """The weightiest first."""
    frames: tuple[Frame, ...]
    """Every frame found, wherever it stands."""
    opening_frame: Frame | None
    """The strictest frame around the first clause, for a passage in which no event is found."""


def apply_rules(passage: TaggedText) -> Findings:
    frames = [
        (frame, match)
        for frame, match in _frames().search(passage)
        if not (frame.unless and matches_any(frame.unless, passage))
    ]
    frames.sort(key=lambda found: found[0].cap)
    best: dict[str, RuleMatch] = {}
    for event, match in _events().search(passage):
        if not _is_ruled_out(event, match, passage):
            frame = next((f for f, at in frames if _covers(f, at, event, match, passage)), None)
            finding = RuleMatch(event, frame)
            if event.name not in best or finding.impact > best[event.name].impact:
                best[event.name] = finding
    opening = (
        frame
        for frame, at in frames
        if frame.scope == "headline"
        or (frame.scope == "event" and at.core[0][0] < passage.clause_end(0))
    )
    return Findings(
        events=tuple(sorted(best.values(), key=lambda f: (-f.impact, -f.event.impact))),
        frames=tuple({frame.name: frame for frame, _ in frames}.values()),
        opening_frame=next(opening, None),
    )


def _is_ruled_out(event: Event, match: Match, passage: TaggedText) -> bool:
    others = alternatives(event.not_of) & passage.names
    return not alternatives(event.unless).isdisjoint(passage.names) or any(
        passage.tags[name][0][0] < match.core[-1][1] for name in others
    )


def _covers(frame: Frame, at: Match, event: Event, match: Match, passage: TaggedText) -> bool:
    if (frame.spares and event.tentative) or (frame.kinds and event.type not in frame.kinds):
        return False
    # The "not" of "did not meet its goal" is part of the event.
    if all(_overlaps(span, match.core) for span in at.core):
        return False
    if frame.scope == "before":
        end = at.core[-1][1]
        return any(passage.reaches(end, start, _NEGATION_REACH) for start, _ in match.core)
    return frame.scope == "headline" or at.core[0][0] < passage.clause_end(match.core[-1][1] - 1)


def _overlaps(span: Span, others: tuple[Span, ...]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


@cache
def _events() -> PatternIndex[Event]:
    events = (Event(name=name, **table) for name, table in read_tables("events.toml").items())
    return PatternIndex((source, event) for event in events for source in event.when)


@cache
def _frames() -> PatternIndex[Frame]:
    frames = (Frame(name=name, **table) for name, table in read_tables("frames.toml").items())
    return PatternIndex((source, frame) for frame in frames for source in frame.when)
