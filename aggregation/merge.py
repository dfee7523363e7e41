"""The lanes' answers, merged into one opinion."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from newsd.aggregation.urgency import decide_urgency
from newsd.config.settings import Settings
from newsd.core.item import Facts
from newsd.core.lanes import LaneAnswer, SignalType, TickerLink, lane_name
from newsd.core.signal import UrgencyReason
from newsd.core.urgency import Urgency

# Rounding keeps a mean of 0.6 and 0.6 from coming out just under the ALERT line.
_DIGITS = 9


@dataclass(frozen=True)
class MergedAnswer:
    signal_type: SignalType
    urgency: Urgency
    urgency_reason: UrgencyReason
    impact_score: float
    confidence_score: float
    tickers_linked: tuple[TickerLink, ...]
    reasoning: str


def merge_answers(answers: Sequence[LaneAnswer], settings: Settings, facts: Facts) -> MergedAnswer:
    """Merge one or more answers. Live signals and `replay` both come through here."""
    impact = round(_mean_impact(answers, settings), _DIGITS)
    decision = decide_urgency(answers, impact, settings.aggregation.urgency_rule, facts)
    return MergedAnswer(
        signal_type=top_answer(answers).signal_type,
        urgency=decision.urgency,
        urgency_reason=decision.reason,
        impact_score=impact,
        confidence_score=round(fmean(answer.confidence_score for answer in answers), _DIGITS),
        tickers_linked=_merge_links(answers),
        reasoning=" | ".join(f"{lane_name(a.agent_id)}: {a.reasoning}" for a in answers),
    )


def top_answer(answers: Sequence[LaneAnswer]) -> LaneAnswer:
    return max(answers, key=lambda answer: answer.impact_score)


def _mean_impact(answers: Sequence[LaneAnswer], settings: Settings) -> float:
    impacts = [answer.impact_score for answer in answers]
    weights = [settings.lane(answer.agent_id).weight for answer in answers]
    trusted = [w * answer.confidence_score for w, answer in zip(weights, answers, strict=True)]
    return fmean(impacts, next(filter(any, (trusted, weights)), None))


def _merge_links(answers: Sequence[LaneAnswer]) -> tuple[TickerLink, ...]:
    by_ticker: defaultdict[str, list[TickerLink]] = defaultdict(list)
    for answer in answers:
        for link in answer.tickers_linked:
            by_ticker[link.ticker].append(link)
    merged = (
        TickerLink(
            ticker=ticker,
            impact_score=round(fmean(link.impact_score for link in links), _DIGITS),
            link_type="direct" if any(link.link_type == "direct" for link in links) else "sector",
        )
        for ticker, links in by_ticker.items()
    )
    return tuple(sorted(merged, key=lambda link: (link.link_type, -link.impact_score)))
