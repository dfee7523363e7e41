"""A small model of the user's preferences, fitted on all their votes.

It is fitted on each call, in milliseconds. It generalises across tickers and can be confident
with no precedent, so `precedents` caps its confidence.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import tanh

from newsd.learning.evidence import Precedent
from newsd.learning.similarity import News

_PASSES = 5
_STEP = 0.2


def chance_of_agreeing(news: News, votes: Sequence[Precedent]) -> float:
    """The probability that the user would agree with the change, by logistic regression."""
    # Oldest first, so that the latest votes count most.
    in_order = sorted((vote for vote in votes if vote.side), key=lambda vote: vote.record.voted_at)
    examples = [(_features(vote.news), vote) for vote in in_order]
    weights: defaultdict[str, float] = defaultdict(float)
    for features, vote in examples * _PASSES:
        step = _STEP * vote.weight * ((vote.side > 0) - _chance(weights, features))
        for feature in features:
            weights[feature] += step
    return _chance(weights, _features(news))


def _features(news: News) -> list[str]:
    return [*sorted(news.traits), f"kind:{news.kind}", f"kind:{news.kind}:{news.tickers[0]}"]


def _chance(weights: defaultdict[str, float], features: Sequence[str]) -> float:
    return (1 + tanh(sum(map(weights.__getitem__, features)) / 2)) / 2
