"""What happened in a story, as a label and lines of figures. It claims only what is certain."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from newsd.config.destinations import Language
from newsd.core.item import Item
from newsd.core.quote import Quote
from newsd.core.reading import EventKind, Figure, Reading, Role, Stage
from newsd.stories.event_wording import event_in_words
from newsd.stories.facts import StatedFigure, figures_of, later_conflicts
from newsd.stories.figure_wording import NAMES, comparison, in_words, period_in_words
from newsd.text.phrase import Phrase

_PER_SHARE = ("eps_adjusted", "eps", "eps_gaap", "ffo")
_PROFIT = ("profit_adjusted", "profit")
_EARNINGS = (*_PER_SHARE, "revenue", *_PROFIT)
_MAX_FORECASTS = 3
_MAX_CONFLICTS = 2
_LAST_QUARTERS = {"Q1": 1, "Q2": 2, "H1": 2, "Q3": 3, "Q4": 4, "H2": 4}
_ALSO_REPORTED = Phrase("also reported: ", "另有报道：")
_RESULTS = Phrase("Results", "业绩")
_EPS = Phrase("EPS", "每股收益")
_MEASURES = {
    "revenue": Phrase("revenue", "营收"),
    "ffo": Phrase("FFO", "营运资金"),
    **dict.fromkeys(_PROFIT, Phrase("profit", "利润")),
}
_VERDICTS = {
    (1,): Phrase("beat", "超预期"),
    (-1,): Phrase("miss", "不及预期"),
    (-1, 1): Phrase("mixed", "好坏参半"),
    (): Phrase("in line", "符合预期"),
}
_GUIDANCE_VERDICTS = {
    (1,): Phrase("guidance above", "指引高于预期"),
    (-1,): Phrase("guidance below", "指引低于预期"),
    (-1, 1): Phrase("guidance mixed", "指引好坏参半"),
}


@dataclass(frozen=True)
class Description:
    label: str | None = None
    """Such as "Q2 results: beat, guidance below". None if newsd cannot say what happened."""
    lines: tuple[str, ...] = ()
    sources: tuple[Item, ...] = ()
    """For each line, the item that states its figures."""
    ticker: str | None = None
    """The company that the label is about."""
    kind: EventKind = EventKind.OTHER
    has_earnings: bool = False
    """The first line gives the period's earnings or revenue."""


def describe(
    items: Sequence[Item], language: Language, quotes: Sequence[Quote] = ()
) -> Description:
    """Describe one story's items. The first certain reading at the furthest stage names it.

    A reported move in the shares is left out if one of the `quotes`, shown beside it, is newer.
    """
    readings = [item.reading for item in items if item.reading and _may_label(item.reading)]
    if not readings:
        return Description()
    furthest = max(readings, key=lambda each: list(Stage).index(each.stage))
    figures = [each for each in figures_of(items) if each.figure.measure in NAMES]
    results = [each for each in readings if each.kind is EventKind.RESULTS]
    # A fourth quarter and its year are reported together, and most figures are the quarter's.
    periods = (each.period for each in results if each.period)
    period = min(periods, key=lambda each: each == "FY", default=None)
    reported, forecasts = _reported(figures, period) if results else [], _forecasts(figures, period)
    conflicts = {each.figure: later_conflicts(each, items) for each in (*reported, *forecasts)}
    named = (each for each in readings if each.stage is furthest.stage and each.event)
    reading = results[0] if results else next(named, furthest)
    undisputed = (_undisputed(each, conflicts) for each in (reported, forecasts))
    label = _results_label(period, *undisputed) if results else event_in_words(reading)
    if label is None:
        return Description()
    lines: list[tuple[str, Item]] = []
    for group in (reported, *([each] for each in forecasts)):
        rivals = [rival for figure, _ in group for rival in conflicts[figure][-_MAX_CONFLICTS:]]
        lines += [*_lines(group, language), *_lines(rivals, language, _ALSO_REPORTED)]
    priced_at = [quote.traded_at for quote in quotes if quote.ticker == reading.ticker]
    others = (
        each
        for each in figures
        if each.figure.measure not in _EARNINGS
        if each.figure.name != "share_move" or all(at < each.item.published_at for at in priced_at)
    )
    lines += _lines(sorted(others, key=_display_order), language)
    return Description(
        label=label.say(language),
        lines=tuple(text for text, _ in lines),
        sources=tuple(item for _, item in lines),
        ticker=reading.ticker,
        kind=reading.kind,
        has_earnings=bool(reported),
    )


def _may_label(reading: Reading) -> bool:
    is_a_party = reading.role is Role.PARTY and reading.kind.is_two_sided
    return reading.is_certain and reading.is_fact and (reading.role is Role.SUBJECT or is_a_party)


