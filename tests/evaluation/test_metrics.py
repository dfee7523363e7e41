from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.evaluation.metrics import Calibration, auc, kappa

scores = st.lists(st.sampled_from([0, 0.2, 0.35, 0.6, 1]), min_size=1, max_size=20)


@given(scores, scores)
def test_auc_is_the_share_of_pairs_in_the_right_order(positives, negatives):
    pairs = [(high > low) + (high == low) / 2 for high in positives for low in negatives]
    assert auc(positives, negatives) == pytest.approx(fmean(pairs), abs=1e-4)


def test_kappa_gives_nothing_for_agreeing_by_chance():
    textbook = [(True, True)] * 20 + [(True, False)] * 5 + [(False, True)] * 10
    assert kappa(textbook + [(False, False)] * 15) == 0.4
    assert kappa([(True, True)] * 9 + [(False, True)]) == 0
    assert kappa([(True, True)]) is None


def test_calibration_weighs_each_band_by_its_size():
    found = Calibration.of([(0.1, False)] * 3 + [(0.6, False), (1.0, True)], cuts=(0.35, 0.6))
    assert [(band.low, band.mean_score, band.observed.rate) for band in found.bands] == [
        (0, 0.1, 0),
        (0.6, 0.8, 0.5),
    ]
    assert found.error == pytest.approx((3 * 0.1 + 2 * 0.3) / 5)
