"""Judges a deal, a fine or a share sale by its amount against the company's market value.

The network knows only three sizes of company, so it cannot tell that $50 million is a sixth of
one small company and a hundredth of another.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from newsd.core.exchange_rates import roughly_in_dollars
from newsd.core.reading import EventKind, Figure
from newsd.reading.parse import ParsedText

SIZED_KINDS = (EventKind.DEAL, EventKind.LEGAL, EventKind.REGULATORY, EventKind.CAPITAL)

# The shares of market value under which an amount is slight, and from which it is material.
# They were chosen on the training feeds. Between them, the network decides.
_BOUNDS = {
    "deal_value": (0.0005, 0.05),
    "fine": (0.0001, 0.01),
    "settlement": (0.0001, 0.01),
    "share_sale": (0.002, 0.05),
}
# Matched at the start of `ParsedText.shape_text`.
_ANNOUNCEMENT = re.compile(
    r"SELF (?:(?:agrees|agreed|ordered|is|was|has been) )?(?:(?:to|will) )?"
    r"(?:buys?|acquires?|sells?|pays?|settles?|raises?|issues?|fined|hit with|reaches|announces"
    r"|prices|launches|files for|(?<=to )(?:offer|\$\w+)|被 罚) "
    r"|(?:(?![;:,] )\S+ ){1,4}fines SELF "
)
_FOLLOW_UPS = ("?", "MAYBE", "MULL", "DENY", "COMPLETE", "REVOKE", "closing")


class RelativeAmount(NamedTuple):
    name: str
    share: float
    """Of the company's market value."""

    @property
    def is_slight(self) -> bool:
        return self.share < _BOUNDS[self.name][0]

    @property
    def is_material(self) -> bool:
        return self.share >= _BOUNDS[self.name][1]


def largest_amount(figures: Iterable[Figure], market_value: float) -> RelativeAmount | None:
    """None if no deal, fine or share sale is stated. `market_value` is in dollars."""
    amounts = (
        RelativeAmount(figure.name, dollars / market_value)
        for figure in figures
        if figure.name in _BOUNDS
        and (dollars := roughly_in_dollars(figure.high or figure.value, figure.unit))
    )
    return max(amounts, key=lambda each: each.share, default=None)


def announces_the_amount(parsed: ParsedText) -> bool:
    """Most headlines with a large sum only recall it: "EU clears Acme's $9 billion deal"."""
    return bool(_ANNOUNCEMENT.match(parsed.shape_text)) and not parsed.mentions(*_FOLLOW_UPS)
