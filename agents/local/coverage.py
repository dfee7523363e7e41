"""What the news flow looked like just before an item."""

from array import array
from bisect import bisect_left, bisect_right
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from newsd.agents.local import move_model
from newsd.core.clock import NEW_YORK
from newsd.core.item import Item
from newsd.core.reading import EventKind, Frame, Reading
from newsd.core.record import Record
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.urgency import DIGEST_FROM
from newsd.reading.headline import ReadText

_HOUR_S = 3_600.0
_DAY_S = 86_400.0
_CLOSE = time(16)
_MAX_NOTES = 200_000
_MAX_NOTES_PER_TICKER = 2_000
_MAX_NOTES_READ = 120


class Coverage(Record):
    """Past-only numbers about an item's company. The defaults mean no history is known."""

    last_hour: int = 0
    since_close: int = 0
    """Earlier items since the last New York close, which prices have not yet settled."""
    session_before: int = 0
    usual_per_day: float = 0.0
    """Over the past week, without the last day."""
    heat: float = 0.0
    """The most market-moving headline since the close, by `move_model.heat`."""
    heat_total: float = 0.0
    """Of all those headlines together."""
    heat_before: float = 0.0
    """The highest in the session before, whose news is already in the price."""
    results: int = 0
    """Reports of results or forecasts since the close."""
    results_before: int = 0
    previews: int = 0
    """Previews of results since the session before began."""
    repeats: int = 0
    """Items since then that report the same kind of event as this one. 0 means it is new."""
    move_chance: float | None = None
    """Of an unusual move in the stock. None where price history says nothing, as for filings."""

    @property
    def burst(self) -> float:
        """Items since the close against a usual day's, with one added to each."""
        return (self.since_close + 1) / (self.usual_per_day + 1)


class Note(NamedTuple):
    """What is remembered of an item."""

    at_s: float
    heat: float
    weight: float
    event: EventKind | None
    is_results: bool
    is_preview: bool

    @classmethod
    def of(cls, reading: Reading, published_at: datetime, heat: float) -> "Note":
        is_event = reading.is_fact and reading.weight >= DIGEST_FROM
        return cls(
            at_s=published_at.timestamp(),
            heat=heat,
            weight=reading.weight,
            event=reading.kind if is_event else None,
            is_results=is_event and reading.kind in (EventKind.RESULTS, EventKind.GUIDANCE),
            is_preview=reading.frame is Frame.PREVIEW and reading.kind is EventKind.RESULTS,
        )


class _Notes:
    """One ticker's notes in order of time. As columns they take a sixth of the memory."""

    def __init__(self) -> None:
        self.times_s, self.heats = array("d"), array("d")
        self.events: list[EventKind | None] = []
        self.are_results, self.are_previews = bytearray(), bytearray()

    def __len__(self) -> int:
        return len(self.times_s)

    def insert(self, note: Note) -> None:
        at = bisect_right(self.times_s, note.at_s)
        self.times_s.insert(at, note.at_s)
        self.heats.insert(at, note.heat)
        self.events.insert(at, note.event)
        self.are_results.insert(at, note.is_results)
        self.are_previews.insert(at, note.is_preview)

    def drop_oldest(self) -> None:
        del self.times_s[0], self.heats[0], self.events[0]
        del self.are_results[0], self.are_previews[0]