def _reported(figures: Sequence[StatedFigure], period: str | None) -> list[StatedFigure]:
    """The period's earnings and revenue, one figure for each."""
    own = [each for each in figures if not each.figure.is_forecast]
    return _earnings_and_revenue(
        [e for e in own if not period or e.figure.period in (period, None)]
    )


def _forecasts(figures: Sequence[StatedFigure], reported: str | None) -> list[StatedFigure]:
    """The nearest period first. If there are too many, those with a consensus are kept."""
    guided = [each for each in figures if each.figure.is_forecast]
    periods = _nearest_first({figure.period or "" for figure, _ in guided}, reported)
    found = [
        each
        for period in periods
        for each in _earnings_and_revenue([g for g in guided if (g.figure.period or "") == period])
    ]
    kept = sorted(found, key=lambda each: each.figure.expected is None)[:_MAX_FORECASTS]
    return [each for each in found if each in kept]


def _nearest_first(periods: set[str], reported: str | None) -> list[str]:
    """Quarters and halves in the order in which they will end, then the year, then no period."""
    # With no results to count from, a fourth quarter beside a first is the earlier of the two.
    last = _LAST_QUARTERS.get(reported or "", 3 if {"Q4", "Q1"} <= periods else 0)

    def distance(period: str) -> tuple[int, bool, bool, str]:
        ahead = (_LAST_QUARTERS[period] - last - 1) % 4 if period in _LAST_QUARTERS else 4
        return ahead, not period, period.startswith("H"), period

    return sorted(periods, key=distance)


def _undisputed(
    figures: Sequence[StatedFigure], conflicts: Mapping[Figure, Sequence[StatedFigure]]
) -> list[StatedFigure]:
    """Without any that another report puts on the other side of its consensus."""
    return [
        each
        for each in figures
        if all(
            comparison(rival) in (None, comparison(each.figure))
            for rival, _ in conflicts[each.figure]
        )
    ]


def _earnings_and_revenue(figures: Sequence[StatedFigure]) -> list[StatedFigure]:
    def best(measures: Sequence[str]) -> StatedFigure | None:
        found = (each for each in figures if each.figure.measure in measures)
        return min(found, key=_preference, default=None)

    return [each for each in (best(_PER_SHARE) or best(_PROFIT), best(["revenue"])) if each]


def _preference(stated: StatedFigure) -> tuple[bool, bool, int]:
    """A figure with its consensus, then a bare beat or miss, then a bare figure."""
    figure = stated.figure
    return figure.expected is None, not figure.is_surprise, _display_order(stated)


def _display_order(stated: StatedFigure) -> int:
    return list(NAMES).index(stated.figure.measure)


def _results_label(
    period: str | None, reported: Sequence[StatedFigure], forecasts: Sequence[StatedFigure]
) -> Phrase:
    name = _RESULTS
    is_for_the_year = bool(reported) and all(figure.period == "FY" for figure, _ in reported)
    if period and (period != "FY" or is_for_the_year):
        words = period_in_words(period)
        name = Phrase(f"{words.en} results", f"{words.zh}{_RESULTS.zh}")
    verdicts = [*_results_verdict(reported), *_verdict(forecasts, _GUIDANCE_VERDICTS)]
    if not verdicts:
        return name
    return Phrase(
        f"{name.en}: {', '.join(each.en for each in verdicts)}",
        f"{name.zh}：{'，'.join(each.zh for each in verdicts)}",
    )


def _results_verdict(reported: Sequence[StatedFigure]) -> Iterator[Phrase]:
    """If only one measure has a consensus it is named, as the other may have gone the other way."""
    compared = [figure.measure for figure, _ in reported if comparison(figure) is not None]
    for verdict in _verdict(reported, _VERDICTS):
        measure = _MEASURES.get(compared[0], _EPS)
        alone = Phrase(f"{measure.en} {verdict.en}", f"{measure.zh}{verdict.zh}")
        yield alone if len(compared) == 1 else verdict


def _verdict(
    figures: Sequence[StatedFigure], words: dict[tuple[int, ...], Phrase]
) -> Iterator[Phrase]:
    signs = {sign for figure, _ in figures if (sign := comparison(figure)) is not None}
    if signs and (verdict := words.get(tuple(sorted(signs - {0})))):
        yield verdict


def _lines(
    figures: Iterable[StatedFigure], language: Language, opening: Phrase | None = None
) -> Iterator[tuple[str, Item]]:
    """A line has figures from one item only, so that it can name its source."""
    start = opening or Phrase("", "")
    for item, together in groupby(figures, key=lambda each: each.item):
        phrases = [in_words(figure) for figure, _ in together]
        english = start.en + " · ".join(each.en for each in phrases)
        chinese = start.zh + " · ".join(each.zh for each in phrases)
        yield Phrase(english[0].upper() + english[1:], chinese).say(language), item
