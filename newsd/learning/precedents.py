"""Decides whether earlier votes justify muting or raising a signal. Pure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import tanh

from newsd.config.settings import FeedbackSettings
from newsd.core.feedback import Adjustment, Proposal, Verdict, Vote, VoteRecord
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.learning.evidence import (
    ACTS_ABOVE,
    Precedent,
    VoteEvidence,
    evidence_for_mute,
    side_of,
    similar_votes,
    weigh_votes,
)
from newsd.learning.similarity import News, shared_wording, similarity

WITH_NO_PRECEDENT = 0.4
IN_DISAGREEMENT = 0.5

_SAME_NEWS_WORDS = 0.5
_LANES_DISAGREE_BY = 0.15
WORTH_A_REVIEW = 0.4
_MOST_CITED = 4
_FIT_PASSES = 5
_FIT_STEP = 0.2


def action_for(signal: Signal) -> Adjustment | None:
    """Whether feedback could mute or raise the signal. None if it must go as scored."""
    if signal.urgency is Urgency.FLASH or signal.is_official or signal.repeat_of_told:
        return None
    return "muted" if signal.urgency.is_alert else "raised"


def by_story_vote(signal: Signal, action: Adjustment, vote: VoteRecord) -> Proposal | None:
    """What the vote on the signal's own story makes of it. No precedent can overrule that."""
    if vote.verdict is not (Verdict.NOISE if action == "muted" else Verdict.MISSED):
        return None
    if action == "raised" and signal.item.reading and not signal.item.reading.is_fact:
        return None
    has_grown = action == "muted" and signal.impact_score - vote.impact_score > _LANES_DISAGREE_BY
    confidence = IN_DISAGREEMENT if has_grown else 1.0
    return Proposal(
        action=action,
        acted=not has_grown,
        confidence=confidence,
        model_confidence=confidence,
        evidence_confidence=confidence,
        held_back_by="it scores far above the report that you voted on" if has_grown else None,
        precedents=1,
        cases=(_as_cited(vote),),
        by_story_vote=True,
    )


def standing_request(action: Adjustment, records: Sequence[VoteRecord]) -> VoteRecord | None:
    """The accepted proposal among these votes, unless a later one went the other way."""
    deciding = (each for each in records if each.accepts == action or side_of(each, action) < 0)
    latest = max(deciding, key=lambda each: each.voted_at, default=None)
    return latest if latest and latest.accepts == action else None


def by_request(
    signal: Signal, action: Adjustment, by_ticker: Sequence[Sequence[VoteRecord]]
) -> Proposal | None:
    """What "Yes, mute these" makes of the same kind of news. It needs no trial and no evidence."""
    news = News.of_signal(signal)

    def is_alike(vote: VoteRecord) -> bool:
        theirs = News.of_vote(vote)
        # A kind is sometimes wrong, so a price target must not stand for the company's results.
        is_covered = not signal.hard_rule or set(news.events) & set(theirs.events)
        return bool(is_covered and theirs.kind is news.kind and similarity(news, theirs))

    requests = [standing_request(action, list(filter(is_alike, votes))) for votes in by_ticker]
    # A mute must suit every company named, while one is reason enough to raise.
    if not (all if action == "muted" else any)(requests):
        return None
    cases = tuple(dict.fromkeys(_as_cited(each) for each in requests if each))
    return Proposal(
        action=action,
        acted=True,
        confidence=1,
        model_confidence=1,
        evidence_confidence=1,
        precedents=len(cases),
        cases=cases,
        by_request=True,
    )


