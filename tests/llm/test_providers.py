"""Each provider's quirks, the presets that `init` writes, and what `doctor` says of a model."""

import re
from functools import partial
from pathlib import Path

import pytest

from newsd.config.providers import catalogue, retirement_warning
from newsd.llm import client
from newsd.llm.budget import price_of
from tests.fakes import providers
from tests.fakes.feeds import rss, story
from tests.fakes.providers import format_of, refusal

HEADLINE = "Nvidia withdraws its full-year forecast"
PRICES = {"scripted": {"input": 1, "output": 10}}  # $0.001 a call


@pytest.fixture(autouse=True)
def every_item_analysed(newsd):
    newsd.configure(stories={"enabled": False})


def lanes_of(newsd, count=1):
    lines = newsd.analyze(*(f"{HEADLINE}, report {n}" for n in range(count)))
    return [result for line in lines for result in line["signal"]["agents_breakdown"]]


def errors(newsd, count=1):
    return {result["error"] for result in lanes_of(newsd, count)} - {None}


def doctor(newsd, status=0, **how):
    report = newsd("doctor", "--json", status=status, **how).json()
    return {check["name"]: check for check in report["checks"]}, "\n".join(report["warnings"])


def test_openai_is_sent_the_nearest_effort_that_it_takes(newsd, model):
    model.script = providers.openai
    newsd.configure(llm=model.settings(reasoning_effort="minimal", temperature=0.2))

    assert not errors(newsd, 3)
    assert {call.body["reasoning_effort"] for call in model.calls} == {"minimal", "none"}
    _, warnings = doctor(newsd)
    assert "refuses reasoning_effort = minimal, so reasoning_effort = none is sent" in warnings
    assert "refuses temperature = 0.2, so it is dropped" in warnings


@pytest.mark.parametrize(
    ("complaint", "tried"),
    [
        ("'reasoning_effort' does not support '{}'", ["minimal", "none", "low", "medium"]),
        ("reasoning_effort must be one of low, high", ["minimal", "low", "high"]),
        ('"scripted" does not support thinking', ["minimal"]),
    ],
)
def test_an_effort_that_is_always_refused_is_dropped_at_last(newsd, model, complaint, tried):
    model.script = lambda call: (
        (effort := call.body.get("reasoning_effort")) and refusal(complaint.format(effort))
    )
    newsd.configure(llm=model.settings(reasoning_effort="minimal"))
    doctor(newsd)
    efforts = [call.body.get("reasoning_effort") for call in model.calls]
    assert efforts[: len(tried)] == tried and efforts[-1] is None


def test_geminis_thinking_is_paid_for_within_the_budget(newsd, model):
    model.script = providers.gemini
    newsd.configure(llm=model.settings(model="gemini-3.5-flash-lite", daily_budget_usd=0.04))
    lanes_of(newsd, 10)

    billed = len(model.calls) * (500 * 0.30 + 850 * 2.50) / 1e6
    assert 0.02 < billed <= 0.04
    assert newsd("cost", "--json").json()["total"]["cost_usd"] == pytest.approx(billed)


def test_claude_through_openrouter_gets_a_schema_without_bounds(newsd, model):
    model.script = providers.openrouter(providers.anthropic)
    newsd.configure(llm=model.settings(model="anthropic/claude-haiku-5.5"))

    assert not errors(newsd, 3)
    assert {format_of(call) for call in model.calls} == {"json_schema"}
    assert "without bounds" in doctor(newsd)[1]


def test_openrouters_hidden_cause_is_told(newsd, model):
    model.script = providers.openrouter(lambda call: refusal("prompt is too long, sk-test-key"))
    newsd.configure(llm=model.settings())
    detail = doctor(newsd, status=1)[0]["model scripted"]["detail"]
    assert detail.endswith("Provider returned error: prompt is too long, [secret]")


def test_a_cost_that_the_server_reports_is_held_to_the_budget(newsd, model):
    model.script = providers.openrouter(lambda call: None, cost=0.02)
    newsd.configure(llm=model.settings(daily_budget_usd=0.5, max_in_flight=2))
    lanes_of(newsd, 15)

    assert 0.2 < len(model.calls) * 0.02 <= 0.5
    assert "No price" not in doctor(newsd)[1]


def test_anthropic_gets_a_schema_when_it_refuses_json_object(newsd, model):
    model.script = providers.anthropic
    newsd.configure(llm=model.settings(output="json_object"))
    assert not errors(newsd, 2)
    assert format_of(model.calls[-1]) == "json_schema"


def test_deepseek_is_capped_from_the_first_call_and_can_be_told_not_to_think(newsd, model):
    model.script = providers.deepseek
    extra_body = {"thinking": {"type": "disabled"}}
    llm = model.settings(model="deepseek-flash", daily_budget_usd=1, extra_body=extra_body)
    newsd.configure(llm=llm)

    assert not errors(newsd)
    assert all(call.body["max_tokens"] == 2000 for call in model.calls)
    assert all(call.body["thinking"] == {"type": "disabled"} for call in model.calls)
    assert format_of(model.calls[-1]) == "json_object"


def test_an_unknown_server_that_ignores_the_output_limit_is_found_out(newsd, model):
    model.script = providers.deepseek
    newsd.configure(llm=model.settings(max_output_tokens=300, max_in_flight=1, output="text"))
    lanes_of(newsd)

    assert [call.body.get("max_tokens") for call in model.calls[:3]] == [None, 300, 300]
    assert "ignores max_completion_tokens" in doctor(newsd)[1]


