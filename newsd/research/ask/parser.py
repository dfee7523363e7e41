"""Reading a question by rule: companies, then figures, periods and what to do with them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from newsd.research.ask.companies import Directory, Mentions
from newsd.research.ask.dates import take_known_on
from newsd.research.ask.metric_refs import take_figures
from newsd.research.ask.operations import take_operation
from newsd.research.ask.period_refs import PeriodRef, take_periods
from newsd.research.ask.query import Operation, Query
from newsd.research.ask.unparsed_terms import (
    conflicting_words,
    is_qualifier,
    take_parts_of_the_company,
    unexplained,
)
from newsd.research.ask.words import Words, wording
from newsd.research.facts.metrics import metrics
from newsd.text.lexicon import whole_words

_YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)|fy ?\d\d"


def parse_question(question: str, directory: Directory) -> Query:
    words, companies = Words(question), Mentions()
    directory.take_certain(words, companies)
    subject = tuple(word[0] for word in words.remaining())
    known_on = take_known_on(words)
    words.took("afterthoughts")
    currency = _take_currency(words)
    figures = take_figures(words)
    as_first_filed = words.took("first_filed")
    words.took("restated")
    step = 4 if words.took("year_on_year") else 1 if words.took("quarter_on_quarter") else None
    is_about_the_future = words.took("future")
    whens = take_periods(words)
    if len(whens) == 1 and whens[0].year and words.says("since"):
        whens += (PeriodRef(is_latest=True, quarters=1 if whens[0].part else 4),)
    parts = take_parts_of_the_company(words, figures, is_dated=any(w.year or w.ends for w in whens))
    asked = take_operation(words, figures, has_step=bool(step))
    pick = words.took("higher") - words.took("lower")
    is_compared = words.took("compare")
    if not figures:
        words.took("vague")
    words.took("fillers")
    directory.take_likely(words, companies)

    operation, is_paired = asked.operation, _is_paired(words, companies, len(whens))
    if operation is Operation.VALUE and words.says("in_percent") and (pick or is_compared):
        is_rate = asked.is_margin or any(metrics()[name].is_rate for name in asked.metrics)
        operation = operation if is_rate else Operation.PERCENT_DIFFERENCE
    if operation is Operation.VALUE and is_compared and len(whens) == 2 and not (pick or is_paired):
        operation = Operation.GROWTH
    is_over_time = step or (len(whens) == 2 and not is_paired and not words.says("lower"))
    if operation is Operation.PERCENT_DIFFERENCE and is_over_time:
        operation = Operation.GROWTH
    if not step and operation in (Operation.GROWTH, Operation.CHANGE):
        step = _step_within(words, asked.metrics, whens)
    spans = [figure.span for figure in figures]
    opens_at = min((start for start, _ in (*spans, *companies.places)), default=0)
    left = unexplained(words, figures, opens_at)
    is_run = len(whens) > 1 and whens[0].is_anchored and bool(whens[0].shift)
    is_one_series = len(companies.tickers) < 2 and len(asked.metrics) < 2
    return Query(
        tickers=companies.tickers,
        candidates=tuple(companies.candidates),
        metrics=asked.metrics,
        is_margin=asked.is_margin,
        whens=whens,
        is_range=is_run or (len(whens) == 2 and words.says("range") and not is_paired),
        is_paired=is_paired,
        is_compared=is_compared,
        is_signed=words.says("minus") or words.says("part_first"),
        of_growth_rates=_of_growth_rates(words, operation) if is_one_series else None,
        is_relative_only=words.says("relative_only"),
        operation=operation,
        step=step,
        pick=pick,
        as_first_filed=as_first_filed,
        known_on=known_on,
        currency=currency,
        is_about_now=words.says("present"),
        is_about_the_future=is_about_the_future,
        is_follow_up=words.says("follow_up"),
        unexplained=(*companies.products, *parts, *left, *conflicting_words(words, asked.metrics)),
        is_qualified=bool(companies.products or parts or any(map(is_qualifier, left))),
        subject=subject,
        metric_words=tuple(
            word
            for each in figures
            for word in re.findall("[a-z]+", words.whole[slice(*each.span)])
        ),
    )


def _step_within(words: Words, names: Sequence[str], whens: Sequence[PeriodRef]) -> int | None:
    """What a balance did during a quarter is counted from that quarter's start."""
    is_balance = bool(names) and all(metrics()[name].is_at_a_date for name in names)
    if not (is_balance and len(whens) == 1 and words.says("during")):
        return None
    part = whens[0].part
    return part[1] - part[0] + 1 if part else whens[0].quarters or None


def _of_growth_rates(words: Words, operation: Operation) -> Operation | None:
    if operation is not Operation.GROWTH:
        return None
    if words.says("faster") and words.says("growth"):
        return Operation.DIFFERENCE if words.finds("how much|多少") else Operation.EACH
    return Operation.EACH if words.says("each_period") else None


def _take_currency(words: Words) -> str | None:
    named = [code for code, said in wording()["currencies"].items() if words.finds(said)]
    for code in set(named) - {"USD"}:  # "in dollars" also tells an amount from a rate
        words.take(wording()["currencies"][code])
    return named[0] if named else None


def _is_paired(words: Words, companies: Mentions, periods: int) -> bool:
    """Whether companies and years alternate, as in "Apple in 2024 and Marvell in 2026"."""
    marks = [(place, "company") for place, _ in companies.places]
    marks += [(year.start(), "year") for year in whole_words(_YEAR).finditer(words.whole)]
    kinds = [kind for _, kind in sorted(marks)]
    alternate = all(one != other for one, other in pairwise(kinds))
    return 1 < periods == len(companies.tickers) and alternate
