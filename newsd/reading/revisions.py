"""Tells from its two figures whether a forecast was raised or lowered, where no word says so."""

import re
from itertools import pairwise
from typing import Literal

from newsd.reading.amounts import Amount, amounts_in, respell_amounts
from newsd.text.figures import COUNT, PERCENT
from newsd.text.normalize import normalize

_EARLIER = r"(?:prior|previous|previously|earlier|had (?:seen|forecast|expected)|saw|was|from)"
_EARLIER_BEFORE = re.compile(rf"\b{_EARLIER}\b[^\d;]{{0,40}}$")
_EARLIER_AFTER = re.compile(r"(?: (?:per|a) share)? (?:previously|earlier|prior|before)\b")
_OTHER_YARDSTICK = re.compile(
    r"last (?:year|quarter)|year[ -](?:ago|earlier)|prior[ -](?:year|quarter)|\by/?o?y\b"
)
_LARGE_COUNT = 1e6
_SMALLEST_CHANGE = 0.001
_MAX_CHARS = 1_000


def _forecast_change(text: str) -> float | None:
    """The change in a forecast against the company's own earlier one: -0.1 is 10% lower.

    It compares the middles of the first such pair, as in "$5.50 to $6.20, versus $6.80 previously"
    or "from 8% to 3%". None if there is no pair. Analysts' figures are not the company's own.
    """
    text = respell_amounts(normalize(text[:_MAX_CHARS])).lower()
    if _OTHER_YARDSTICK.search(text):
        return None
    amounts = [each for each in amounts_in(text) if each.unit or each.value >= _LARGE_COUNT]
    for first, second in pairwise(amounts):
        between = text[first.end : second.start]
        if not _are_alike(first, second):
            continue
        if between == " to " and text.endswith("from ", 0, first.start):
            old, new = first, second
        elif _EARLIER_BEFORE.search(between) or _EARLIER_AFTER.match(text, second.end):
            old, new = second, first
        else:
            continue
        if not _middle(old):
            return None
        change = (_middle(new) - _middle(old)) / abs(_middle(old))
        return -change if re.search(r"\bloss\b", text[: first.start]) and old.value > 0 else change
    return None


def revision_in(text: str) -> Literal["raised", "lowered"] | None:
    """Which way a forecast moved from the company's own earlier figure, if the text gives both."""
    change = _forecast_change(text)
    if change is None or abs(change) < _SMALLEST_CHANGE:
        return None
    return "raised" if change > 0 else "lowered"


def _are_alike(one: Amount, other: Amount) -> bool:
    """Whether they have one unit. A sum may leave out a currency that the other has given."""
    units = {one.unit, other.unit}
    return len(units) == 1 or (COUNT in units and PERCENT not in units)


def _middle(amount: Amount) -> float:
    return amount.value if amount.high is None else (amount.value + amount.high) / 2