def test_extra_body_is_never_dropped_and_cannot_replace_the_question(newsd, model):
    model.script = providers.openai
    newsd.configure(llm=model.settings(extra_body={"thinking": False}))
    assert "thinking in llm.extra_body" in doctor(newsd, status=1)[0]["model scripted"]["remedy"]

    newsd.configure(llm=model.settings(extra_body={"stream": True}))
    assert "llm.extra_body" in newsd("doctor", status=2).err


@pytest.mark.on_sqlite
def test_groqs_tokens_a_minute_are_kept_to(newsd, model, monkeypatch):
    monkeypatch.setattr(client, "PrioritySemaphore", partial(client.PrioritySemaphore, window_s=1))
    model.script = providers.groq(window_s=1)
    newsd.configure(llm=model.settings(tokens_per_minute=8000, max_output_tokens=1000))

    assert not errors(newsd, 4)
    total = newsd("cost", "--json").json()["total"]
    assert total["calls"] == len(model.calls) and total["input_tokens"] > 8000


@pytest.mark.parametrize("name", catalogue().providers)
def test_each_preset_works_with_its_provider(newsd, model, monkeypatch, name):
    scripts = {"openrouter": providers.openrouter(providers.anthropic), "groq": providers.groq()}
    model.script = scripts.get(name) or getattr(providers, name, model.script)
    preset = catalogue().providers[name].llm
    key = preset.get("api_key", "NO_KEY").strip("${}")
    monkeypatch.delenv(key, raising=False)
    said = newsd("init", "--force", "--provider", name).out
    assert (key in said) == ("api_key" in preset)

    monkeypatch.setenv(key, "sk-from-the-environment")
    written = newsd.config.read_text().replace(preset["base_url"], model.settings()["base_url"])
    newsd.config.write_text(f'sources = []\n{written}\n[network]\nallow_hosts = ["127.0.0.1"]\n')
    checks, warnings = doctor(newsd)
    assert checks[f"model {preset['model']}"]["ok"] and "cost" in checks
    assert not re.search("retired|No price|dropped|ignores", warnings)


def test_init_asks_for_a_provider_until_it_knows_the_name(newsd):
    said = newsd("init", "--force", stdin=b"NVDA\n\n\nopen-ai\n DeepSeek \n").out
    assert "no preset called 'open-ai'" in said
    assert 'extra_body = { thinking = { type = "disabled" } }' in newsd.config.read_text()
    assert "ollama" in newsd("init", "--force", "--provider", "acme", status=2).err
    assert "--provider" in newsd("init", "--force", "--yes", "--model", "m", status=2).err


def test_no_preset_and_no_documented_example_is_a_model_that_is_going():
    docs = "".join(path.read_text() for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    presets = [provider.llm["model"] for provider in catalogue().providers.values()]
    for name in [*presets, *re.findall(r'^model = "(.+)"', docs, re.MULTILINE)]:
        assert retirement_warning(name, catalogue().checked_on) is None


def test_a_routers_name_for_a_model_has_the_same_price():
    assert price_of("anthropic/claude-haiku-4.5", {}) == price_of("claude-haiku-4-5-20251001", {})
    assert price_of("models/gemini-3.5-flash-lite", {}).output == 2.50


def test_doctor_and_status_warn_of_a_retirement_before_and_after(newsd, model):
    newsd.configure(llm=model.settings(model="gpt-4.1-mini"))
    before = "gpt-4.1-mini will be retired on 14 January 2027. Choose another, such as gpt-6-luna"
    assert before in doctor(newsd, clock="2027-01-13T12:00Z")[1]
    assert before in "".join(newsd.status(clock="2027-01-13T12:00Z")["warnings"])

    model.script = lambda call: refusal("The model does not exist", 404)
    checks, _ = doctor(newsd, status=1, clock="2027-01-14T12:00Z")
    assert "has been retired" in checks["model gpt-4.1-mini"]["remedy"]


def test_doctor_says_what_a_budget_means_without_a_price(newsd, model):
    newsd.configure(llm=model.settings(daily_budget_usd=2))
    checks, warnings = doctor(newsd)
    assert "No price is known for scripted" in warnings and "1,000,000 tokens a day" in warnings
    assert "cost" not in checks


@pytest.mark.parametrize("had_a_model", [False, True])
def test_doctor_prices_a_day_of_the_users_own_news(newsd, server, model, had_a_model):
    """Four items in two hours, at four calls of $0.001 each."""
    feed = rss(*(story(f"{HEADLINE}, report {n}", age_min=120) for n in range(4)))
    newsd.configure(
        sources=[{"name": "feed", "kind": "rss", "url": server.serve("/feed", feed)}],
        llm=model.settings() if had_a_model else None,
        orchestrator={"mode": "off"},
        summary={"enabled": False},
    )
    newsd.run_once()
    newsd.configure(llm=model.settings(prices=PRICES, daily_budget_usd=0.1))
    checks, warnings = doctor(newsd)

    assert "$0.192 a day: 4 items in 2 h, at $0.004 an item" in checks["cost"]["detail"]
    assert ("your own calls" in checks["cost"]["detail"]) == had_a_model
    assert "over llm.daily_budget_usd" in warnings
