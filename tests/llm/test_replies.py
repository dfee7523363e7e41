"""Replies as servers really send them. A failure never becomes a score."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.agents.prompts import read_answer
from newsd.core.reply import Reply
from newsd.llm.errors import ModelError
from newsd.llm.transport import read_completion
from tests.fakes.model import lane

CASES = Path(__file__).parents[1] / "cases" / "replies"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def answer_to(text):
    return read_answer(Reply(model="m", text=text), "signalscope", bool)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_case_gives_its_score_or_its_cause(name):
    case, body = EXPECTED[name], (CASES / name).read_bytes()

    def read():
        sent = ("temperature", "response_format")
        reply = read_completion(case.get("status", 200), body, model="m", optional_parameters=sent)
        return read_answer(reply, "signalscope", {"NVDA", "AAPL"}.__contains__)

    if "error" in case:
        with pytest.raises(ModelError) as failure:
            read()
        assert failure.value.cause == case["error"]
    else:
        answer = read()
        assert answer.impact_score == pytest.approx(case["impact_score"])
        if "tickers" in case:
            assert [link.ticker for link in answer.tickers_linked] == case["tickers"]


@given(st.floats(0, 1), st.data())
def test_an_answer_cut_short_is_never_a_score(impact, data):
    links = [{"ticker": "NVDA", "impact_score": 0.99, "link_type": "direct"}]
    whole = json.dumps(lane(impact, tickers_linked=links))

    assert answer_to(whole).impact_score == impact
    with pytest.raises(ModelError):
        answer_to(whole[: data.draw(st.integers(0, len(whole) - 1))])


@given(st.floats().filter(lambda score: not 0 <= score <= 1))
def test_a_score_off_the_scale_is_never_clamped(score):
    with pytest.raises(ModelError, match="bad_score"):
        answer_to(json.dumps(lane(0.5) | {"impact_score": score}))


def test_newsd_names_the_lane_and_knows_the_types():
    answer = answer_to(json.dumps(lane(0.5, agent_id="policyradar", signal_type="gossip")))
    assert (answer.agent_id, answer.signal_type) == ("signalscope", "other")