@dataclass(frozen=True)
class PrecedentScorer:
    """Turns earlier votes into a proposal, weighting each vote by its age at `now`."""

    settings: FeedbackSettings
    now: datetime
    oldest_voted_news_at: datetime

    @property
    def trial_ends_at(self) -> datetime:
        return self.oldest_voted_news_at + timedelta(days=self.settings.trial_days)

    def freshness(self, record: VoteRecord) -> float:
        age = max(self.now - record.voted_at, timedelta())
        return float(0.5 ** (age / timedelta(days=1) / self.settings.half_life_days))

    def precedents(self, action: Adjustment, records: Sequence[VoteRecord]) -> list[Precedent]:
        return [
            Precedent(c, News.of_vote(c), side_of(c, action), self.freshness(c)) for c in records
        ]

    def propose(
        self,
        signal: Signal,
        action: Adjustment,
        by_ticker: Sequence[Sequence[VoteRecord]],
        recent: Sequence[VoteRecord],
    ) -> Proposal | None:
        """`by_ticker` has the votes on each of the signal's tickers; `recent`, those on any."""
        news, votes = News.of_signal(signal), self.precedents(action, recent)
        own = [self.precedents(action, records) for records in by_ticker]
        # A mute must suit every company named, while one is reason enough to raise.
        if action == "muted":
            pairs = zip(news.tickers, own, strict=True)
            each = (evidence_for_mute(news, ticker, records, votes) for ticker, records in pairs)
            evidence = min(each, key=lambda e: ACTS_ABOVE if e.is_loose else e.confidence)
        else:
            each = (weigh_votes(similar_votes(news, records)) for records in own)
            evidence = max(each, key=lambda found: found.confidence)
            if not evidence.supporting:
                return None
        model = _chance_of_agreeing(news, votes)
        disagreement = self._disagreement(signal, action, evidence, votes)
        confidence, doubt = _capped(model, evidence, disagreement)
        is_weak_guess = not evidence.supporting and model <= ACTS_ABOVE
        if is_weak_guess or max(confidence, evidence.confidence) < WORTH_A_REVIEW:
            return None
        if not doubt and self.now < self.trial_ends_at:
            doubt = f"newsd asks before it acts until {self.trial_ends_at:%Y-%m-%d}"
        return Proposal(
            action=action,
            acted=not doubt,
            confidence=round(confidence, 3),
            model_confidence=round(model, 3),
            evidence_confidence=round(evidence.confidence, 3),
            held_back_by=doubt,
            precedents=len(evidence.supporting),
            cases=_cited(evidence.supporting),
            contrary=_cited(evidence.contrary),
            more_contrary=len(evidence.contrary[_MOST_CITED:]),
        )

    def _disagreement(
        self, signal: Signal, action: Adjustment, evidence: VoteEvidence, votes: Sequence[Precedent]
    ) -> str | None:
        news = News.of_signal(signal)
        sign, beyond = (1, "above") if action == "muted" else (-1, "below")
        gaps = (sign * (news.impact - vote.news.impact) for vote in evidence.supporting)
        if all(gap > _LANES_DISAGREE_BY for gap in gaps):
            return f"it scores far {beyond} the news that you voted on"
        fresh = (vote for vote in evidence.objections if self.freshness(vote.record) >= 0.5)
        if any(shared_wording(news, vote.news) >= _SAME_NEWS_WORDS for vote in fresh):
            return "you voted the other way on a headline much like it"
        if action == "raised":
            return None
        if evidence.is_loose:
            return "it has little in common with the news that you voted on"
        disliked = {e for v in (*votes, *evidence.supporting) if v.side > 0 for e in v.news.events}
        if news.events and news.events[0] not in disliked:
            return f"you have never marked such an event ({news.events[0]}) as noise"
        return "it changes the facts of a story" if signal.story_update else None


def _capped(
    model: float, evidence: VoteEvidence, disagreement: str | None
) -> tuple[float, str | None]:
    """The confidence, and why it is too low to act on, if it is."""
    if not evidence.supporting:
        return min(model, WITH_NO_PRECEDENT), "you have not voted on such news of this company"
    confidence = min(model, evidence.confidence)
    if disagreement:
        return min(confidence, IN_DISAGREEMENT), disagreement
    if model < IN_DISAGREEMENT:
        return confidence, "your other votes point the other way"
    if confidence > ACTS_ABOVE:
        return confidence, None
    if evidence.confidence > ACTS_ABOVE:
        return confidence, "its wording is unlike the news that you voted on"
    return confidence, "your votes differ" if evidence.contrary else "there are too few votes yet"


def _cited(votes: Sequence[Precedent]) -> tuple[Vote, ...]:
    return tuple(_as_cited(vote.record) for vote in votes[:_MOST_CITED])


def _as_cited(record: VoteRecord) -> Vote:
    return Vote(**record.model_dump(include=set(Vote.model_fields)))


def _chance_of_agreeing(news: News, votes: Sequence[Precedent]) -> float:
    """The probability that the user would agree, by logistic regression on all their votes.

    It is fitted on each call, in milliseconds. It generalises across tickers and can be confident
    with no precedent, which is why `_capped` limits it.
    """
    # Oldest first, so that the latest votes count most.
    in_order = sorted((vote for vote in votes if vote.side), key=lambda vote: vote.record.voted_at)
    examples = [(_features(vote.news), vote) for vote in in_order]
    weights: defaultdict[str, float] = defaultdict(float)
    for features, vote in examples * _FIT_PASSES:
        step = _FIT_STEP * vote.weight * ((vote.side > 0) - _chance(weights, features))
        for feature in features:
            weights[feature] += step
    return _chance(weights, _features(news))


def _features(news: News) -> list[str]:
    return [*sorted(news.traits), f"kind:{news.kind}", f"kind:{news.kind}:{news.tickers[0]}"]


def _chance(weights: defaultdict[str, float], features: Sequence[str]) -> float:
    return (1 + tanh(sum(map(weights.__getitem__, features)) / 2)) / 2
