"""The daily budget, and what `cost` and `traces` say of it."""

import pytest

from newsd.config.llm import Price
from newsd.core.reply import Reply
from newsd.llm.budget import cost_of, price_of
from tests.fakes.model import completion, ordinary_answer

# The scripted server counts 500 tokens in and 50 out, so a call costs $0.001.
PRICES = {"scripted": {"input": 1, "output": 10}}
GRAVE = "Apple withdraws its full-year forecast as sales collapse"


def routine(count, start=0):
    return [f"Is Nvidia stock a buy? {n} things to know" for n in range(start, start + count)]


def spent(newsd, **how):
    return newsd("cost", "--json", **how).json()


@pytest.fixture(autouse=True)
def every_item_analysed(newsd):
    newsd.configure(stories={"enabled": False})


def test_the_budget_holds_with_calls_in_flight_and_over_restarts(newsd, model):
    model.delay_s = 0.05
    llm = model.settings(prices=PRICES, daily_budget_usd=0.04, max_output_tokens=100)
    newsd.configure(llm=llm | {"fallback": "none"})
    lines = newsd.analyze(*routine(20))
    first_run = len(model.calls)
    later = newsd.analyze(*routine(3, start=20))

    assert 0.025 <= spent(newsd)["total"]["cost_usd"] <= 0.03
    assert len(model.calls) == first_run
    assert all(line["signal"] for line in lines)
    for result in later[0]["signal"]["agents_breakdown"]:
        assert (result["backend"], result["error"][:11]) == ("local", "over_budget")
    assert any("budget is spent" in warning for warning in newsd.status()["warnings"])

    [grave] = newsd.analyze(GRAVE)
    assert not grave["signal"]["degraded"]
    assert spent(newsd)["total"]["cost_usd"] <= 0.04


def test_a_model_of_unknown_price_is_held_to_a_token_cap_that_renews_daily(newsd, model):
    newsd.configure(llm=model.settings(daily_budget_usd=0.02))
    newsd(
        "analyze", "-", stdin="\n".join(["title", *routine(8)]).encode(), clock="2026-06-09T12:00Z"
    )
    total = spent(newsd, clock="2026-06-09T13:00Z")["total"]
    assert 0 < total["input_tokens"] + total["output_tokens"] <= 10_000
    assert total["unpriced_calls"] == total["calls"]

    newsd("analyze", "-", stdin=f"title\n{GRAVE}".encode(), clock="2026-06-10T00:01Z")
    assert list(spent(newsd, clock="2026-06-10T01:00Z")["by_day"]) == ["2026-06-09", "2026-06-10"]


def test_traces_and_cost_sum_the_real_usage(newsd, model):
    model.script = lambda call: completion(
        ordinary_answer(call.caller, 0.7), tokens=(2000 if call.caller == "macromind" else 500, 50)
    )
    newsd.configure(llm=model.settings(prices=PRICES))
    [line] = newsd.analyze(GRAVE)

    assert spent(newsd)["by_lane"]["macromind"]["cost_usd"] == pytest.approx(0.0025)
    assert spent(newsd)["total"]["cost_usd"] == pytest.approx(0.0075)
    assert line["signal"]["agents_breakdown"][0]["cost_usd"] == pytest.approx(0.001)
    assert len(newsd("traces", "--json").json()["calls"]) == 6
    assert "p95" in newsd("traces").out and "$0.0075" in newsd("cost").out


def test_cached_tokens_are_part_of_the_input_and_the_server_knows_best():
    used = {
        "model": "m",
        "text": "",
        "input_tokens": 1000,
        "cached_tokens": 800,
        "output_tokens": 10,
    }
    price = Price(input=10, cached_input=1, output=100)

    assert cost_of(Reply(**used), price) == pytest.approx((2000 + 800 + 1000) / 1e6)
    assert cost_of(Reply(**used, cost_usd=0.5), price) == 0.5
    assert cost_of(Reply(**used), None) is None
    assert price_of("openai/gpt-4o-mini-2024-07-18", {}) == price_of("gpt-4o-mini", {}) is not None
