"""Error rates, calibration, agreement and token usage, as pure functions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, Self

from newsd.core.record import Record
from newsd.core.reply import Reply
from newsd.learning.rates import Rate
from newsd.llm.usage import usage_of


class Prediction(NamedTuple):
    should_alert: bool
    alerted: bool
    impact: float


class AlertMetrics(Record):
    """How well a set of predictions matches its labels."""

    missed: Rate
    """Of the items that should alert, those that did not."""
    false_alerts: Rate
    """Of the items that should not alert, those that did."""
    auc: float | None
    """The chance that an item that should alert has a higher impact than one that should not."""

    @classmethod
    def of(cls, predictions: Iterable[Prediction]) -> Self:
        made = list(predictions)
        positives = [each for each in made if each.should_alert]
        negatives = [each for each in made if not each.should_alert]
        return cls(
            missed=Rate.among(not each.alerted for each in positives),
            false_alerts=Rate.among(each.alerted for each in negatives),
            auc=auc([each.impact for each in positives], [each.impact for each in negatives]),
        )


class Band(Record):
    low: float
    high: float
    mean_score: float
    observed: Rate


class Calibration(Record):
    bands: list[Band]
    error: float | None
    """The expected calibration error: the mean gap between a band's score and what happened."""

    @classmethod
    def of(cls, scored: Sequence[tuple[float, bool]], cuts: Sequence[float]) -> Self:
        bands = []
        for number, (low, high) in enumerate(pairwise((0, *cuts, 1))):
            inside = [pair for pair in scored if bisect_right(cuts, pair[0]) == number]
            if inside:
                mean = round(fmean(score for score, _ in inside), 4)
                observed = Rate.among(happened for _, happened in inside)
                bands.append(Band(low=low, high=high, mean_score=mean, observed=observed))
        gap = sum(abs(band.mean_score * band.observed.of - band.observed.count) for band in bands)
        return cls(bands=bands, error=round(gap / len(scored), 4) if scored else None)


def auc(positives: Sequence[float], negatives: Sequence[float]) -> float | None:
    if not positives or not negatives:
        return None
    ranked = sorted(negatives)
    beaten = sum(bisect_left(ranked, score) + bisect_right(ranked, score) for score in positives)
    return round(beaten / 2 / len(positives) / len(ranked), 4)


def kappa(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Cohen's kappa: 1 for full agreement, 0 for chance, None if neither side varies."""
    if not pairs:
        return None
    one, other = (fmean(side) for side in zip(*pairs, strict=True))
    chance = one * other + (1 - one) * (1 - other)
    agreement = fmean(left == right for left, right in pairs)
    return None if chance == 1 else round((agreement - chance) / (1 - chance), 4)


class StageUsage(Record):
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None
    """Null if the price of any call is unknown."""

    @classmethod
    def of(cls, replies: Sequence[Reply]) -> Self:
        usage = usage_of(replies)
        cost_usd = None if usage.unpriced_calls else round(usage.cost_usd, 6)
        return cls.model_validate(vars(usage) | {"cost_usd": cost_usd})
