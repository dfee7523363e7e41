"""Events that a source states as facts: filings, halts, reminders and data releases."""

import re
from collections.abc import Mapping

from newsd.agents.local.reading import ParsedText
from newsd.agents.local.rules import Event
from newsd.core.item import Facts, Item
from newsd.core.lanes import SignalType

Row = tuple[str, SignalType, float]
Figures = Mapping[str, float]

_8K_ITEMS: dict[str, Row] = {
    "1.01": ("material agreement made", SignalType.OTHER, 0.38),
    "1.02": ("material agreement ended", SignalType.OTHER, 0.46),
    "1.03": ("bankruptcy or receivership", SignalType.CAPITAL, 0.95),
    "1.04": ("mine safety order", SignalType.LEGAL, 0.30),
    "1.05": ("material cyber incident", SignalType.LEGAL, 0.78),
    "2.01": ("acquisition or disposal completed", SignalType.MERGER, 0.44),
    "2.02": ("results", SignalType.EARNINGS, 0.55),
    "2.03": ("new debt", SignalType.CAPITAL, 0.28),
    "2.04": ("debt called in early", SignalType.CAPITAL, 0.66),
    "2.05": ("restructuring costs", SignalType.MANAGEMENT, 0.48),
    "2.06": ("material impairment", SignalType.EARNINGS, 0.56),
    "3.01": ("delisting notice or transfer", SignalType.LEGAL, 0.76),
    "3.02": ("unregistered share sale", SignalType.CAPITAL, 0.38),
    "3.03": ("holders' rights changed", SignalType.CAPITAL, 0.36),
    "4.01": ("change of auditor", SignalType.LEGAL, 0.52),
    "4.02": ("earlier accounts unreliable", SignalType.LEGAL, 0.88),
    "5.01": ("change of control", SignalType.MERGER, 0.86),
    "5.02": ("officers, directors or their pay", SignalType.MANAGEMENT, 0.38),
    "5.03": ("charter or fiscal year changed", SignalType.ROUTINE_NEWS, 0.16),
    "5.04": ("benefit plan blackout", SignalType.ROUTINE_NEWS, 0.12),
    "5.05": ("ethics code changed or waived", SignalType.ROUTINE_NEWS, 0.18),
    "5.06": ("no longer a shell company", SignalType.MERGER, 0.42),
    "5.07": ("shareholder vote results", SignalType.ROUTINE_NEWS, 0.14),
    "5.08": ("director nominations", SignalType.ROUTINE_NEWS, 0.14),
    "7.01": ("Regulation FD disclosure", SignalType.OTHER, 0.26),
    "8.01": ("other events", SignalType.OTHER, 0.28),
}
# The first that fits the whole form name, without any "/A", wins.
_FORMS: dict[str, Row] = {
    r"8-K.*|6-K": ("current report", SignalType.OTHER, 0.24),
    r"10-K.*|20-F|40-F": ("annual report", SignalType.EARNINGS, 0.38),
    r"10-Q.*": ("quarterly report", SignalType.EARNINGS, 0.36),
    r"NT (10-[KQ]|20-F)": ("accounts will be late", SignalType.LEGAL, 0.64),
    r"(SC|SCHEDULE) 13D": ("active holder above 5%", SignalType.CAPITAL, 0.68),
    r"(SC|SCHEDULE) 13G": ("passive holder above 5%", SignalType.CAPITAL, 0.22),
    r"(SC|SCHEDULE) (TO-T|14D-?9|13E-?3)": ("offer for the company", SignalType.MERGER, 0.74),
    r"(SC|SCHEDULE) TO-[IC]": ("tender offer notice", SignalType.CAPITAL, 0.40),
    r"(DEF|PRE)M14[AC]|[SF]-4|425": ("merger papers", SignalType.MERGER, 0.40),
    r"(DEF|PRE)[CN]14A|DFAN14A": ("proxy contest", SignalType.MANAGEMENT, 0.48),
    r"[SF]-[13](ASR)?|424B[1457]": ("securities offering", SignalType.CAPITAL, 0.37),
    r"424B.*|FWP": ("offering terms", SignalType.CAPITAL, 0.14),
    r"25(-NSE)?|15-.*": ("a security leaves its listing", SignalType.CAPITAL, 0.42),
    r"[345]|144": ("insider's holdings or trade", SignalType.INSIDER, 0.15),
}
_OTHER_FORM: Row = ("routine filing", SignalType.ROUTINE_NEWS, 0.12)
_AMENDMENT_CAP = 0.45
_SMALLEST_RATE_STEP = 0.05
_HALTS: dict[str, Row] = {
    r"T1": ("news pending", SignalType.OTHER, 0.80),
    r"T2": ("news released", SignalType.OTHER, 0.68),
    r"T3": ("news out, trading to resume", SignalType.OTHER, 0.50),
    r"T6": ("extraordinary market activity", SignalType.OTHER, 0.62),
    r"T12": ("the exchange wants information", SignalType.LEGAL, 0.78),
    r"H10": ("suspended by the SEC", SignalType.LEGAL, 0.90),
    r"H4|H9|H11": ("compliance or regulatory concern", SignalType.LEGAL, 0.80),
    r"LUD[PS]|M|T5|T7": ("volatility pause", SignalType.OTHER, 0.46),
    r"MWC[0-3]": ("market-wide circuit breaker", SignalType.MACRO_EVENT, 0.92),
    r"MWCQ|R[1249]|C\d+": ("trading to resume", SignalType.OTHER, 0.38),
    r"IPO.*|M[12]|O1|T8": ("listing or technical matter", SignalType.ROUTINE_NEWS, 0.22),
    r"D": ("security deleted from the exchange", SignalType.CAPITAL, 0.50),
}
_OTHER_HALT: Row = ("reason unknown", SignalType.OTHER, 0.45)
_BANK_TITLES: dict[str, Row] = {
    r"(federal reserve issues )?fomc statement.*": ("Fed decision", SignalType.MACRO_EVENT, 0.62),
    r"bank rate (increased|reduced).*": ("rate change", SignalType.MACRO_EVENT, 0.66),
    r"minutes of the federal open market.*": ("Fed minutes", SignalType.MACRO_EVENT, 0.42),
    # These come out beside a decision or long after one, and would alert a second time.
    r"federal (reserve|open market) .*(economic projections|longer-run goals|meeting schedule).*": (
        "Fed papers",
        SignalType.MACRO_EVENT,
        0.40,
    ),
    r"(monetary policy (decision|statement|summary)|statement on monetary policy|bank rate).*": (
        "central-bank decision",
        SignalType.MACRO_EVENT,
        0.48,
    ),
}
_AGENCY_TYPES = (SignalType.LEGAL, SignalType.MACRO_EVENT)

