"""Checks that every figure in a text comes from its evidence, with the same unit."""

import calendar
import re
from collections.abc import Iterator
from itertools import pairwise

from newsd.text.figures import COUNT, TextFigure
from newsd.text.numerals import ORDINALS
from newsd.text.tokens import split_terms

_Quantity = tuple[float, str]

_MONTH = "月"
_MONTHS = {
    name.lower(): month
    for names in (calendar.month_name, calendar.month_abbr)
    for month, name in enumerate(names)
    if name
}
_COUNTING_WORDS = ORDINALS | {"dozen": 12}
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")


def unsupported_figures(text: str, evidence: str) -> list[str]:
    """The figures in `text` that `evidence` lacks. $5 billion, $5B and 50亿美元 are one figure.

    A sum may leave out its currency, but no figure may gain a unit or change it.
    """
    known = set(_quantities_in(evidence))
    return [written for written, readings in _claims_in(text) if known.isdisjoint(readings)]


def _claims_in(text: str) -> Iterator[tuple[str, set[_Quantity]]]:
    """Each figure as written, and the quantities that would support it."""
    for term, following in pairwise((*split_terms(text), "")):
        if isinstance(term, str):
            # "10GW" states a figure, but "H100" is a name.
            if digits := _DIGITS.match(term):
                yield term, {_count(digits[0])}
        elif not term.is_bare_word:
            month = [(term.value, _MONTH)] if following == _MONTH else []
            yield term.text, {_quantity(term), *month}


def _quantities_in(evidence: str) -> Iterator[_Quantity]:
    for term in split_terms(evidence):
        if isinstance(term, TextFigure):
            yield _quantity(term)
            if term.is_money:
                yield abs(term.value), COUNT
        elif (word := term.lower()) in _MONTHS:
            yield _MONTHS[word], _MONTH
        elif word in _COUNTING_WORDS:
            yield _COUNTING_WORDS[word], COUNT
        else:
            yield from map(_count, _DIGITS.findall(word))


def _quantity(figure: TextFigure) -> _Quantity:
    """Without its sign, since "fell 5%" restates "-5%"."""
    figure = figure.comparable()
    return abs(figure.value), figure.unit


def _count(digits: str) -> _Quantity:
    return float(digits.replace(",", "")), COUNT
