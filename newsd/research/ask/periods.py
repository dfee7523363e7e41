"""From the periods that a question names to a company's own quarters."""

from datetime import date, timedelta

from newsd.research.ask.answer import ask_back, not_known
from newsd.research.ask.period_refs import MAX_PERIODS, SOME_QUARTER, PeriodRef
from newsd.research.ask.query import Operation, Query
from newsd.research.facts.financials import Financials
from newsd.research.facts.fiscal import Period, month_of
from newsd.research.facts.metrics import Metric, MetricKind, metrics

# Every report has one of these, so they show how far the filings reach.
_ALWAYS_FILED = ("revenue", "net_income", "assets")
_COMPARISONS = (Operation.GROWTH, Operation.CHANGE, Operation.COMPOUND_GROWTH)


def periods_of(query: Query, books: Financials, metric: Metric) -> list[Period]:
    whens = query.whens
    if not whens and query.is_about_now and metric.is_at_a_date:
        whens = (PeriodRef(is_latest=True),)
    is_of_each = query.pick or query.operation in (Operation.EACH, Operation.AVERAGE)
    if is_of_each and len(whens) == 1 and whens[0].part == SOME_QUARTER:
        whens = tuple(whens[0].but(part=(n, n)) for n in (1, 2, 3, 4))
    anchors = [when for when in whens if when.is_anchored]
    if any(when.part == SOME_QUARTER for when in whens):
        raise ask_back("Which quarter do you mean?", "请问是哪个季度？")
    if not anchors or any(when.part and not when.is_anchored for when in whens):
        raise ask_back(
            "Which fiscal year or quarter do you mean? You can also say “the latest year”.",
            "请问是哪个财年或季度？也可以说“最近一个财年”。",
        )
    periods = [_resolve(when, books, metric) for when in anchors]
    relative = [periods[0].shifted(when.shift) for when in whens if not when.is_anchored]
    is_shifted = relative and query.is_relative_only
    periods = relative if is_shifted else periods + relative
    is_run = len(anchors) == 1 - anchors[0].shift // periods[0].quarters > 1
    is_end_to_end = query.operation in _COMPARISONS and not query.of_growth_rates
    if is_run and anchors[0].is_latest and is_end_to_end:  # growth over three years has four ends
        periods.insert(0, periods[0].shifted(-periods[0].quarters))
    if query.is_range and len(periods) == 2:
        first, last = sorted(periods)
        step = 1 if first.quarters == 1 and query.operation not in _COMPARISONS else 4
        between = [first.shifted(n) for n in range(0, last.last - first.last, step)]
        if len(between) >= MAX_PERIODS:
            raise not_known(f"that is over {MAX_PERIODS} periods.", f"超过了{MAX_PERIODS}个期间。")
        periods = [*between, last]
    is_lone = len(periods) == len(query.tickers) == len(query.metrics) == 1
    is_of_its_year = is_lone and query.operation is Operation.SHARE and not query.unexplained
    if is_of_its_year and metric.kind is MetricKind.FLOW and periods[0].quarters < 4:
        periods.append(Period.of(periods[0].year, 1, 4))  # "What share of 2024's came in Q1?"
    if metric.is_at_a_date:  # a year and its last quarter have one balance sheet
        return list({period.last: period for period in periods}.values())
    return list(dict.fromkeys(periods))


def _resolve(when: PeriodRef, books: Financials, metric: Metric) -> Period:
    if when.ends:
        period = _ending(when, when.ends, books, metric)
    elif when.year and when.is_calendar:
        first, last = when.part or (1, 4)
        day = date(when.year + last // 4, last % 4 * 3 + 1, 1) - timedelta(days=1)
        period = _ending(PeriodRef(quarters=last - first + 1), day, books, metric)
    elif when.year:
        period = _of_year(when, when.year, books)
    else:
        period = _latest(when, books, metric)
    if when.is_trailing:
        period = Period.ending(period.last, 4)
    if when.is_opening and metric.is_at_a_date:
        period = period.shifted(-period.quarters)
    elif when.is_opening:
        raise ask_back("Which quarter or year do you mean?", "请问是哪个季度或财年？")
    return period.shifted(when.shift)


def _of_year(when: PeriodRef, year: int, books: Financials) -> Period:
    ends = books.calendar.ends
    if when.month:
        in_year = (n for n in ends if n // 4 == year and month_of(ends[n]).month == when.month)
        last = next(in_year, None)
        if last is None:
            raise ask_back("Which fiscal quarter do you mean?", "请问是哪个财季？")
        return Period(last, last)
    if when.is_named_by_end and not when.part:
        ending = (n // 4 for n in ends if n % 4 == 3 and month_of(ends[n]).year == year)
        year = next(ending, year)
    return Period.of(year, *when.part or (1, 4))


def _ending(when: PeriodRef, day: date, books: Financials, metric: Metric) -> Period:
    last = books.calendar.quarter_ending(day)
    if last is None and when.is_month:
        months = {n: month_of(end).replace(day=1) for n, end in books.calendar.ends.items()}
        in_month = (n for n, end in books.calendar.ends.items() if f"{end:%Y%m}" == f"{day:%Y%m}")
        last = next((n for n in months if months[n] == day.replace(day=1)), next(in_month, None))
    if last is None:
        named = f"{day:%Y-%m}" if when.is_month else day
        raise not_known(
            f"no period on file for {books.filer.ticker} ends at {named}.",
            f"已载入的{books.filer.ticker}财报中没有截至{named}的期间。",
        )
    if when.quarters == 0:
        return Period(last - last % 4, last)
    if when.quarters or when.is_trailing or metric.is_at_a_date:
        return Period.ending(last, when.quarters or (4 if last % 4 == 3 else 1))
    if last % 4 == 3 and not when.is_month:
        return Period.ending(last, 4)
    raise ask_back(
        "Do you mean the quarter or the year that ended then? Single months are not filed.",
        "请问是截至该日的季度还是全年？财报中没有单月数据。",
    )


def _latest(when: PeriodRef, books: Financials, metric: Metric) -> Period:
    """The latest period that was filed. The latest with this figure may be years old."""
    quarters = None if when.quarters == 4 and not when.is_trailing else 1
    filed = (books.latest(metrics()[name], quarters) for name in _ALWAYS_FILED)
    own = books.latest(metric, quarters)
    newest = max(filter(None, (*filed, own)), default=None) or books.latest(metric, None)
    if not newest:
        ticker = books.filer.ticker
        raise not_known(f"no such period is on file for {ticker}.", f"没有{ticker}该期间的财报。")
    if when.part:
        return Period.of(newest.year, *when.part)
    if when.quarters == 0:
        return Period(newest.last - newest.last % 4, newest.last)
    if when.quarters is None and not when.is_trailing:
        # Some figures are given only once a year.
        recent = own or books.latest(metric, None)
        newest = recent if recent and newest.last - recent.last < 4 else newest
        return Period.ending(newest.last, 4 if newest.last % 4 == 3 else 1)
    return newest
