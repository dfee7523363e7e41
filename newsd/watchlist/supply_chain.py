"""Who supplies, buys from and competes with whom."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cache
from itertools import combinations

from newsd.config.settings import SupplyChainSettings
from newsd.text.lexicon import load_lexicon
from newsd.watchlist.companies import known_company
from newsd.watchlist.symbols import normalise_symbol


class Relation(StrEnum):
    """What the other company is to this one. The closest comes first."""

    SUPPLIER = "supplier"
    CUSTOMER = "customer"
    COMPETITOR = "competitor"


_SEEN_FROM_THE_OTHER_END = {
    Relation.SUPPLIER: Relation.CUSTOMER,
    Relation.CUSTOMER: Relation.SUPPLIER,
    Relation.COMPETITOR: Relation.COMPETITOR,
}
_Link = tuple[str, Relation, str]


class SupplyChain:
    def __init__(self, links: Iterable[_Link] = ()) -> None:
        self._ties: defaultdict[str, dict[str, Relation]] = defaultdict(dict)
        for ticker, tie, other in links:
            self._join(main_listing(ticker), tie, main_listing(other))
            self._join(main_listing(other), _SEEN_FROM_THE_OTHER_END[tie], main_listing(ticker))

    def ties_of(self, ticker: str) -> Mapping[str, Relation]:
        """The companies one step away, by their main listing."""
        return self._ties.get(main_listing(ticker), {})

    def _join(self, ticker: str, tie: Relation, other: str) -> None:
        if ticker != other:
            known = self._ties[ticker].get(other, tie)
            self._ties[ticker][other] = min(tie, known, key=list(Relation).index)


def main_listing(ticker: str) -> str:
    company = known_company(ticker)
    return company.listings[0] if company else ticker


def load_supply_chain(settings: SupplyChainSettings) -> SupplyChain:
    """The built-in links and the user's. Raises `InputError` for a ticker that is none."""
    added = {
        Relation.SUPPLIER: settings.suppliers,
        Relation.CUSTOMER: settings.customers,
        Relation.COMPETITOR: settings.competitors,
    }
    own = [
        (normalise_symbol(ticker), tie, normalise_symbol(other))
        for tie, table in added.items()
        for ticker, others in table.items()
        for other in others
    ]
    return SupplyChain([*built_in_links(), *own])


@cache
def built_in_links() -> tuple[_Link, ...]:
    table = load_lexicon("newsd.watchlist", "supply_chain.toml")
    links: list[_Link] = []
    for customer, suppliers in table["suppliers"].items():
        links += [(customer, Relation.SUPPLIER, supplier) for supplier in suppliers.split()]
    for group in map(str.split, table["competitors"]):
        links += [(one, Relation.COMPETITOR, other) for one, other in combinations(group, 2)]
    return tuple(links)
