"""What a question wants done with its figures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from newsd.research.ask.metric_refs import MetricRef
from newsd.research.ask.query import Operation
from newsd.research.ask.words import Words, phrases
from newsd.research.facts.metrics import MetricKind, metrics

_BEFORE_THE_WHOLE = ("of", "to", "dollar", "占")
_ONCE_READ = "compounded growth change difference in_amount in_percent in_total each share ratio"


class RequestedOperation(NamedTuple):
    operation: Operation
    metrics: tuple[str, ...]
    is_margin: bool = False


def take_operation(
    words: Words, figures: Sequence[MetricRef], *, has_step: bool
) -> RequestedOperation:
    names = list(dict.fromkeys(figure.metric for figure in figures))
    if len(names) > 1 and _is_defined_by(names[0], names[1:]):
        for said in ("share", "ratio", "difference", "combined", "lower"):
            words.took(said)
        names = names[:1]
    is_rate = len(names) == 1 and metrics()[names[0]].is_rate
    is_margin = False
    shares = [] if is_rate else [m for each in phrases("share") for m in each.finditer(words.rest)]
    if len(names) == 2 and not shares:
        shares = [m for each in phrases("part_of") for m in each.finditer(words.rest)]
    if shares and len(names) == 2:
        whole = _the_whole(figures, shares)
        names, is_margin = sorted(names, key=lambda name: name == whole), True
        words.took("share")
    elif len(names) == 1 and metrics()[names[0]].kind is MetricKind.FLOW and words.took("margin"):
        names, is_margin = [names[0], "revenue"], True

    operation = _comparison(words, has_step=has_step)
    if not operation:
        is_ratio = not is_rate and (words.has("ratio") or _are_joined(words, figures))
        if is_ratio and not is_margin:
            operation = Operation.SHARE if words.has("in_percent") else Operation.RATIO
        else:
            operation = Operation.SHARE if shares and not is_margin else _take_aggregate(words)
    is_amount = len(names) == 1 and not is_rate and operation is Operation.VALUE
    is_compared = any(map(words.has, ("higher", "lower", "compare")))
    for said in _ONCE_READ.split():
        if said == "in_percent" and is_amount and not is_compared:
            continue  # "interest rate" is not the interest
        words.took(said)
    return RequestedOperation(operation, tuple(names), is_margin)


def _the_whole(figures: Sequence[MetricRef], shares: Sequence[re.Match[str]]) -> str:
    """What follows "share of" or "占"; but the first in "of revenue, what share was R&D?"."""
    leads = [share.end() for share in shares if share[0].endswith(_BEFORE_THE_WHOLE)]
    after = (each for each in figures if leads and each.span[0] >= min(leads))
    is_between = figures[0].span[0] < shares[0].start() < figures[-1].span[0]
    return next(after, figures[0] if is_between else figures[-1]).metric


def _is_defined_by(name: str, others: list[str]) -> bool:
    """As in "free cash flow (operating cash flow minus capex)"."""
    metric = metrics()[name]
    parts = {term.strip("-?") for term in metric.ratio or metric.sum}
    return not metric.concepts and set(others) == parts


def _are_joined(words: Words, figures: Sequence[MetricRef]) -> bool:
    between = words.whole[figures[0].span[1] : figures[1].span[0]] if len(figures) == 2 else ""
    return between.removesuffix("total ") in (" to ", " over ")


def _comparison(words: Words, *, has_step: bool) -> Operation | None:
    if words.has("compounded"):
        return Operation.COMPOUND_GROWTH
    in_percent, in_amount = words.has("in_percent"), words.has("in_amount")
    if words.has("growth"):
        return Operation.CHANGE if in_amount and not in_percent else Operation.GROWTH
    if words.has("change"):
        is_rate = in_percent or (words.says("as_a_rate") and not in_amount)
        return Operation.GROWTH if is_rate else Operation.CHANGE
    if words.has("difference") and not words.has("ratio"):
        return Operation.PERCENT_DIFFERENCE if in_percent else Operation.DIFFERENCE
    return Operation.GROWTH if has_step else None


def _take_aggregate(words: Words) -> Operation:
    if words.took("average"):
        return Operation.AVERAGE
    if words.took("combined"):
        return Operation.TOTAL
    if words.has("each"):
        return Operation.EACH
    # "Total revenue" is one figure, but "in total" adds several up.
    return (
        Operation.TOTAL if words.has("in_total") and not words.has("compare") else Operation.VALUE
    )
