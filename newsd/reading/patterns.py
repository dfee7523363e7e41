"""A small pattern language over word classes.

    CUT GUIDANCE        one, then the other within four words, in the same statement
    CHIEF + charged     side by side
    WARN > RESULT       one, then the other anywhere later
    FINE ~ BIG_MONEY    near each other, in either order
    RECALL & DIE        both, anywhere
    CUT|WITHDRAW        either

Capitals name a class, anything else is one exact word, and `^` is the start of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import Generic, TypeVar

from newsd.reading.vocabulary import SIZES, Span, reading_words, vocabulary

START = "^"
SELF = "SELF"
"""A company that the item is filed under."""
FIRM = "FIRM"
"""Any other company known by name."""
NAME = "NAME"
"""A capitalised word that no dictionary has."""
LITTLE_KNOWN = "LITTLE_KNOWN"
"""The item is filed under a company outside newsd's list of large ones."""
REVISED = {"lowered": "REVISED_DOWN", "raised": "REVISED_UP"}
"""A forecast's figure is set against an earlier one."""

_ANYWHERE = 1000.0
_GAPS = {"+": 0.0, " ": 4.0, "~": 5.0, ">": _ANYWHERE}
# In "cuts costs and keeps forecast" the second verb, not the first, owns the forecast.
_BARRIERS = ("LINK", "KEEP", "RAISE", "CUT", "BEAT")
# Qualifiers pile up in "withdraws previously issued fiscal 2026 adjusted EPS guidance".
_QUALIFIERS = """previously issued provided prior earlier own fiscal full year #year fy annual first
second third fourth quarter adjusted adj non gaap eps financial"""
_WIDTHS = {",": 2.0, "and": 1.5, **dict.fromkeys(_QUALIFIERS.split(), 0.3)}

T = TypeVar("T")
Match = tuple[Span, ...]
"""The phrases that fit a pattern, in order, up to its first `&`."""


class TaggedText:
    """A headline or a sentence, with its words classed."""

    def __init__(self, words: Sequence[str], tags: dict[str, list[Span]]) -> None:
        self.words = words
        self.tags = tags | {START: [(0, 0)]}
        self.names = frozenset(self.tags)

    @cached_property
    def _offsets(self) -> list[float]:
        widths = [_WIDTHS.get(word, 0.6 if word >= "\u3400" else 1.0) for word in self.words]
        return [0.0, *accumulate(widths)]

    @cached_property
    def _barriers(self) -> list[Span]:
        return [span for name in _BARRIERS for span in self.tags.get(name, ())]

    def reaches(self, end: int, start: int, gap: float) -> bool:
        """Whether a phrase that ends at `end` runs on to one that begins at `start`."""
        if start < end or self._offsets[start] - self._offsets[end] > gap:
            return False
        return gap == _ANYWHERE or not any(end <= a and b <= start for a, b in self._barriers)


@dataclass(frozen=True, slots=True)
class _Step:
    names: frozenset[str]
    gap: float


class Pattern:
    def __init__(self, source: str) -> None:
        self._parts = [_orders(part) for part in source.split(" & ")]
        self.needs = [step.names for orders in self._parts for step in orders[0]]

    def first_match(self, passage: TaggedText) -> Match | None:
        main, *conditions = (
            (run for steps in orders for run in _runs(steps, passage, ())) for orders in self._parts
        )
        return next(main, None) if all(map(any, conditions)) else None


class PatternIndex(Generic[T]):
    """Many patterns, each standing for a value. Only those whose words are all present are run."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._entries = [(Pattern(source), value) for source, value in entries]
        # Each pattern has a run of bits, one for each step, and a spare bit above them. Adding 1
        # to the lowest bit of a run carries into its spare bit only if all steps are present.
        self._steps_met: dict[str, int] = {}
        self._entry_at: dict[int, int] = {}
        self._lowest_bits = self._spare_bits = bit = 0
        for number, (pattern, _) in enumerate(self._entries):
            self._lowest_bits |= 1 << bit
            for names in pattern.needs:
                for name in names:
                    self._steps_met[name] = self._steps_met.get(name, 0) | 1 << bit
                bit += 1
            self._spare_bits |= 1 << bit
            bit += 1
            self._entry_at[bit] = number

    def search(self, passage: TaggedText) -> list[tuple[T, Match]]:
        """The first match of each pattern that has one, in the order given."""
        met = 0
        for steps in filter(None, map(self._steps_met.get, passage.names)):
            met |= steps
        ready = (met + self._lowest_bits) & self._spare_bits
        found = []
        while ready:
            lowest = ready & -ready
            ready ^= lowest
            pattern, value = self._entries[self._entry_at[lowest.bit_length()]]
            if match := pattern.first_match(passage):
                found.append((value, match))
        return found


def matches_any(sources: tuple[str, ...], passage: TaggedText) -> bool:
    return bool(_index_of(sources).search(passage))


@cache
def _index_of(sources: tuple[str, ...]) -> PatternIndex[None]:
    return PatternIndex((source, None) for source in sources)


def _runs(steps: Sequence[_Step], passage: TaggedText, so_far: Match) -> Iterator[Match]:
    step = steps[len(so_far)]
    spans = [span for name in step.names & passage.names for span in passage.tags[name]]
    if len(spans) > 1:
        spans.sort(key=lambda span: (span[0], -span[1]))
    for span in spans:
        if so_far and not passage.reaches(so_far[-1][1], span[0], step.gap):
            continue
        if len(so_far) + 1 == len(steps):
            yield (*so_far, span)
        else:
            yield from _runs(steps, passage, (*so_far, span))


def _orders(part: str) -> list[list[_Step]]:
    steps = []
    gap = _GAPS[" "]
    for piece in part.split():
        if piece in _GAPS:
            gap = _GAPS[piece]
        else:
            steps.append(_Step(alternatives(piece), gap))
            gap = _GAPS[" "]
    if "~" not in part:
        return [steps]
    first, second = steps
    return [steps, [_Step(second.names, 0.0), _Step(first.names, second.gap)]]


@cache
def alternatives(source: str) -> frozenset[str]:
    """The names in `A|b|C`. One that could never match is a mistake in a table, and is refused."""
    names = frozenset(filter(None, source.split("|")))
    words = names - vocabulary().classes - SIZES - {START, SELF, FIRM, NAME, LITTLE_KNOWN}
    words -= set(REVISED.values())
    for name in words:
        if reading_words(name) != [name.lower()]:
            raise ValueError(f"{name!r} in {source!r} is neither a word class nor a single word")
    return names
