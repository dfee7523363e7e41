"""How many shares the rows of one holding leave, through trades, transfers and splits."""

import math
import operator
import re
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from newsd.core.errors import InputError
from newsd.core.text import shorten
from newsd.watchlist.export_rows import ExportRow, Sheet
from newsd.watchlist.movements import (
    CONSOLIDATION,
    Movement,
    is_history,
    may_repeat_holding,
    movement_of,
)

Booking = Callable[[float, float], float | None]
"""From the shares held and a split's one number, to the shares left. None if it does not fit."""

_INSTEAD = "export positions instead"
_SPLITS = (Movement.SPLIT, Movement.BEFORE_SPLIT, Movement.AFTER_SPLIT)
_OUTWARD = (Movement.SOLD, Movement.DELIVERED, Movement.BEFORE_SPLIT)
_USUAL_SPLITS = (5 / 4, 4 / 3, 3 / 2, 5 / 2, *range(2, 9), 10, 12, 15, 20, 25, 30, 40, 50, 100)
# Headings of Robinhood, Schwab, Fidelity, Vanguard and Revolut, who book the shares a split adds.
_BOOK_ADDED_SHARES = (
    {"transcode"},
    {"feescomm"},
    {"rundate"},
    {"principalamount", "netamount"},
    {"ticker", "pricepershare", "totalamount"},
)
_REVERSE = re.compile(rf"(?i)reverse|\brev\b|\bspr\b|{CONSOLIDATION}|合股|併合|병합")
_RATIO = re.compile(r"(?i)(?<![\d:.])(\d{1,4}(?:\.\d+)?)[ -]?(for|:)[ -]?(\d{1,4})(?![\d:])")
_DATE = re.compile(
    r"(?P<year_first>\d{4}[-/.]?\d\d?[-/.]?\d\d?)|\d\d?[-/. ]\w{1,9}[-/. ]\d{2,4}"
    r"|[A-Za-z]{3,9} \d\d?, \d{4}"
)


@dataclass(frozen=True)
class Event:
    row: ExportRow
    movement: Movement
    quantity: float | None
    """Negative if shares leave. None if the cell is blank or unreadable."""
    day: date | None
    rank: int
    """Its place in time among the file's rows."""

    @property
    def wording(self) -> str:
        row = self.row
        if self.movement is Movement.HELD:
            return "one of its lots"
        said = shorten(row.side or row.action or row.type, 40)
        return f"the row {said!r}{f' of {shorten(row.date, 30)}' if row.date else ''}"


@dataclass(frozen=True)
class Count:
    shares: float | None
    lots: Sequence[tuple[Event, float]] = ()
    """What brought shares in, with how many each has become after splits."""


def events_of(sheet: Sheet) -> list[Event]:
    """One for each row, in the file's order."""
    rows, history = sheet.rows, is_history(sheet.rows)
    days = _days(rows) if history else []
    places = list(range(len(rows)))
    if dated := [day for day in days if day]:
        places = places[::-1] if dated[0] > dated[-1] else places
        places.sort(key=lambda at: days[at] or date.max)
    ranks = {at: rank for rank, at in enumerate(places)}
    events = []
    for at, row in enumerate(rows):
        movement = movement_of(row) if history else Movement.HELD
        # Robinhood marks the shares that are surrendered, as in 100S.
        quantity = sheet.number(re.sub(r"^([\d.]+)S$", r"-\1", row.quantity))
        if quantity and (movement in _OUTWARD or "short" in (row.side.lower(), row.type.lower())):
            quantity = -abs(quantity)
        events.append(Event(row, movement, quantity, days[at] if days else None, ranks[at]))
    return events


def count_shares(events: Sequence[Event], headings: Set[str], *, is_signed: bool) -> Count:
    """Raises InputError, naming the row, where the count would be a guess.

    `is_signed` says that the file writes a minus where shares leave. A split's one number may be
    the shares added or the new total, so the history is counted both ways, and only one may fit.
    """
    split = next((e for e in events if e.movement in _SPLITS and e.quantity), None)
    adds = not split or any(each <= headings for each in _BOOK_ADDED_SHARES)
    counts, refusals = [], []
    for booking in (operator.add,) if adds else (_as_added, _as_total):
        try:
            counts.append(_count(events, booking, is_signed=is_signed))
        except InputError as refusal:
            refusals.append(refusal)
    if not counts:
        raise refusals[0]
    if split and counts[0].shares != counts[-1].shares:
        raise InputError(
            f"{split.wording} may give the shares added or the new total; "
            f"write its ratio, as in 'Split 4:1', or {_INSTEAD}"
        )
    return counts[0]


def _as_added(held: float, size: float) -> float | None:
    """Read the number as the shares added.

    None if it is below the shares held, as it could then be a ratio or a reverse split's result.
    """
    return held + size if size >= held else None


def _as_total(held: float, size: float) -> float | None:
    """Read the number as the new total. None unless it is above the shares held."""
    return size if size > held else None


