"""The model's side of a proposal: a guess at the user's taste, from all their votes.

It is fitted as it is asked, in milliseconds, so that no alert waits for a language model.
It generalises across tickers and so may be sure with no precedent, which is why it is capped.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import tanh

from newsd.learning.evidence import Precedent
from newsd.learning.similarity import News

_PASSES = 5
_STEP = 0.2


def chance_of_agreeing(news: News, votes: Sequence[Precedent]) -> float:
    """By logistic regression, which credits the trait that tells the votes apart."""
    # Oldest first, so that the latest votes have the last word.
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
