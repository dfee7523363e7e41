"""Tells a forecast that was lowered from its two figures, where no word says so."""

import re
from statistics import fmean

from newsd.text.figures import COUNT, PERCENT, TextFigure, find_figures
from newsd.text.normalize import normalize

_EARLIER = re.compile(
    r"\b(?:prior|previous|previously|earlier|had (?:seen|forecast|expected)|saw|was|from)\b",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:versus|vs|against|compared|instead of|rather than)\b", re.IGNORECASE)
_ANALYSTS = re.compile(r"\b(?:consensus|street|analysts|estimates?|est)\b", re.IGNORECASE)
_OTHER_YARDSTICK = re.compile(r"last year|year[ -](?:ago|earlier)|prior[ -]year", re.IGNORECASE)
_MARGINS = ("+/", "+/-", "±", "plus or minus")
_LARGE_COUNT = 1e6
_LOWERED_BELOW, _FAR_SHORT_BELOW = 0.96, 0.80


def is_revised_down(text: str) -> bool:
    """Whether "$5.50 to $6.20, versus $6.80 previously" or "from 8% to 3%" is a real step down.

    Against analysts' figure, rather than the company's own, only a wide gap counts.
    """
    text = normalize(text)
    own = _EARLIER.search(text)
    earlier = own or _ANALYSTS.search(text)
    if not earlier or _OTHER_YARDSTICK.search(text):
        return False
    divide = (_CONTRAST.search(text) or earlier).start()
    new, old = _amounts(text[:divide]), _amounts(text[divide:])
    if not new and len(old) == 2 and earlier[0].lower() == "from":
        old, new = old[:1], old[1:]
    if not (new and old) or not _are_alike(new[-1], old[0]):
        return False
    bound = _LOWERED_BELOW if own else _FAR_SHORT_BELOW
    return _middle(new[-2:], like=new[-1]) < _middle(old[:2], like=old[0]) * bound


def _amounts(text: str) -> list[TextFigure]:
    """Sums, rates and large counts, leaving out a margin of error such as "+/- $300M"."""
    return [
        figure.comparable()
        for figure in find_figures(text)
        if (figure.unit or figure.value >= _LARGE_COUNT)
        and not text[: figure.start].rstrip().lower().endswith(_MARGINS)
    ]


def _are_alike(one: TextFigure, other: TextFigure) -> bool:
    """Whether they have one unit. A sum may leave out a currency that the other has given."""
    units = {one.unit, other.unit}
    return len(units) == 1 or (COUNT in units and PERCENT not in units)


def _middle(amounts: list[TextFigure], like: TextFigure) -> float:
    """The mean size. Signs are dropped, as a dash before a figure is often just punctuation."""
    return fmean(abs(figure.value) for figure in amounts if figure.unit == like.unit)