class CoverageTracker:
    """Recent items by ticker, in bounded memory. They may arrive in any order."""

    def __init__(self) -> None:
        self._notes: dict[str, _Notes] = {}
        self._count = 0

    def observe(self, item: Item, read: ReadText) -> Coverage:
        """Remember the item, and describe the coverage that came before it."""
        if not item.tickers:
            return Coverage()
        at, reading = item.published_at, read.reading
        note = Note.of(reading, at, move_model.heat(read))
        seen = {ticker: self.add(ticker, note, at) for ticker in item.tickers}
        ticker = reading.ticker or item.tickers[0]
        # Prices are measured against the market, so they say nothing of news that moves all of it.
        if not _is_press(item) or (reading.kind is EventKind.ECONOMY and note.event):
            return seen[ticker]
        chance = move_model.move_chance(circumstances(note, seen[ticker], at), ticker)
        return seen[ticker].model_copy(update={"move_chance": round(chance, 4)})

    def remember(self, item: Item, read: ReadText) -> None:
        """Restore an item that was observed before a restart."""
        note = Note.of(read.reading, item.published_at, move_model.heat(read))
        for ticker in item.tickers:
            self._keep(ticker, note)

    def add(self, ticker: str, note: Note, published_at: datetime) -> Coverage:
        coverage = _coverage_before(note, self._notes.get(ticker) or _Notes(), published_at)
        self._keep(ticker, note)
        return coverage

    def _keep(self, ticker: str, note: Note) -> None:
        # Putting the ticker back last keeps the longest-quiet one first in line to be forgotten.
        notes = self._notes[ticker] = self._notes.pop(ticker, _Notes())
        notes.insert(note)
        if len(notes) > _MAX_NOTES_PER_TICKER:
            notes.drop_oldest()
        else:
            self._count += 1
        if self._count > _MAX_NOTES:
            self._count -= len(self._notes.pop(next(iter(self._notes))))


def _is_press(item: Item) -> bool:
    is_stated = item.facts.form or item.facts.halt_code or item.facts.figures or item.facts.move
    return origin_of(item) in (Origin.PRESS, Origin.COMPANY) and not is_stated


def circumstances(note: Note, coverage: Coverage, published_at: datetime) -> list[float]:
    """What `move_model.move_chance` is given, in the order in which it was fitted."""
    local = published_at.astimezone(NEW_YORK)
    return [
        note.heat,
        note.weight,
        note.is_results,
        note.is_preview,
        local.hour + local.minute / 60,
        local.weekday(),
        coverage.last_hour,
        coverage.since_close,
        coverage.session_before,
        coverage.usual_per_day,
        coverage.burst,
        coverage.heat,
        max(coverage.heat, note.heat),
        coverage.heat_total + note.heat,
        (coverage.heat_total + note.heat) / (min(coverage.since_close, _MAX_NOTES_READ) + 1),
        coverage.heat_before,
        coverage.results,
        coverage.results_before,
        coverage.previews,
        coverage.repeats,
    ]


def _coverage_before(note: Note, notes: _Notes, published_at: datetime) -> Coverage:
    local = published_at.astimezone(NEW_YORK)
    closes_s = _closes_up_to(local.date() - timedelta(days=local.time() < _CLOSE))
    end = bisect_right(notes.times_s, note.at_s)
    starts_s = note.at_s - _HOUR_S, note.at_s - _DAY_S, note.at_s - 7 * _DAY_S, *closes_s
    hour, day, week, close, close_before = [
        bisect_left(notes.times_s, start_s, hi=end) for start_s in starts_s
    ]
    fresh = slice(max(close, end - _MAX_NOTES_READ), end)
    settled = slice(max(close_before, close - _MAX_NOTES_READ), close)
    heats, events = notes.heats[fresh], notes.events[settled] + notes.events[fresh]
    return Coverage(
        last_hour=end - hour,
        since_close=end - close,
        session_before=close - close_before,
        usual_per_day=round((day - week) / 6, 2),
        heat=round(max(heats, default=0), 3),
        heat_total=round(sum(heats), 3),
        heat_before=round(max(notes.heats[settled], default=0), 3),
        results=sum(notes.are_results[fresh]),
        results_before=sum(notes.are_results[settled]),
        previews=sum(notes.are_previews[settled] + notes.are_previews[fresh]),
        repeats=events.count(note.event) if note.event else 0,
    )


@lru_cache(maxsize=64)
def _closes_up_to(day: date) -> tuple[float, float]:
    """Weekdays stand for trading days: the holiday calendar is too slow to load for this."""
    days = (day - timedelta(days=back) for back in range(4))
    closes = [datetime.combine(d, _CLOSE, NEW_YORK).timestamp() for d in days if d.weekday() < 5]
    return closes[0], closes[1]
