"""One item, with what is known before any model is asked, and how it bears on its neighbours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from newsd.agents.local.analyst import assess
from newsd.agents.local.coverage import Coverage
from newsd.core.item import Item
from newsd.core.lanes import MAX_REASONING_CHARS, LaneAnswer, TickerLink, lane_of
from newsd.core.market import MarketSession
from newsd.core.reading import EventKind, Role, Stage
from newsd.core.source_kinds import Origin, origin_of
from newsd.core.text import shorten
from newsd.core.urgency import NEARLY_ALERT, tier_of
from newsd.market.listings import US_BENCHMARK, US_CALENDAR, listing_of
from newsd.market.sessions import session_of
from newsd.reading.headline import ReadText
from newsd.reading.reader import read_item
from newsd.store.items import StoredItem
from newsd.stories.changes import Change
from newsd.watchlist.companies import known_company
from newsd.watchlist.relevance import RelevanceIndex
from newsd.watchlist.supply_chain import Relation, main_listing
from newsd.watchlist.watchlist import Watchlist

# On the lanes' scale a major event scores about 0.82 for the company and 0.65 for a neighbour.
_SHARE_FELT = {Relation.SUPPLIER: 0.8, Relation.CUSTOMER: 0.8, Relation.COMPETITOR: 0.65}
_MAX_LINKS = 20
_BROKER_INDUSTRIES = ("banks", "capital-markets")

MAX_CASES = 500


@dataclass(frozen=True)
class Case:
    item: Item
    coverage: Coverage
    relevance: RelevanceIndex
    story_so_far: Sequence[str] = ()
    """The headlines of its story's earlier reports."""
    is_turn: bool = False

    @classmethod
    def of(
        cls, item: Item, coverage: Coverage, relevance: RelevanceIndex, change: Change | None
    ) -> "Case":
        if change is None:
            return cls(item, coverage, relevance)
        return cls(item, coverage, relevance, change.so_far, change.is_turn)

    @cached_property
    def session(self) -> MarketSession:
        """The session that the item's own market was in."""
        return session_of(self._main_ticker, self.item.published_at)

    @property
    def session_evidence(self) -> dict[str, str]:
        """The session, as a model is told it. The market is named unless it is the US."""
        ticker = self._main_ticker
        if (listing := listing_of(ticker)).calendar == US_CALENDAR:
            return {"market_session": self.session}
        market = f"{ticker}'s own ({listing.zone}), not the US stock market"
        return {"market_session": self.session, "market": market}

    @property
    def _main_ticker(self) -> str:
        """The watched company that it is about, or else the first that it reaches."""
        item = self.item
        if item.reading and item.reading.shock and not item.reading.shock.is_regional:
            return US_BENCHMARK
        if item.reading and item.reading.ticker in item.touches:
            return item.reading.ticker
        return item.touches[0] if item.touches else US_BENCHMARK

    @cached_property
    def names(self) -> Mapping[str, str]:
        return names_of(self.item, self.relevance.watchlist)

    @cached_property
    def speakers(self) -> Sequence[str]:
        """The named banks that only comment. The item's own reading is of just one company."""
        known = filter(None, map(known_company, self.item.named))
        banks = {each.ticker for each in known if each.industry in _BROKER_INDUSTRIES}
        readings = read_watched(self.item, self.relevance.watchlist) if banks else ()
        speakers = {each.reading.ticker for each in readings if each.reading.role is Role.SPEAKER}
        return sorted(banks & speakers)

    @cached_property
    def local_answers(self) -> Mapping[str, LaneAnswer]:
        # An item that an earlier release left in the inbox has no reading.
        reading = self.item.reading or read_watched(self.item, self.relevance.watchlist)[0].reading
        answers = assess(self.item, reading, self.coverage, self.names)
        is_indirect = self.item.neighbours and not self.item.tickers
        return _for_neighbours(answers, self.item, self.relevance) if is_indirect else answers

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


def market_values_of(item: Item, watchlist: Watchlist) -> dict[str, float]:
    """The market values of the item's companies in dollars, where they are known."""
    return {ticker: value for ticker in item.named if (value := watchlist.market_value_of(ticker))}


def read_watched(item: Item, watchlist: Watchlist) -> list[ReadText]:
    """Read it with all that the watchlist knows of its companies."""
    return read_item(item, names_of(item, watchlist), market_values_of(item, watchlist))


def _for_neighbours(
    answers: Mapping[str, LaneAnswer], item: Item, relevance: RelevanceIndex
) -> dict[str, LaneAnswer]:
    """The local analyst's answers, as they bear on the item's neighbours."""
    ties = [
        (tie, named, watched)
        for watched in item.neighbours
        for named in item.via
        if (tie := relevance.chain.ties_of(watched).get(main_listing(named)))
    ]
    share, route = 1.0, ""
    if ties:
        tie, named, watched = max(ties, key=lambda found: _SHARE_FELT[found[0]])
        share, route = _SHARE_FELT[tie], f"{named} is a {tie} of {watched}. "
    if not _may_alert_neighbours(item):
        share = min(share, NEARLY_ALERT / max(each.impact_score for each in answers.values()))
    return {
        lane: _scaled_for_neighbours(
            answer, item, share, route if lane_of(lane).links_neighbours else ""
        )
        for lane, answer in answers.items()
    }


def _may_alert_neighbours(item: Item) -> bool:
    """Only a grave event or an agency's own act does. Another company's results do not."""
    reading = item.reading
    if reading is None or origin_of(item) is Origin.AGENCY:
        return True
    is_grave = reading.grave_type is not None or reading.event is not None
    is_own = reading.role is Role.SUBJECT and reading.stage is Stage.DONE
    return is_grave and is_own and reading.kind is not EventKind.RESULTS


def with_neighbours(answer: LaneAnswer, item: Item) -> LaneAnswer:
    """Add a link for each neighbour left out, so that the signal shows why the item passed."""
    linked = {link.ticker for link in answer.tickers_linked}
    added = [
        TickerLink(ticker=ticker, impact_score=answer.impact_score, link_type="sector")
        for ticker in item.neighbours[:_MAX_LINKS]
        if ticker not in linked
    ]
    return answer.model_copy(update={"tickers_linked": (*answer.tickers_linked, *added)})


def _scaled_for_neighbours(answer: LaneAnswer, item: Item, share: float, route: str) -> LaneAnswer:
    impact = round(answer.impact_score * share, 4)
    felt = answer.model_copy(
        update={
            "impact_score": impact,
            "urgency": tier_of(impact) if share < 1 else answer.urgency,
            "reasoning": shorten(route + answer.reasoning, MAX_REASONING_CHARS),
        }
    )
    has_view = answer.tickers_linked or lane_of(answer.agent_id).links_neighbours
    return with_neighbours(felt, item) if has_view else felt


class CaseCache:
    """Carries each new item's case from triage to scoring, so that it is analysed locally once."""

    def __init__(self) -> None:
        self._cases: dict[str, Case] = {}

    def put(self, case: Case) -> None:
        self._cases[case.item.id] = case
        if len(self._cases) > MAX_CASES:
            del self._cases[next(iter(self._cases))]

    def take(self, stored: StoredItem, relevance: RelevanceIndex) -> Case:
        """Triage's case, or one built from the database: after a restart, or on another worker."""
        case = self._cases.pop(stored.item.id, None)
        if case and case.item == stored.item and case.relevance is relevance:
            return case
        change = Change.model_validate(stored.change) if stored.change else None
        return Case.of(stored.item, Coverage.model_validate(stored.coverage), relevance, change)
