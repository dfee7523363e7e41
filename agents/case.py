"""One item, with everything known about it before any model is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from newsd.agents.local.analyst import assess
from newsd.agents.local.coverage import Coverage
from newsd.agents.neighbours import one_step_away
from newsd.core.item import Item
from newsd.core.lanes import LaneAnswer
from newsd.core.market import MarketSession, market_session
from newsd.watchlist.companies import known_company
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.watchlist import Watchlist


@dataclass(frozen=True)
class Case:
    item: Item
    coverage: Coverage
    relevance: RelevanceIndex

    @cached_property
    def session(self) -> MarketSession:
        return market_session(self.item.published_at)

    @cached_property
    def names(self) -> Mapping[str, str]:
        return names_of(self.item, self.relevance.watchlist)

    @cached_property
    def local_answers(self) -> Mapping[str, LaneAnswer]:
        answers = assess(self.item.as_named(), self.coverage, self.names)
        return (
            one_step_away(answers, self.item, self.relevance) if self.item.neighbours else answers
        )

    @cached_property
    def local_impact(self) -> float:
        """The most that any lane of the local analyst makes of it."""
        return max(answer.impact_score for answer in self.local_answers.values())

    def knows_ticker(self, ticker: str) -> bool:
        """False for a ticker that a model made up."""
        if ticker in self.item.named or ticker in self.relevance.watchlist or known_company(ticker):
            return True
        text = f"{self.item.title} {self.item.summary}"
        return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(ticker)}(?![A-Za-z0-9])", text))


def names_of(item: Item, watchlist: Watchlist) -> dict[str, str]:
    """The names of the item's companies, where they are known."""
    return {ticker: name for ticker in item.named if (name := watchlist.name_of(ticker))}
