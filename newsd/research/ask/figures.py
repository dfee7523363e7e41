"""Answering a question about figures."""

from dataclasses import replace

from sqlalchemy import Connection

from newsd.research.ask.answer import Answer, AnswerKind, Text, ask_back, not_known
from newsd.research.ask.calculators import Calculation, across, over_periods
from newsd.research.ask.companies import Directory
from newsd.research.ask.measures import Measure, measures_of
from newsd.research.ask.period_refs import SOME_QUARTER
from newsd.research.ask.periods import periods_of
from newsd.research.ask.phrasing import amount
from newsd.research.ask.query import Operation, Query
from newsd.research.facts.citations import cite
from newsd.research.facts.financials import Financials
from newsd.store import facts

MAX_MEASURES = 12
_NEED_TWO = (Operation.DIFFERENCE, Operation.PERCENT_DIFFERENCE, Operation.AVERAGE)
_SHARES_ON_THE_COVER = "EntityCommonStockSharesOutstanding"


def answer_with_figures(
    connection: Connection, query: Query, directory: Directory, in_chinese: bool
) -> Answer:
    require_company(query)
    if query.is_about_the_future:
        raise not_known("filings hold past figures, not forecasts.", "财报只有历史数据，没有预测。")
    measures = []
    for ticker in query.tickers[:MAX_MEASURES]:
        company = Text(directory.name_of(ticker), directory.name_of(ticker, in_chinese=True))
        measures += measures_of(connection, query, company, _books(connection, ticker, query))
    if max(len(measures), len(query.tickers)) > MAX_MEASURES:
        raise ask_back(
            "That is too much at once. Which matter most?", "一次问得太多了，请问最关心哪些？"
        )
    is_one_company = len(query.tickers) == 1
    is_paired = query.is_paired and len(query.whens) == len(measures)
    results = []
    for index, measure in enumerate(measures):
        whens = query.whens[index : index + 1] if is_paired else query.whens
        own = query.model_copy(update={"whens": whens})
        result = _from_the_cover(own, measure) or over_periods(
            own, measure, periods_of(own, measure.books, measure.metric)
        )
        label = Text(measure.metric.en, measure.metric.zh) if is_one_company else measure.company
        results.append(replace(result, label=label))
    result = across(query, results)
    if len(results) == 1 and _lacks_a_second(query, result):
        raise ask_back("Compared with what?", "请问是和什么相比？", is_wording=True)
    figure = result.figure
    value = round(figure.value, 6) if figure else None
    return Answer(
        answer=result.text.said(in_chinese),
        value=int(value) if value is not None and value == int(value) else value,
        unit=figure.unit if figure else None,
        citations=result.citations,
        kind=AnswerKind.FIGURE,
    )


def require_company(query: Query) -> None:
    if query.candidates:
        en, zh = " or ".join(query.candidates), "还是".join(query.candidates)
        raise ask_back(f"Which company do you mean: {en}?", f"请问是哪家公司：{zh}？")
    if not query.tickers:
        name = " ".join(query.unexplained) if query.metrics else ""
        en, zh = (f"Not known: “{name}”. ", f"未知：“{name}”。") if name else ("", "")
        raise ask_back(
            f"{en}Which company do you mean?", f"{zh}请问是哪家公司？", is_wording=bool(name)
        )


def _books(connection: Connection, ticker: str, query: Query) -> Financials:
    filer = facts.filer(connection, ticker)
    if not filer:
        raise not_known(
            f"no facts are loaded for {ticker}. Load them with: newsd facts sync {ticker}",
            f"尚未载入{ticker}的财务数据。请运行：newsd facts sync {ticker}",
        )
    books = Financials.open(connection, filer)
    known_on = query.known_on or books.known_on
    return replace(
        books, known_on=known_on, as_first_filed=query.as_first_filed, currency=query.currency
    )


def _from_the_cover(query: Query, measure: Measure) -> Calculation | None:
    """A filing's cover counts the shares some weeks after its balance sheet does."""
    if query.metrics != ("shares_outstanding",) or query.unexplained or len(query.whens) > 1:
        return None
    when = query.whens[0] if query.whens else None
    is_now = (when.is_latest and not when.quarters) if when else query.is_about_now
    if query.operation is not Operation.VALUE or not (is_now or (when and when.ends)):
        return None
    figure = measure.books.newest_fact(_SHARES_ON_THE_COVER, on=when.ends if when else None)
    if not figure or (is_now and figure.sources[0].end < measure.books.last_period_end):
        return None
    name, day, size = measure.name, figure.sources[0].end, amount(figure)
    text = Text(f"{name.en} on {day} were {size.en}.", f"{name.zh}在{day}为{size.zh}。")
    return Calculation(
        text, figure, (cite(measure.books.filer, figure.sources[0]),), measure.company
    )


def _lacks_a_second(query: Query, result: Calculation) -> bool:
    """Whether the question needs two figures, as a difference or a share does, but has one."""
    is_lone = len(query.whens) < 2 and not query.step and len(query.metrics) < 2
    is_lone &= not any(when.part == SOME_QUARTER for when in query.whens)
    is_rate = result.figure is not None and result.figure.unit in ("%", "x")
    needs_two = query.operation in _NEED_TWO
    needs_a_rate = query.operation in (Operation.SHARE, Operation.RATIO)
    return is_lone and (needs_two or bool(query.pick) or (needs_a_rate and not is_rate))