def _count(events: Sequence[Event], booking: Booking, *, is_signed: bool) -> Count:
    moves = sorted(filter(_moves_shares, events), key=lambda event: event.rank)
    if moves and (blank := next(filter(_lacks_quantity, events), None)):
        raise InputError(f"{blank.wording} has no quantity")
    held, growth = 0.0, 1.0
    lots: list[tuple[Event, float]] = []
    for (is_split, _), group in groupby(moves, lambda e: (e.movement in _SPLITS, e.day)):
        if is_split:
            before, held = held, _after_split(held, list(group), booking)
            if before > 0 and held > 0 and 1e-9 < growth * held / before < 1e9:
                growth *= held / before
            else:
                lots = []
            continue
        for event in group:
            quantity = _change(event, is_known_inward=is_signed or not held)
            if math.isclose(quantity, held) and may_repeat_holding(event.row):
                if event.movement is Movement.BOUGHT:
                    continue
                if event.movement is Movement.RECEIVED:
                    raise InputError(f"{event.wording} may only repeat the holding; {_INSTEAD}")
            held += quantity
            if quantity > 0 or event.movement is Movement.HELD:
                lots.append((event, abs(quantity) / growth))
    if not math.isfinite(held):
        raise InputError("the number is too large")
    held = round(held, 8)
    if held < 0 and any(event.movement is not Movement.HELD for event in moves):
        raise InputError(f"more was sold than bought, so the history is incomplete; {_INSTEAD}")
    return Count(held if moves else None, [(event, size * growth) for event, size in lots])


def _moves_shares(event: Event) -> bool:
    if event.movement is Movement.CASH:
        return False
    return event.movement in _SPLITS or (bool(event.row.quantity) and event.quantity != 0)


def _lacks_quantity(event: Event) -> bool:
    row = event.row
    is_lot = event.movement is Movement.HELD and bool(row.price or row.cost or row.unit_cost)
    return not row.quantity and (is_lot or event.movement in (Movement.BOUGHT, Movement.SOLD))


def _change(event: Event, *, is_known_inward: bool) -> float:
    if event.quantity is None:
        raise InputError(f"the number {shorten(event.row.quantity, 20)!r} is unclear")
    if event.movement is Movement.UNKNOWN:
        raise InputError(f"it is not known what {event.wording} does to them; {_INSTEAD}")
    if event.movement is Movement.SIGNED and event.quantity > 0 and not is_known_inward:
        raise InputError(f"{event.wording} does not say whether they came or went; {_INSTEAD}")
    return event.quantity


def _after_split(held: float, legs: Sequence[Event], booking: Booking) -> float:
    """Brokers book the old and the new shares, the difference, the new total or only the ratio."""
    sizes = sorted(leg.quantity for leg in legs if leg.quantity)
    gone, come = -sum(s for s in sizes if s < 0), sum(s for s in sizes if s > 0)
    if gone and come:
        return max(held - gone, 0) + come
    if gone:
        return held - gone
    if come and not held and legs[0].movement is Movement.AFTER_SPLIT:
        return come
    if len(sizes) == 2 and any(math.isclose(size, held) for size in sizes):
        return come - held
    row = legs[0].row
    words = shorten(f"{row.ratio} {row.action} {row.type} {row.note} {row.name}", 300)
    after = _after_one_leg(held, come, words, booking)
    if after is None:
        raise InputError(f"{legs[0].wording} does not say how many the split left; {_INSTEAD}")
    return after


def _after_one_leg(held: float, size: float, words: str, booking: Booking) -> float | None:
    ratios = _ratios(words)
    if held <= 0:
        return None
    if not size:
        return held * ratios[0] if len(ratios) == 1 else None
    if ratios:
        readings = [
            (after, ratio) for after in (size, held + size, held - size) for ratio in ratios
        ]
    elif _REVERSE.search(words):
        readings = [(size, 1 / round(held / size))] if 1.5 < held / size < 1e6 else []
    else:
        booked = booking(held, size)
        readings = [] if booked is None else [(booked, ratio) for ratio in _USUAL_SPLITS]
    for after, ratio in readings:
        # A fraction of a share may have been paid out in cash.
        slack = 0.999 if float(after).is_integer() else after / 1000
        if after > 0 and abs(held * ratio - after) <= slack:
            return after
    return None


def _ratios(words: str) -> list[float]:
    """New shares for each old one. Some write a tenfold split 1:10, so that has two readings."""
    found = _RATIO.search(words)
    if not found or not float(found[1]) or not float(found[3]):
        return []
    ratio = float(found[1]) / float(found[3])
    if _REVERSE.search(words):
        return [min(ratio, 1 / ratio)]
    return [ratio] if ratio > 1 or found[2] != ":" else [ratio, 1 / ratio]


def _days(rows: Sequence[ExportRow]) -> list[date | None]:
    """A day comes before its month if one date shows it, or if only then the rows are in order."""
    written = {row.date for row in rows}

    def read(*, day_first: bool) -> list[date | None]:
        day_of = {text: _day(text, day_first=day_first) for text in written}
        return [day_of[row.date] for row in rows]

    def is_in_order(days: list[date | None]) -> bool:
        dated = [day for day in days if day]
        return sorted(dated) in (dated, dated[::-1])

    if any(re.match(r"(1[3-9]|[23]\d)[-/]|\d\d?\.", text) for text in written):
        return read(day_first=True)
    days = read(day_first=False)
    return days if is_in_order(days) else next(filter(is_in_order, [read(day_first=True)]), days)


def _day(text: str, *, day_first: bool) -> date | None:
    from dateutil.parser import parse

    if found := _DATE.search(text[:40]):
        with suppress(ValueError, OverflowError):
            return parse(
                found[0], dayfirst=day_first and not found["year_first"], ignoretz=True
            ).date()
    return None
