"""The lanes' answers, merged into one opinion with an urgency and the reason for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from newsd.aggregation.hard_rules import hard_rule_for
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.lanes import LaneAnswer, SignalType, TickerLink, lane_name, lane_of
from newsd.core.signal import UrgencyReason
from newsd.core.urgency import DIGEST_FROM, Urgency, tier_of

# Rounding keeps a mean of 0.6 and 0.6 from coming out just under the ALERT line.
_DIGITS = 9

CONFIDENT_FROM = 0.6


@dataclass(frozen=True)
class MergedAnswer:
    signal_type: SignalType
    urgency: Urgency
    urgency_reason: UrgencyReason
    impact_score: float
    confidence_score: float
    tickers_linked: tuple[TickerLink, ...]
    reasoning: str


class UrgencyBounds(NamedTuple):
    """What is known of an item that overrules its lanes."""

    hard_rule: str | None = None
    is_reminder: bool = False
    is_commentary: bool = False

    @classmethod
    def of(cls, item: Item, settings: Settings) -> "UrgencyBounds":
        reading = item.reading
        is_commentary = reading is not None and reading.is_certain and not reading.is_fact
        return cls(hard_rule_for(item, settings.alerts), item.facts.reminder, is_commentary)


def merge_answers(
    answers: Sequence[LaneAnswer], settings: Settings, bounds: UrgencyBounds
) -> MergedAnswer:
    """Merge one or more answers. Live signals and `replay` both come through here."""
    impact = round(_mean_impact(answers, settings), _DIGITS)
    decision = decide_urgency(answers, impact, settings.aggregation.urgency_rule, bounds)
    return MergedAnswer(
        signal_type=top_answer(answers).signal_type,
        urgency=decision.urgency,
        urgency_reason=decision.reason,
        impact_score=impact,
        confidence_score=round(fmean([answer.confidence_score for answer in answers]), _DIGITS),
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
            impact_score=round(fmean([link.impact_score for link in links]), _DIGITS),
            link_type="direct" if any(link.link_type == "direct" for link in links) else "sector",
        )
        for ticker, links in by_ticker.items()
    )
    return tuple(sorted(merged, key=lambda link: (link.link_type, -link.impact_score)))


class UrgencyDecision(NamedTuple):
    urgency: Urgency
    reason: UrgencyReason


def decide_urgency(
    answers: Sequence[LaneAnswer], mean_impact: float, rule: str, bounds: UrgencyBounds
) -> UrgencyDecision:
    decision = UrgencyDecision(tier_of(mean_impact), UrgencyReason.MEAN)
    if rule == "corroborated":
        # max() keeps the first of equals, which is how a tie goes to the earlier rule.
        decision = max([decision, *_corroborations(answers)], key=lambda found: found.urgency.rank)
        if _is_single_lane(answers):
            decision = _at_most_digest(decision, UrgencyReason.SINGLE_LANE)
    if bounds.is_reminder:
        return _at_most_digest(decision, UrgencyReason.REMINDER)
    if bounds.hard_rule:
        lifted = UrgencyDecision(Urgency.ALERT, UrgencyReason.HARD_RULE)
        return decision if decision.urgency.is_alert else lifted
    return _at_most_digest(decision, UrgencyReason.COMMENTARY) if bounds.is_commentary else decision


def _corroborations(answers: Sequence[LaneAnswer]) -> Iterator[UrgencyDecision]:
    confident = [answer for answer in answers if answer.confidence_score >= CONFIDENT_FROM]
    impacts = sorted((answer.impact_score for answer in confident), reverse=True)
    if len(impacts) >= 2:
        yield UrgencyDecision(tier_of(impacts[1]), UrgencyReason.TWO_LANES)
    if impacts:
        yield UrgencyDecision(tier_of(impacts[0]).one_lower(), UrgencyReason.STRONG_LANE)
    if any(map(_calls_a_policy_shock, confident)):
        yield UrgencyDecision(Urgency.FLASH, UrgencyReason.POLICY_SHOCK)


def _calls_a_policy_shock(answer: LaneAnswer) -> bool:
    return (
        lane_of(answer.agent_id).may_call_policy_shock
        and answer.urgency is Urgency.FLASH
        and answer.signal_type in (SignalType.POLICY_CHANGE, SignalType.MACRO_EVENT)
    )


def _is_single_lane(answers: Sequence[LaneAnswer]) -> bool:
    """Whether at most one of several lanes scores DIGEST or more, whatever urgency each names."""
    return len(answers) >= 2 and sum(a.impact_score >= DIGEST_FROM for a in answers) <= 1


def _at_most_digest(decision: UrgencyDecision, reason: UrgencyReason) -> UrgencyDecision:
    return UrgencyDecision(Urgency.DIGEST, reason) if decision.urgency.is_alert else decision
