"""A story's figures, merged from the items that report it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from newsd.core.item import Item
from newsd.core.reading import Figure, Role
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.story import StoryFact

_AUTHORITY = {Origin.FILING: 3, Origin.AGENCY: 3, Origin.COMPANY: 2, Origin.PRESS: 1}
_SAME_FOR_BOTH_SIDES = ("deal_value", "price_per_share", "stake", "settlement")
_CORRECTION = re.compile(r"\W*(?:correct(?:ed|ion|ing)\b|更正)|.*\(correct(?:ed|ion)\)", re.I)


class StatedFigure(NamedTuple):
    figure: Figure
    item: Item


def figures_of(items: Sequence[Item]) -> list[StatedFigure]:
    """One figure for each name and period, with the item that states it, as first reported.

    A figure is taken whole, so a value never meets another report's consensus.
    """
    stated = list(_stated(items))
    rivals: dict[tuple[str, str | None], list[StatedFigure]] = {}
    for each in stated:
        period = each.figure.period or _implied_period(each.figure, stated)
        rivals.setdefault((each.figure.name, period), []).append(each)
    return [max(_uncorrected(each), key=_preference) for each in rivals.values()]


def later_conflicts(shown: StatedFigure, items: Sequence[Item]) -> list[StatedFigure]:
    """The values that later reports give in place of this one, each as it was first stated."""
    stated = list(_stated(items))

    def period_of(figure: Figure) -> str | None:
        return figure.period or _implied_period(figure, stated) or shown.figure.period

    rivals = [
        each
        for each in stated
        if _may_measure_the_same(each.figure, shown.figure)
        and period_of(each.figure) == period_of(shown.figure)
    ]
    return [
        each
        for place, each in enumerate(rivals)
        if each.item.published_at >= shown.item.published_at and each.item.id != shown.item.id
        if not any(_agree(each.figure, known) for known, _ in (shown, *rivals[:place]))
    ]


def facts_of(items: Sequence[Item]) -> tuple[StoryFact, ...]:
    """The figures as plain facts. A range gives two, whose names end in `_low` and `_high`.

    A name that the story has for several periods also says which: `revenue_guidance_q3_low`.
    """
    figures = figures_of(items)
    names = [figure.name for figure, _ in figures]
    facts: list[StoryFact] = []
    for figure, item in figures:
        name = figure.name
        if figure.period and names.count(name) > 1:
            name = f"{name}_{figure.period.lower()}"
        values = {name: figure.value}
        if figure.high is not None:
            values = {f"{name}_low": figure.value, f"{name}_high": figure.high}
        facts += [
            StoryFact(name=each, value=value, unit=figure.unit, item_id=item.id)
            for each, value in values.items()
        ]
    return tuple(facts)


def _stated(items: Sequence[Item]) -> Iterator[StatedFigure]:
    """The figures in reports of fact about the company of the story's first such report."""
    reports = [
        (item, reading)
        for item in sorted(items, key=lambda item: item.published_at)
        if (reading := item.reading) and reading.is_fact
        if reading.role.takes_part and origin_of(item) is not Origin.SOCIAL
    ]
    subjects = [reading.ticker for _, reading in reports if reading.role is Role.SUBJECT]
    for item, reading in reports:
        is_own = reading.role is Role.SUBJECT and reading.ticker == subjects[0]
        for figure in reading.figures:
            if is_own or figure.name in _SAME_FOR_BOTH_SIDES:
                yield StatedFigure(figure, item)


def _implied_period(figure: Figure, stated: Sequence[StatedFigure]) -> str | None:
    """The period that other reports give to a figure which names none."""
    dated = [each for each, _ in stated if each.name == figure.name and each.period]
    if same := [each for each in dated if abs(each.value - figure.value) <= abs(each.value) / 50]:
        return same[0].period
    if figure.is_forecast:
        return None
    return min((each.period for each in dated), key=lambda period: period == "FY", default=None)


def _uncorrected(rivals: Sequence[StatedFigure]) -> list[StatedFigure]:
    """Without any figure that its own publisher went on to replace."""
    latest: dict[tuple[str, str | None], StatedFigure] = {}
    for each in rivals:
        publisher = (each.item.source, each.item.publisher)
        earlier = latest.get(publisher)
        if not earlier or _replaces(each, earlier):
            latest[publisher] = each
    return list(latest.values())


def _replaces(later: StatedFigure, earlier: StatedFigure) -> bool:
    """A correction does. So does another value, unless it only rounds or drops a consensus."""
    if _CORRECTION.match(later.item.title):
        return True
    new, old = later.figure, earlier.figure
    if (new.expected is None) != (old.expected is None):
        return old.expected is None
    return not _rounds(new.value, old.value) or (new.high, new.expected) != (old.high, old.expected)


def _may_measure_the_same(one: Figure, other: Figure) -> bool:
    """A bare EPS may be the adjusted one or the GAAP one."""
    names = {one.name, other.name}
    is_alike = len(names) == 1 or names in ({"eps", "eps_adjusted"}, {"eps", "eps_gaap"})
    return is_alike and one.unit == other.unit


def _agree(one: Figure, other: Figure) -> bool:
    ends = (one.value, other.value), (one.high or one.value, other.high or other.value)
    return all(_rounds(a, b) or _rounds(b, a) for a, b in ends)


def _rounds(rough: float, exact: float) -> bool:
    return rough in (float(f"{exact:.{digits}g}") for digits in (1, 2, 3, 4, 5, 15))


def _preference(stated: StatedFigure) -> tuple[bool, bool, int]:
    """A correction first, whoever publishes it."""
    figure, item = stated
    is_correction = bool(_CORRECTION.match(item.title))
    return is_correction, figure.expected is not None, _AUTHORITY.get(origin_of(item), 0)
