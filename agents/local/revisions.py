"""Tells a forecast that was lowered from its two figures, where no word says so."""

import re

_FIGURE = re.compile(
    r"(?<![\w.])(?P<currency>[$€£¥])?(?P<number>\d{1,9}(?:,\d{3}){0,4}(?:\.\d{1,4})?)"
    r" ?(?P<unit>%|(?:billion|bln|bn|b|million|mln|mn|m)\b)?",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:prior|previous|previously|earlier|had (?:seen|forecast|expected)|saw|was|from)\b",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:versus|vs|against|compared|instead of|rather than)\b", re.IGNORECASE)
_ANALYSTS = re.compile(r"\b(?:consensus|street|analysts|estimates?|est)\b", re.IGNORECASE)
_OTHER_YARDSTICK = re.compile(r"last year|year[ -](?:ago|earlier)|prior[ -]year", re.IGNORECASE)
_MARGIN = re.compile(r"(?:\+/-|±|plus or minus) ?\S+")
_SCALES = {"b": 1e9, "m": 1e6}
_LOWERED_BELOW, _FAR_SHORT_BELOW = 0.96, 0.80


def is_revised_down(text: str) -> bool:
    """Whether "$5.50 to $6.20, versus $6.80 previously" or "from 8% to 3%" is a real step down.

    Against analysts' figure, rather than the company's own, only a wide gap counts.
    """
    own = _EARLIER.search(text)
    earlier = own or _ANALYSTS.search(text)
    if not earlier or _OTHER_YARDSTICK.search(text):
        return False
    divide = (_CONTRAST.search(text) or earlier).start()
    new, old = _amounts(text[:divide]), _amounts(text[divide:])
    if not new and len(old) == 2 and earlier[0].lower() == "from":
        old, new = old[:1], old[1:]
    if not (new and old) or new[-1][0] != old[0][0]:
        return False
    kind = old[0][0]
    bound = _LOWERED_BELOW if own else _FAR_SHORT_BELOW
    return _middle(new[-2:], kind) < _middle(old[:2], kind) * bound


def _amounts(text: str) -> list[tuple[str, float]]:
    """Sums of money and percentages. A range's first figure takes the scale of its second."""
    amounts, scale = [], 1.0
    for currency, number, unit in reversed(_FIGURE.findall(_MARGIN.sub("", text))):
        if currency or unit:
            scale = _SCALES.get(unit[0].lower(), 1.0) if unit else scale
            amounts.append(("%" if unit == "%" else "$", float(number.replace(",", "")) * scale))
    return amounts[::-1]


def _middle(amounts: list[tuple[str, float]], kind: str) -> float:
    values = [value for unit, value in amounts if unit == kind]
    return sum(values) / len(values)
