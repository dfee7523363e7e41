"""How news that names no watched company can still touch one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from newsd.watchlist.companies import known_company
from newsd.watchlist.industries import industries_under_policy
from newsd.watchlist.supply_chain import Relation, SupplyChain
from newsd.watchlist.watchlist import Watched, Watchlist


@dataclass(frozen=True, slots=True)
class IndirectMatch:
    neighbours: tuple[str, ...]
    """The watched tickers reached."""
    via: tuple[str, ...] = ()
    """The companies named. None for policy news about an industry."""
    tie: Relation | None = None
    """The closest that any of those is to a watched company."""


class RelevanceIndex:
    def __init__(self, watchlist: Watchlist, chain: SupplyChain, *, follow_chain: bool) -> None:
        self.watchlist, self.chain = watchlist, chain
        self._by_industry: defaultdict[str, list[str]] = defaultdict(list)
        self._ties_to_watched: defaultdict[str, dict[str, Relation]] = defaultdict(dict)
        for ticker in watchlist.tickers:
            if company := known_company(ticker):
                self._by_industry[company.industry].append(ticker)
            for other, tie in chain.ties_of(ticker).items() if follow_chain else ():
                self._ties_to_watched[other][ticker] = tie
        self._one_step_away = Watchlist(map(Watched, self._ties_to_watched))

    def through_policy(self, title: str, *, is_official: bool) -> IndirectMatch | None:
        industries = industries_under_policy(title, is_official=is_official)
        reached = [ticker for each in industries for ticker in self._by_industry.get(each, ())]
        return IndirectMatch(tuple(reached)) if reached else None

    def through_chain(self, title: str) -> IndirectMatch | None:
        """The watched companies tied to one in the headline, not the body, which strays."""
        via = tuple(self._one_step_away.match(title))
        ties: list[Mapping[str, Relation]] = [self._ties_to_watched[ticker] for ticker in via]
        if not ties:
            return None
        reached = dict.fromkeys(ticker for each in ties for ticker in each)
        closest = min((tie for each in ties for tie in each.values()), key=list(Relation).index)
        return IndirectMatch(tuple(reached), via, closest)
