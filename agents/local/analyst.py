"""Answers every lane from rules and fitted weights, with no model and no download."""

from collections.abc import Mapping
from functools import lru_cache

from newsd.agents.local.coverage import Coverage
from newsd.agents.local.judgement import judge
from newsd.agents.local.mentions import CompanyRole
from newsd.agents.local.opinions import OPINIONS, JudgedItem, Opinion
from newsd.core.item import Item
from newsd.core.lanes import MAX_REASONING_CHARS, LaneAnswer, TickerLink
from newsd.core.text import one_line, shorten
from newsd.core.urgency import tier_of

_DIGITS = 4


def assess(item: Item, coverage: Coverage, names: Mapping[str, str]) -> dict[str, LaneAnswer]:
    """Every lane's answer for one item, by lane id. `names` gives display names by ticker."""
    judged = JudgedItem(item, judge(item, coverage, names), coverage, names)
    return {lane: _answer(lane, opine(judged), judged) for lane, opine in OPINIONS.items()}


def _answer(lane: str, opinion: Opinion, judged: JudgedItem) -> LaneAnswer:
    if not opinion.has_view:
        return _unlinked_answer(lane, opinion)
    one_step_away = judged.judgement.reading.role in (CompanyRole.PARTNER, CompanyRole.RIVAL)
    links = tuple(
        TickerLink(
            ticker=ticker,
            impact_score=round(opinion.impact, _DIGITS),
            link_type="sector" if one_step_away else "direct",
        )
        for ticker in judged.item.tickers
    )
    return _linked_answer(lane, opinion, links)


# Most lanes have nothing to say about most items, and say it in the same words.
@lru_cache(maxsize=64)
def _unlinked_answer(lane: str, opinion: Opinion) -> LaneAnswer:
    return _linked_answer(lane, opinion, ())


def _linked_answer(lane: str, opinion: Opinion, links: tuple[TickerLink, ...]) -> LaneAnswer:
    impact = round(opinion.impact, _DIGITS)
    return LaneAnswer(
        agent_id=lane,
        signal_type=opinion.type,
        urgency=tier_of(impact),
        impact_score=impact,
        confidence_score=round(opinion.confidence, _DIGITS),
        tickers_linked=links,
        reasoning=shorten(one_line(opinion.reason), MAX_REASONING_CHARS),
    )
