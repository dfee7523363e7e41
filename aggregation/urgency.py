"""A signal's urgency, and the reason for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from newsd.aggregation.hard_rules import hard_rule_for
from newsd.core.item import Facts
from newsd.core.lanes import LaneAnswer, SignalType, lane_of
from newsd.core.signal import UrgencyReason
from newsd.core.urgency import DIGEST_FROM, Urgency, tier_of

CONFIDENT_FROM = 0.6


class UrgencyDecision(NamedTuple):
    urgency: Urgency
    reason: UrgencyReason


def decide_urgency(
    answers: Sequence[LaneAnswer], mean_impact: float, rule: str, facts: Facts
) -> UrgencyDecision:
    decision = UrgencyDecision(tier_of(mean_impact), UrgencyReason.MEAN)
    if rule == "corroborated":
        # max() keeps the first of equals, which is how a tie goes to the earlier rule.
        decision = max([decision, *_corroborations(answers)], key=lambda found: found.urgency.rank)
        if _is_single_lane(answers):
            decision = _at_most_digest(decision, UrgencyReason.SINGLE_LANE)
    if facts.reminder:
        return _at_most_digest(decision, UrgencyReason.REMINDER)
    if not decision.urgency.is_alert and hard_rule_for(facts):
        return UrgencyDecision(Urgency.ALERT, UrgencyReason.HARD_RULE)
    return decision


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
