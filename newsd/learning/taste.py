"""The model's side of a proposal: a guess at the user's taste, from all their votes.

It is fitted as it is asked, in a few milliseconds, so that no alert waits for a language model.
It generalises across tickers and so may be sure with no precedent, which is why it is capped.
"""

from collections.abc import Sequence
from math import exp, log

from newsd.learning.likeness import News

_PRIOR_VOTES = 1
# The three overlap, as every vote on the pair is also one on the kind, so none counts in full.
_PAIR, _KIND, _WORDS = 0.7, 0.2, 0.9


def chance_of_agreeing(news: News, votes: Sequence[tuple[News, float]]) -> float:
    """Each vote has a weight: above 0 if it favours the proposal, and below if it opposes it."""
    same_kind = [(voted, weight) for voted, weight in votes if voted.kind is news.kind]
    pair = [weight for voted, weight in same_kind if set(voted.tickers) & set(news.tickers)]
    by_word = ([weight for voted, weight in votes if word in voted.words] for word in news.words)
    leanings = [_log_odds(weights) for weights in by_word if weights]
    wording = sum(leanings) / len(leanings) ** 0.5 if leanings else 0
    kind = _log_odds([weight for _, weight in same_kind])
    return 1 / (1 + exp(-_PAIR * _log_odds(pair) - _KIND * kind - _WORDS * wording))


def _log_odds(weights: Sequence[float]) -> float:
    favour = sum(weight for weight in weights if weight > 0)
    return log((favour + _PRIOR_VOTES) / (favour - sum(weights) + _PRIOR_VOTES))
