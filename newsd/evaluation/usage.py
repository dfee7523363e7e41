"""What an evaluation bought."""

from collections.abc import Sequence
from typing import Self

from newsd.core.item import Record
from newsd.core.reply import Reply


class Usage(Record):
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None
    """Null if the price of any call is unknown."""

    @classmethod
    def of(cls, replies: Sequence[Reply]) -> Self:
        costs = [reply.cost_usd for reply in replies if reply.cost_usd is not None]
        return cls(
            calls=len(replies),
            input_tokens=sum(reply.input_tokens or 0 for reply in replies),
            cached_tokens=sum(reply.cached_tokens or 0 for reply in replies),
            output_tokens=sum(reply.output_tokens or 0 for reply in replies),
            cost_usd=round(sum(costs), 6) if len(costs) == len(replies) else None,
        )
