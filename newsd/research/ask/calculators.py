"""The arithmetic: over one company's periods, then across companies or figures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from newsd.research.ask.answer import Text, ask_back, not_known
from newsd.research.ask.measures import Measure
from newsd.research.ask.phrasing import amount, gap, joined, period_name, working
from newsd.research.ask.query import Operation, Query
from newsd.research.facts.citations import Citation, cite
from newsd.research.facts.financials import Figure, mean, total
from newsd.research.facts.fiscal import Period
from newsd.research.facts.metrics import MetricKind


@dataclass(frozen=True)
class Calculation:
    text: Text
    figure: Figure | None
    """None for a list, which has no one value."""
    citations: tuple[Citation, ...]
    label: Text
    """What tells it from the results beside it."""


def over_periods(query: Query, measure: Measure, periods: Sequence[Period]) -> Calculation:
    operation = query.operation
    if operation is Operation.DIFFERENCE and len(periods) == 1 and query.step:
        periods = [periods[0], periods[0].shifted(-query.step)]
    if operation in (Operation.GROWTH, Operation.CHANGE, Operation.COMPOUND_GROWTH):
        first, last = min(periods), max(periods)
        if first == last and operation is Operation.COMPOUND_GROWTH:
            raise ask_back("Between which two fiscal years?", "请问是哪两个财年之间？")
        first = first.shifted(-(query.step or 4)) if first == last else first
        is_off_step = query.step and last.last - first.last != query.step
        if len(periods) > 1 and (query.of_growth_rates or is_off_step):
            each = [_change(operation, measure, p.shifted(-(query.step or 4)), p) for p in periods]
            together = query.of_growth_rates or Operation.EACH
            return across(query.model_copy(update={"operation": together}), each)
        return _change(operation, measure, first, last)
    results = [value(measure, period) for period in periods]
    is_added = operation is Operation.TOTAL or (operation is Operation.VALUE and query.is_range)
    if is_added and not query.pick:
        adds_up = (
            measure.metric.kind is MetricKind.FLOW and not measure.whole and not _overlap(periods)
        )
        query = query.model_copy(
            update={"operation": Operation.TOTAL if adds_up else Operation.EACH}
        )
    return across(query, results)


def value(measure: Measure, period: Period) -> Calculation:
    figure = measure.at(period)
    name, when, size = measure.name, measure.when(period), amount(figure)
    verb = "stood at" if measure.metric.is_at_a_date else "came to"
    text = Text(f"{name.en} {when.en} {verb} {size.en}.", f"{name.zh}在{when.zh}为{size.zh}。")
    if figure.first_filed_as is not None:
        was = amount(replace(figure, value=figure.first_filed_as))
        note = Text(
            f"That is as restated; it was first filed as {was.en}.",
            f"此为重述后的数字，最初披露为{was.zh}。",
        )
        text = joined([text, note])
    elif len(figure.working) > 1:
        sum_ = working(figure)
        text = Text(f"{text.en[:-1]}: {sum_.en}.", f"{text.zh[:-1]}，即{sum_.zh}。")
    return Calculation(text, figure, _cited(measure, figure), period_name(period))


def across(query: Query, results: Sequence[Calculation]) -> Calculation:
    """Several results side by side, and what the question asks of them together."""
    if len(results) == 1:
        return results[0]
    texts = [result.text for result in results]
    citations = tuple(dict.fromkeys(c for result in results for c in result.citations))
    figures = [result.figure for result in results if result.figure]
    conclusion = None
    if len(figures) == len(results) and len({figure.unit for figure in figures}) == 1:
        conclusion = _conclusion(query, figures, [result.label for result in results])
    elif len(figures) == len(results) and (query.pick or query.operation is not Operation.VALUE):
        texts.append(
            Text("They are in different units, so they are not compared.", "单位不同，无法比较。")
        )
    if not conclusion:
        return Calculation(joined(texts), None, citations, results[0].label)
    return Calculation(joined([conclusion[0], *texts]), conclusion[1], citations, results[0].label)


def _conclusion(
    query: Query, figures: Sequence[Figure], labels: Sequence[Text]
) -> tuple[Text, Figure] | None:
    operation, is_pair = query.operation, len(figures) == 2
    order = sorted(range(len(figures)), key=lambda n: -figures[n].value)
    high, low = order[0], order[-1]
    if operation is Operation.DIFFERENCE and is_pair:
        difference = figures[high].plus(figures[low], -1)
        size, (above, below) = gap(difference), (labels[high], labels[low])
        text = Text(
            f"The figure for {above.en} is {size.en} above that for {below.en}.",
            f"{above.zh}比{below.zh}高{size.zh}。",
        )
        return text, figures[0].plus(figures[1], -1) if query.is_signed else difference
    if operation is Operation.PERCENT_DIFFERENCE and is_pair:
        found = figures[0].plus(figures[1], -1).over(figures[1], "%")
        return _named(
            Text(f"{labels[0].en} against {labels[1].en}", f"{labels[0].zh}相对{labels[1].zh}"),
            found,
        )
    if operation in (Operation.RATIO, Operation.SHARE) and is_pair and len(query.metrics) == 1:
        is_share = operation is Operation.SHARE
        part, whole = (low, high) if is_share and not query.is_signed else (0, 1)
        found = figures[part].over(figures[whole], "%" if is_share else "x")
        return _named(joined([labels[part], labels[whole]], " over ", "除以"), found)
    if operation is Operation.TOTAL and figures[0].unit not in ("%", "x"):
        return _named(Text("Total", "合计"), total(figures))
    if operation is Operation.AVERAGE:
        average = mean(figures)
        rounded = round(average.value, 0 if abs(average.value) > 1e4 else 4)
        return _named(Text("Average", "平均"), replace(average, value=rounded))
    if query.pick:
        best = high if query.pick > 0 else low
        word = Text("Highest", "最高") if query.pick > 0 else Text("Lowest", "最低")
        return Text(f"{word.en}: {labels[best].en}.", f"{word.zh}的是{labels[best].zh}。"), figures[
            best
        ]
    return None


def _named(name: Text, figure: Figure | None) -> tuple[Text, Figure] | None:
    if not figure:
        return None
    size = amount(figure)
    return Text(f"{name.en}: {size.en}.", f"{name.zh}：{size.zh}。"), figure


def _change(operation: Operation, measure: Measure, first: Period, last: Period) -> Calculation:
    if first.quarters != last.quarters and not measure.metric.is_at_a_date:
        raise ask_back(
            "Those periods differ in length. Which two years or quarters do you mean?",
            "这两个期间长度不同。请问要比较哪两个财年或季度？",
        )
    old, new = measure.at(first), measure.at(last)
    if "shares" in old.unit:
        pair = measure.books.comparable(measure.metric, first, last)
        if not pair:
            raise not_known(
                "a stock split lies between those periods, and no filing restates both.",
                "两个期间之间有过拆股，且没有财报同时重述这两个期间。",
            )
        old, new = pair
    change = new.plus(old, -1)
    growth = None if old.unit == "%" else change.over(old, "%")
    name, size = measure.name, gap(change)
    verb = Text("rose", "增加") if change.value >= 0 else Text("fell", "减少")
    start, end, was, now = measure.when(first), measure.when(last), amount(old), amount(new)
    rate = amount(growth) if growth else None
    en, zh = (f" ({rate.en})", f"（{rate.zh}）") if rate else ("", "")
    text = Text(
        f"{name.en} {verb.en} by {size.en}{en}, from {was.en} {start.en} to {now.en} {end.en}.",
        f"{name.zh}从{start.zh}的{was.zh}变为{end.zh}的{now.zh}，{verb.zh}{size.zh}{zh}。",
    )
    figure = change if operation is Operation.CHANGE or old.unit == "%" else growth
    if operation is Operation.COMPOUND_GROWTH:
        figure = _compounded(old, new, (last.last - first.last) / 4)
        if named := _named(Text("Compound annual growth", "年复合增长率"), figure):
            text = joined([named[0], text])
    if not figure:
        note = Text(
            "A growth rate from a loss or from zero has no meaning.",
            "基期为负或为零，增长率没有意义。",
        )
        text = joined([text, note])
    return Calculation(text, figure, _cited(measure, change), period_name(last))


def _compounded(old: Figure, new: Figure, years: float) -> Figure | None:
    if old.value <= 0 or new.value <= 0:
        return None
    return Figure(
        ((new.value / old.value) ** (1 / years) - 1) * 100, "%", old.sources + new.sources
    )


def _overlap(periods: Sequence[Period]) -> bool:
    ordered = sorted(periods)
    return any(a.last >= b.first for a, b in pairwise(ordered))


def _cited(measure: Measure, figure: Figure) -> tuple[Citation, ...]:
    return tuple(cite(measure.books.filer, fact) for fact in dict.fromkeys(figure.sources))
