"""The arithmetic of a signal, and the rules of its urgency."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.aggregation.figures import unsupported_figures
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.item import Facts
from newsd.core.lanes import LANES, SignalType
from newsd.core.urgency import Urgency
from tests.fakes.records import an_answer, an_item

MEAN_RULE = Settings(aggregation={"urgency_rule": "mean"})
scores = st.floats(0, 1)
panels = st.lists(
    st.tuples(scores, scores, st.sampled_from(Urgency), st.sampled_from(SignalType)),
    min_size=1,
    max_size=5,
).map(
    lambda drawn: [
        an_answer(lane, impact, confidence, urgency=urgency, signal_type=kind)
        for lane, (impact, confidence, urgency, kind) in zip(LANES, drawn, strict=False)
    ]
)


def merge(answers, settings=None, **facts):
    settings, item = settings or Settings(), an_item("A filing", facts=Facts(**facts))
    return merge_answers(answers, settings, UrgencyBounds.of(item, settings))


def panel(*views):
    return [an_answer(lane, *view) for lane, view in zip(LANES, views, strict=False)]


def test_impact_is_weighted_by_weight_and_confidence():
    merged = merge(panel((0.9, 0.5), (0.3, 1.0)), Settings(lanes={"signalscope": {"weight": 4}}))
    assert merged.impact_score == pytest.approx((2 * 0.9 + 0.3) / 3)
    assert merged.confidence_score == 0.75
    assert merge(panel((0.8, 0), (0.2, 0))).impact_score == 0.5


def test_links_are_averaged_over_the_lanes_that_name_them_and_direct_wins():
    def linking(lane, *links):
        fields = ("ticker", "impact_score", "link_type")
        return an_answer(
            lane, 0.5, tickers_linked=[dict(zip(fields, x, strict=True)) for x in links]
        )

    merged = merge(
        [
            linking("signalscope", ("NVDA", 0.4, "sector")),
            linking("sectorscan", ("NVDA", 0.8, "direct"), ("TSM", 0.5, "sector")),
            linking("macromind"),
        ]
    )
    found = [tuple(vars(link).values()) for link in merged.tickers_linked]
    assert found == [("NVDA", 0.6, "direct"), ("TSM", 0.5, "sector")]


@pytest.mark.parametrize(
    ("views", "urgency", "reason"),
    [
        ([(0.6, 0.7), (0.6, 0.9), (0.6, 0.1)], "ALERT", "mean"),
        ([(0.9, 0.6), (0.86, 0.6), (0.0, 0.9), (0.0, 0.9)], "FLASH", "two_lanes"),
        ([(0.9, 0.6), (0.4, 0.2), (0.0, 0.9), (0.0, 0.9)], "ALERT", "strong_lane"),
        ([(0.9, 0.59), (0.9, 0.59), (0.0, 0.9), (0.0, 1.0)], "FYI", "mean"),
        ([(1.0, 1.0), (0.34, 0.01)], "DIGEST", "single_lane"),
        ([(0.9, 0.9)], "FLASH", "mean"),
    ],
)
def test_urgency_and_its_reason(views, urgency, reason):
    merged = merge(panel(*views))
    assert (merged.urgency, merged.urgency_reason) == (urgency, reason)


def test_a_policy_shock_needs_a_second_witness():
    shock = an_answer("policyradar", 0.7, urgency="FLASH", signal_type="policy_change")
    assert merge([shock, an_answer("sectorscan", 0.4)]).urgency_reason == "policy_shock"
    assert merge([shock, an_answer("sectorscan", 0.1)]).urgency == "DIGEST"


@given(panels)
def test_the_mean_lies_among_the_lanes_whatever_their_order(answers):
    impacts, merged = [answer.impact_score for answer in answers], merge(answers)
    assert min(impacts) - 1e-6 <= merged.impact_score <= max(impacts) + 1e-6
    assert merge(answers[::-1]).urgency == merged.urgency


@given(panels)
def test_no_lane_pages_the_user_alone_and_two_are_never_drowned(answers):
    merged = merge(answers)
    if len(answers) > 1 and sum(answer.impact_score >= 0.35 for answer in answers) < 2:
        assert not merged.urgency.is_alert
    else:
        assert merged.urgency.rank >= merge(answers, MEAN_RULE).urgency.rank
    if sum(min(answer.impact_score, answer.confidence_score) >= 0.6 for answer in answers) >= 2:
        assert merged.urgency.is_alert


@given(panels, st.sampled_from([None, MEAN_RULE]))
def test_official_facts_always_alert_and_reminders_never_do(answers, settings):
    assert merge(answers, settings, form="8-K", form_items=["9.01", "4.02"]).urgency.is_alert
    assert merge(answers, settings, form="SCHEDULE 13D").urgency.is_alert
    assert merge(answers, settings, halt_code="T1").urgency.is_alert
    assert not merge(answers, settings, reminder=True).urgency.is_alert
    assert merge(answers, settings, form="SCHEDULE 13D/A") == merge(answers, settings)


def test_a_figure_is_supported_in_any_spelling_and_no_other():
    evidence = "Nvidia to pay $5 billion in Q3, or 12.5% of cash"
    assert unsupported_figures("$5B, 50亿, 5,000 million, 12.5% in Q3", evidence) == []
    assert unsupported_figures("$5 million, or 13%", evidence) == ["$5 million", "13%"]
