from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from newsd.learning.rates import Rate
from newsd.learning.scorecard import HIT_FROM_PCT, score
from newsd.store.outcomes import PriceOutcome
from tests.fakes.records import NOON, a_signal, an_answer, an_item


def measured(id_, excess_pct, *, impacts=(0.7, 0.7), day=0, source="feed", usual=(0.1, 0.2)):
    answers = list(map(an_answer, ("signalscope", "sectorscan"), impacts))
    signal = a_signal(an_item(id=id_, source=source), answers=answers)
    at = NOON + timedelta(days=day)
    return signal, PriceOutcome(
        signal_id=signal.id,
        ticker="NVDA",
        horizon="hour",
        starts_at=at,
        ends_at=at + timedelta(hours=1),
        move_pct=excess_pct,
        excess_pct=excess_pct,
        usual_excess_pct=usual,
    )


def hits(rows):
    return {row.name: (row.hits.count, row.hits.of) for row in rows if row.signals}


def test_hits_are_counted_by_tier_lane_and_source_beside_the_base_rate():
    hour, close = score(
        [
            measured("a", -3.0, usual=(1.5, 0.2)),
            measured("b", 0.4, day=1, source="wire"),
            measured("c", 1.0, day=2, impacts=(0.65, 0.1), usual=()),
        ],
        HIT_FROM_PCT,
    )
    assert hits(hour.by_tier) == {"ALERT": (1, 2), "DIGEST": (1, 1)}
    assert hits(hour.by_lane) == {"signalscope": (2, 3), "sectorscan": (1, 2)}
    assert hits(hour.by_source) == {"feed": (2, 2), "wire": (0, 1)}
    assert (hour.overall.base_rate, hour.overall.median_move_pct) == (0.25, 1.0)
    assert close.overall.hits.rate is None


def test_many_signals_on_one_move_are_one_sample():
    hour, _ = score([measured(str(n), 5.0) for n in range(20)], HIT_FROM_PCT)
    assert (hour.overall.signals, hour.overall.hits.of) == (20, 1)


def test_an_empty_scorecard_says_so(newsd):
    assert "No outcomes yet" in newsd("scorecard").out
    assert "--hour-move" in newsd("scorecard", "--hour-move", "nan", status=2).err


def test_the_interval_is_wilsons():
    found = Rate.among([True] * 8 + [False] * 2)
    assert (found.low, found.high) == (0.4902, 0.9433)


@given(st.lists(st.booleans(), min_size=1))
def test_the_interval_holds_the_rate(trials):
    found = Rate.among(trials)
    assert 0 <= found.low <= found.rate <= found.high <= 1
