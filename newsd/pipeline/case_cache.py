"""Carrying each new item's `Case` from triage to scoring, so that it is analysed locally once."""

from newsd.agents.case import Case
from newsd.agents.local.coverage import Coverage
from newsd.store.items import StoredItem
from newsd.watchlist.relevance import RelevanceIndex

MAX_CASES = 500


class CaseCache:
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
        return Case(stored.item, Coverage.model_validate(stored.coverage), relevance)