REMINDER = Event(
    name="scheduled event that has not happened yet",
    type=SignalType.MACRO_EVENT,
    impact=0.40,
    reach="economy",
)


def stated_event(item: Item, title: ParsedText) -> Event | None:
    """The event that the item's facts establish, whatever its prose says."""
    facts = item.facts
    if facts.reminder:
        return REMINDER
    if facts.halt_code:
        row = _look_up(_HALTS, facts.halt_code) or _OTHER_HALT
        return _event(f"trading halt {facts.halt_code[:8]}", row)
    if facts.form:
        return _filing(facts.form, facts, title)
    if "rate_actual" in facts.figures:
        return _rate_decision(facts.figures)
    if "actual" in facts.figures:
        return _release(facts.figures, title)
    return None


def bank_statement(item: Item) -> Event | None:
    """A central bank's own title, which never says what was decided."""
    row = _look_up(_BANK_TITLES, item.title[:200])
    return _event("official statement", row) if row else None


def _filing(form: str, facts: Facts, title: ParsedText) -> Event:
    base = form.upper().removesuffix("/A")
    known = [number for number in facts.form_items if number in _8K_ITEMS]
    if known and base.startswith("8-K"):
        number = max(known, key=lambda number: _8K_ITEMS[number][2])
        return _event(f"{form[:16]} item {number}", _8K_ITEMS[number])
    name, kind, impact = _look_up(_FORMS, base) or _OTHER_FORM
    if kind is SignalType.INSIDER and facts.figures.get("value_usd"):
        name, impact = _insider_trade(facts.figures, title)
    elif (stake := facts.figures.get("stake_percent")) is not None:
        name = name.replace("above 5%", f"with {stake:g}%")
    if base != form.upper():
        name, impact = f"amended, {name}", min(impact * 0.8, _AMENDMENT_CAP)
    return _event(f"form {form[:16]}", (name, kind, impact))


def _insider_trade(figures: Figures, title: ParsedText) -> tuple[str, float]:
    """Insiders sell for many reasons and buy for one, so a purchase counts for more."""
    value_usd = abs(figures["value_usd"])
    if figures.get("planned", title.mentions("PLANNED")):
        return "planned insider trade", 0.28 if value_usd >= 1e8 else 0.14
    if title.mentions("bought", "buys", "purchase", "purchased", "purchases"):
        return "insider purchase", 0.56 if value_usd >= 1e6 else 0.40 if value_usd >= 1e5 else 0.24
    return "insider sale", 0.50 if value_usd >= 1e8 else 0.36 if value_usd >= 1e7 else 0.18


def _rate_decision(figures: Figures) -> Event | None:
    rate = figures["rate_actual"]
    if abs(rate - figures.get("rate_forecast", rate)) >= _SMALLEST_RATE_STEP:
        name, impact = "not the rate that was forecast", 0.86
    elif "rate_previous" not in figures:
        return None
    elif abs(step := rate - figures["rate_previous"]) >= _SMALLEST_RATE_STEP:
        name, impact = "rates raised" if step > 0 else "rates cut", 0.72
    else:
        name, impact = "rates unchanged", 0.46
    return _event("official statement", (name, SignalType.MACRO_EVENT, impact))


def _release(figures: Figures, title: ParsedText) -> Event:
    expected = figures.get("forecast", figures.get("previous"))
    is_key = title.mentions("KEY_INDICATOR", "RATE")
    if expected is None:
        return _event("data release", ("no figure to compare", SignalType.MACRO_EVENT, 0.38))
    against = "the forecast" if "forecast" in figures else "the previous figure"
    gap = round(figures["actual"] - expected, 6)
    surprise = min(abs(gap) / _notable_gap(expected, figures["actual"], title), 2)
    impact = (0.42 + 0.2 * surprise) if is_key else (0.30 + 0.1 * surprise)
    if "forecast" not in figures and not title.mentions("CENTRAL_BANK"):
        impact = min(impact, 0.55)
    side = "above" if gap > 0 else "below" if gap < 0 else "in line with"
    return _event("data release", (f"{side} {against}", SignalType.MACRO_EVENT, impact))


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


def _event(source: str, row: Row) -> Event:
    name, kind, impact = row
    return Event(
        name=f"{source}: {name}",
        type=kind,
        impact=impact,
        reach="economy" if kind is SignalType.MACRO_EVENT else "company",
        official=kind in _AGENCY_TYPES and source != "data release",
    )
