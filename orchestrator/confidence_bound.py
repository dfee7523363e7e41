"""The upper confidence bound on a rate."""

import math

_ALPHA = 0.05
_HALVINGS = 40


def upper_95(seen: int, trials: int) -> float:
    """Clopper and Pearson's exact one-sided bound: about 3 / trials when none was seen."""
    if seen >= trials:
        return 1.0
    low, high = seen / trials, 1.0
    for _ in range(_HALVINGS):
        rate = (low + high) / 2
        low, high = (rate, high) if _binomial_cdf(seen, trials, rate) > _ALPHA else (low, rate)
    return high


def _binomial_cdf(seen: int, trials: int, rate: float) -> float:
    """The binomial CDF, for a rate above seen / trials, where terms shrink from `seen` down."""
    ways = math.lgamma(trials + 1) - math.lgamma(seen + 1) - math.lgamma(trials - seen + 1)
    total = term = math.exp(ways + seen * math.log(rate) + (trials - seen) * math.log1p(-rate))
    for count in range(seen, 0, -1):
        term *= count / (trials - count + 1) * (1 - rate) / rate
        if term <= total * 1e-12:
            break
        total += term
    return total
