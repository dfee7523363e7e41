"""Whether earlier votes justify muting or raising a signal. Pure: the cases are passed in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Adjustment, Case, Proposal, Verdict, Vote
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.learning.likeness import News, likeness, shared_wording
from newsd.learning.taste import chance_of_agreeing

ACTS_ABOVE = 0.75
WITH_NO_PRECEDENT = 0.4
IN_DISAGREEMENT = 0.5

# One "I needed this" keeps eleven fresh "noise" votes under the bar.
_CONTRARY_WEIGHT = 3
_OUTVOTED_BY = 3
_SAME_NEWS_WORDS = 0.5
_LANES_DISAGREE_BY = 0.15
WORTH_A_REVIEW = 0.4
_MOST_CITED = 4


def side_of(case: Case, action: Adjustment) -> int:
    """1 for, -1 against. "Useful" on a digest item is content with it, and asks for no alert."""
    if case.verdict is Verdict.NOISE:
        return 1 if action == "muted" else -1
    if action == "muted":
        return -1
    return int(case.verdict is Verdict.MISSED or case.after == "raised")


def action_for(signal: Signal) -> Adjustment | None:
    """The one change that this signal could undergo."""
    if signal.urgency is Urgency.FLASH or signal.hard_rule or signal.repeat_of_told:
        return None
    return "muted" if signal.urgency.is_alert else "raised"


class Evidence(NamedTuple):
    confidence: float
    cases: list[Case]
    """For, the weightiest first."""
    contrary: list[Case]
    objections: list[Case]
    """The contrary cases that were meant, and are still fresh."""


@dataclass(frozen=True)
class Bench:
    """Weighs cases as of one moment."""

    settings: FeedbackSettings
    now: datetime
    judged_since: datetime

    @property
    def trial_ends_at(self) -> datetime:
        return self.judged_since + timedelta(days=self.settings.trial_days)

    def freshness(self, case: Case) -> float:
        age = max(self.now - case.voted_at, timedelta())
        return float(0.5 ** (age / timedelta(days=1) / self.settings.half_life_days))

    def evidence(self, action: Adjustment, news: News | None, cases: Sequence[Case]) -> Evidence:
        """From one ticker's cases, for this news or else for their kind as a whole.

        Four fresh votes with none against clear the bar.
        """
        alike = {case: likeness(news, News.of_case(case)) if news else 1 for case in cases}
        weights = {case: alike[case] * self.freshness(case) for case in cases if alike[case]}
        ranked = sorted(weights, key=lambda case: (weights[case], case.voted_at), reverse=True)
        backing, contrary = ([c for c in ranked if side_of(c, action) == side] for side in (1, -1))
        # To reverse what newsd did is to change one's mind: what came before it counts no more.
        overrides = [case.voted_at for case in contrary if case.overrides]
        backing = [case for case in backing if all(case.voted_at > at for at in overrides)]
        meant = [case for case in contrary if _is_meant(case, backing)]
        support = sum(weights[case] for case in backing)
        doubt = sum(weights[c] * (_CONTRARY_WEIGHT if c in meant else 1) for c in contrary)
        objections = [case for case in meant if self.freshness(case) >= 0.5]
        cited_first = sorted(contrary, key=lambda case: case not in meant)
        return Evidence(support / (support + doubt + 1), backing, cited_first, objections)

    def propose(
        self,
        signal: Signal,
        action: Adjustment,
        by_ticker: Sequence[Sequence[Case]],
        recent: Sequence[Case],
    ) -> Proposal | None:
        """`by_ticker` has the cases on each of the signal's tickers; `recent`, those on any."""
        news = News.of_signal(signal)
        each = (self.evidence(action, news, cases) for cases in by_ticker)
        # A mute must suit every company named, while one is reason enough to raise.
        evidence = (min if action == "muted" else max)(each, key=lambda found: found.confidence)
        votes = [(News.of_case(c), side_of(c, action) * self.freshness(c)) for c in recent]
        model = chance_of_agreeing(news, [vote for vote in votes if vote[1]])
        confidence, doubt = _capped(signal, action, model, evidence)
        is_idle_guess = not evidence.cases and (action == "raised" or model <= ACTS_ABOVE)
        if is_idle_guess or max(confidence, evidence.confidence) < WORTH_A_REVIEW:
            return None
        if not doubt and self.now < self.trial_ends_at:
            doubt = f"newsd only proposes until {self.trial_ends_at:%Y-%m-%d}"
        return Proposal(
            action=action,
            acted=not doubt,
            confidence=round(confidence, 3),
            model_confidence=round(model, 3),
            evidence_confidence=round(evidence.confidence, 3),
            held_back_by=doubt,
            precedents=len(evidence.cases),
            cases=_cited(evidence.cases),
            contrary=_cited(evidence.contrary),
        )


def _is_meant(contrary: Case, backing: Sequence[Case]) -> bool:
    """A bare click was a slip, if the user has since gone on voting the other way."""
    if contrary.reason or contrary.overrides or contrary.verdict is Verdict.MISSED:
        return True
    return sum(case.voted_at > contrary.voted_at for case in backing) < _OUTVOTED_BY


def _capped(
    signal: Signal, action: Adjustment, model: float, evidence: Evidence
) -> tuple[float, str | None]:
    """The confidence, and why it is too low to act on, if it is."""
    if not evidence.cases:
        return min(model, WITH_NO_PRECEDENT), "there is no precedent on this ticker"
    confidence = min(model, evidence.confidence)
    if disagreement := _disagreement(signal, action, model, evidence):
        return min(confidence, IN_DISAGREEMENT), disagreement
    if confidence > ACTS_ABOVE:
        return confidence, None
    if evidence.confidence > ACTS_ABOVE:
        return confidence, "its wording is unlike that of the cases"
    return confidence, "your votes differ" if evidence.contrary else "there are too few cases yet"


def _disagreement(
    signal: Signal, action: Adjustment, model: float, evidence: Evidence
) -> str | None:
    news, impacts = News.of_signal(signal), [case.impact_score for case in evidence.cases]
    beyond = news.impact - max(impacts) if action == "muted" else min(impacts) - news.impact
    if beyond > _LANES_DISAGREE_BY:
        return f"the lanes score it far {'above' if action == 'muted' else 'below'} the cases"
    if any(shared_wording(news, News.of_case(c)) >= _SAME_NEWS_WORDS for c in evidence.objections):
        return "you voted the other way on a headline much like it"
    # A kind is broad and sometimes wrong, so it is never the only ground for a mute.
    if action == "muted" and not any(news.words & News.of_case(c).words for c in evidence.cases):
        return "its headline shares no word with the cases"
    if action == "muted" and signal.story_update:
        return "it changes the facts of a story"
    return "your other votes point the other way" if model < 0.5 else None


def _cited(cases: Sequence[Case]) -> tuple[Vote, ...]:
    fields = set(Vote.model_fields)
    return tuple(Vote(**case.model_dump(include=fields)) for case in cases[:_MOST_CITED])
