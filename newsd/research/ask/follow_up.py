"""Completing a follow-up question from the one before it."""

from newsd.research.ask.period_refs import SOME_QUARTER, PeriodRef
from newsd.research.ask.query import Operation, Query

_THE_FIGURE = {"metrics", "is_margin", "unexplained", "subject", "metric_words"}
_OVER_TIME = (Operation.GROWTH, Operation.CHANGE)
_OF_TWO = (Operation.DIFFERENCE, Operation.PERCENT_DIFFERENCE, Operation.RATIO)


def is_fragment(query: Query) -> bool:
    """Whether it cannot be meant as a question of its own, like "And in 2023?" or "Q3"."""
    return (
        (query.is_follow_up and not query.tickers)
        or not (query.metrics or query.unexplained)
        or (query.is_follow_up and not query.metrics)
    )


def following(query: Query, before: Query) -> Query:
    if query.tickers and query.metrics and not is_fragment(query):
        return query
    changes: dict[str, object] = {"whens": _periods(query, before)}
    if not query.whens:
        changes["is_range"] = before.is_range
    if not query.tickers and not query.candidates:
        changes["tickers"] = before.tickers
    elif query.pick or query.is_compared or query.operation in _OF_TWO:
        changes["tickers"] = tuple(dict.fromkeys(before.tickers + query.tickers))
    if query.is_compared and query.operation is Operation.VALUE and not query.tickers:
        changes["operation"] = Operation.GROWTH
    if not query.metrics and query.unexplained:  # "And iPhone?"
        changes["metrics"] = before.metrics
    elif not query.metrics:
        changes |= before.model_dump(include=_THE_FIGURE)
        if not before.tickers:  # the unknown name that this question corrects
            changes["unexplained"] = ()
        if query.operation is Operation.VALUE and not (query.pick or query.is_compared):
            changes |= {"operation": before.operation, "step": before.step}
    elif query.operation is Operation.SHARE and query.metrics in (("revenue",), ("assets",)):
        changes |= {"metrics": before.metrics[:1] + query.metrics, "is_margin": True}
    return query.model_copy(update=changes)


def _periods(query: Query, before: Query) -> tuple[PeriodRef, ...]:
    if not query.whens or not before.whens:
        return query.whens or before.whens
    last = before.whens[-1]
    whens = tuple(_completed(when, last, query) for when in query.whens)
    is_against = query.is_compared or query.operation in (*_OVER_TIME, *_OF_TWO)
    is_bare = len(whens) == 1 and not (query.step or query.metrics or query.tickers)
    is_second = is_against and is_bare
    return (last, *whens) if is_second else whens


def _completed(when: PeriodRef, last: PeriodRef, query: Query) -> PeriodRef:
    if when.shift and not when.is_anchored:
        return last.but(shift=last.shift + when.shift) if len(query.whens) == 1 else when
    if not when.is_anchored:
        return last.but(part=when.part, shift=last.shift // 4 * 4) if not last.ends else when
    keeps_quarter = when.year and not when.part and last.part != SOME_QUARTER and not query.metrics
    return when.but(part=last.part) if keeps_quarter else when
