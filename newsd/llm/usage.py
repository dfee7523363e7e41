"""Paid calls, summed up."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from newsd.core.record import Record
from newsd.core.reply import Call, Reply

Key = TypeVar("Key")


class Usage(Record):
    calls: int
    p50_ms: int
    p95_ms: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float
    unpriced_calls: int
    """Those that `cost_usd` leaves out, as their model's price is not known."""


def usage_of(replies: Sequence[Reply]) -> Usage:
    latencies = sorted(reply.latency_ms for reply in replies)
    return Usage(
        calls=len(replies),
        p50_ms=_percentile(latencies, 0.50),
        p95_ms=_percentile(latencies, 0.95),
        input_tokens=sum(reply.input_tokens or 0 for reply in replies),
        cached_tokens=sum(reply.cached_tokens or 0 for reply in replies),
        output_tokens=sum(reply.output_tokens or 0 for reply in replies),
        cost_usd=round(sum(reply.cost_usd or 0 for reply in replies), 8),
        unpriced_calls=sum(reply.cost_usd is None for reply in replies),
    )


def usage_by(calls: Iterable[Call], key: Callable[[Call], Key]) -> dict[Key, Usage]:
    groups: defaultdict[Key, list[Reply]] = defaultdict(list)
    for call in calls:
        groups[key(call)].append(call.reply)
    return {name: usage_of(replies) for name, replies in groups.items()}


def _percentile(ordered: Sequence[int], share: float) -> int:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else 0
