"""Readings of what a source states as facts: halts, reminders, rate decisions and data."""

import re
from collections.abc import Mapping

from newsd.core.item import Item
from newsd.core.reading import EventKind, Frame, Reading
from newsd.reading.parse import ParsedText

Row = tuple[str, EventKind, float]
Figures = Mapping[str, float]

_SMALLEST_RATE_STEP = 0.05
_HALTS: dict[str, Row] = {
    r"T1": ("news pending", EventKind.OTHER, 0.80),
    r"T2": ("news released", EventKind.OTHER, 0.68),
    r"T3": ("news out, trading to resume", EventKind.OTHER, 0.50),
    r"T6": ("extraordinary market activity", EventKind.OTHER, 0.62),
    r"T12": ("the exchange wants information", EventKind.LEGAL, 0.78),
    r"H10": ("suspended by the SEC", EventKind.LEGAL, 0.90),
    r"H4|H9|H11": ("compliance or regulatory concern", EventKind.LEGAL, 0.80),
    r"LUD[PS]|M|T5|T7": ("volatility pause", EventKind.OTHER, 0.46),
    r"MWC[0-3]": ("market-wide circuit breaker", EventKind.ECONOMY, 0.92),
    r"MWCQ|R[1249]|C\d+": ("trading to resume", EventKind.OTHER, 0.38),
    r"IPO.*|M[12]|O1|T8": ("listing or technical matter", EventKind.OTHER, 0.22),
    r"D": ("security deleted from the exchange", EventKind.CAPITAL, 0.50),
}
_OTHER_HALT: Row = ("reason unknown", EventKind.OTHER, 0.45)
_BANK_TITLES: dict[str, Row] = {
    r"(federal reserve issues )?fomc statement.*": ("Fed decision", EventKind.ECONOMY, 0.62),
    r"bank rate (increased|reduced).*": ("rate change", EventKind.ECONOMY, 0.66),
    r"minutes of the federal open market.*": ("Fed minutes", EventKind.ECONOMY, 0.42),
    # These come out beside a decision or long after one, and would alert a second time.
    r"federal (reserve|open market) .*(economic projections|longer-run goals|meeting schedule).*": (
        "Fed papers",
        EventKind.ECONOMY,
        0.40,
    ),
    r"(monetary policy (decision|statement|summary)|statement on monetary policy|bank rate).*": (
        "central-bank decision",
        EventKind.ECONOMY,
        0.48,
    ),
}


def read_stated_facts(item: Item, title: ParsedText) -> Reading | None:
    """What the item's facts establish, whatever its prose says."""
    facts = item.facts
    if facts.reminder:
        return Reading(kind=EventKind.ECONOMY, frame=Frame.PREVIEW, weight=0.4)
    if facts.halt_code:
        row = _look_up(_HALTS, facts.halt_code) or _OTHER_HALT
        return _reading(f"Trading halt {facts.halt_code[:8]}", row)
    if "rate_actual" in facts.figures:
        return _rate_decision(facts.figures)
    if "actual" in facts.figures:
        return _release(facts.figures, title)
    return None


def read_bank_title(item: Item) -> Reading | None:
    """A central bank's own title, which never says what was decided."""
    row = _look_up(_BANK_TITLES, item.title[:200])
    return _reading("Official statement", row) if row else None


def _rate_decision(figures: Figures) -> Reading | None:
    rate = figures["rate_actual"]
    if abs(rate - figures.get("rate_forecast", rate)) >= _SMALLEST_RATE_STEP:
        name, impact = "not the rate that was forecast", 0.86
    elif "rate_previous" not in figures:
        return None
    elif abs(step := rate - figures["rate_previous"]) >= _SMALLEST_RATE_STEP:
        name, impact = "rates raised" if step > 0 else "rates cut", 0.72
    else:
        name, impact = "rates unchanged", 0.46
    return _reading("Official statement", (name, EventKind.ECONOMY, impact))


def _release(figures: Figures, title: ParsedText) -> Reading:
    expected = figures.get("forecast", figures.get("previous"))
    is_key = title.mentions("KEY_INDICATOR", "RATE")
    if expected is None:
        return _reading("Data release", ("no figure to compare", EventKind.ECONOMY, 0.38))
    against = "the forecast" if "forecast" in figures else "the previous figure"
    gap = round(figures["actual"] - expected, 6)
    surprise = min(abs(gap) / _notable_gap(expected, figures["actual"], title), 2)
    impact = (0.42 + 0.2 * surprise) if is_key else (0.30 + 0.1 * surprise)
    if "forecast" not in figures and not title.mentions("CENTRAL_BANK"):
        impact = min(impact, 0.55)
    side = "above" if gap > 0 else "below" if gap < 0 else "in line with"
    return _reading("Data release", (f"{side} {against}", EventKind.ECONOMY, impact))


def _notable_gap(expected: float, actual: float, title: ParsedText) -> float:
    """How far from expectations a figure must be to surprise, in its own unit."""
    size = max(abs(expected), abs(actual))
    if size >= 1_000:  # a count of jobs
        return max(abs(expected) / 2, 75_000)
    if size >= 20:  # an index, or a count in thousands
        return max(abs(expected) / 2, 10)
    return 1.0 if title.mentions("gdp") else 0.2


def _look_up(table: dict[str, Row], key: str) -> Row | None:
    fitting = (row for pattern, row in table.items() if re.fullmatch(pattern, key, re.IGNORECASE))
    return next(fitting, None)


def _reading(source: str, row: Row) -> Reading:
    name, kind, weight = row
    return Reading(kind=kind, weight=round(weight, 4), is_certain=True, event=f"{source}: {name}")
