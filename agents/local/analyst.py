"""Answers every lane from rules, with no model and no download."""

import re
from collections.abc import Mapping

from newsd.agents.local.coverage import Coverage
from newsd.core import lanes
from newsd.core.item import SOCIAL_KINDS, Item
from newsd.core.lanes import LaneAnswer, SignalType, TickerLink
from newsd.core.urgency import tier_of

_EVENTS = (
    (r"(withdraw|pull|cut|slash|lower)\w* .*(guidance|forecast|outlook)", SignalType.GUIDANCE, 0.8),
    (r"bankruptcy|chapter 11|fraud|restate|data breach", SignalType.LEGAL, 0.82),
    (r"to (acquire|buy) .*billion|takeover", SignalType.MERGER, 0.8),
    (r"(ceo|chief executive) .*(resigns|ousted|steps down)", SignalType.MANAGEMENT, 0.75),
    (r"export (ban|control|curb)|sanctions|tariffs", SignalType.POLICY_CHANGE, 0.78),
    (r"emergency .*rate|fomc statement|(cuts|raises) .*rates", SignalType.MACRO_EVENT, 0.8),
    (r"trial fail|fails .*trial|grounds .*fleet", SignalType.PRODUCT, 0.8),
    (r"earnings|results|beats|misses", SignalType.EARNINGS, 0.45),
    (r"upgrade|downgrade|price target", SignalType.ANALYST_RATING, 0.3),
)
_NOT_NEWS = re.compile(r"\?|\b(could|denies|why|preview|opinion|law firm|years ago)\b")


def assess(item: Item, coverage: Coverage, names: Mapping[str, str]) -> dict[str, LaneAnswer]:
    """Every lane's answer for one item, by lane id."""
    kind, impact, reason = _event(item)
    public = kind in (SignalType.MACRO_EVENT, SignalType.POLICY_CHANGE)
    speaks = {
        lanes.SIGNALSCOPE: True,
        lanes.SECTORSCAN: bool(item.tickers) or public,
        lanes.MACROMIND: kind is SignalType.MACRO_EVENT,
        lanes.POLICYRADAR: public and not item.facts.reminder,
        lanes.SENTIMENTPULSE: item.source_kind in SOCIAL_KINDS,
    }
    return {
        lane: LaneAnswer(
            agent_id=lane,
            signal_type=kind if spoke else SignalType.ROUTINE_NEWS,
            urgency=tier_of(impact if spoke else 0.05),
            impact_score=impact if spoke else 0.05,
            confidence_score=0.75 if spoke else 0.15,
            tickers_linked=tuple(
                TickerLink(ticker=ticker, impact_score=impact, link_type="direct")
                for ticker in item.tickers
                if spoke
            ),
            reasoning=reason if spoke else "Nothing here for this lane.",
        )
        for lane, spoke in speaks.items()
    }


def _event(item: Item) -> tuple[SignalType, float, str]:
    if item.facts.reminder:
        return SignalType.MACRO_EVENT, 0.4, "A scheduled event that has not happened yet."
    title = item.title.lower()
    for pattern, kind, impact in _EVENTS:
        if found := re.search(pattern, title):
            if _NOT_NEWS.search(title):
                return kind, 0.25, "Comment or speculation, not a new fact."
            return kind, impact, f'The headline says "{found[0][:120]}".'
    return SignalType.ROUTINE_NEWS, 0.15, "No known kind of event in the headline."
