"""The table of lanes, and the prompts made from it."""

from newsd.agents.local.analyst import OPINIONS
from newsd.agents.prompts import instructions_for, version_of
from newsd.core.lanes import LANES, Lane, LaneTopic, lane_of
from newsd.core.market import MarketSession
from newsd.orchestrator.local_picker import route
from newsd.orchestrator.plan import required_lanes
from tests.fakes.records import an_item


def test_the_local_analyst_answers_every_built_in_lane():
    assert list(OPINIONS) == list(LANES)


def test_each_prompt_has_its_recorded_version():
    """Changing one ends every skip approval, so it must not happen by accident."""
    assert {lane: version_of(instructions_for(lane)) for lane in LANES} == {
        "signalscope": "42cebe19",
        "macromind": "37d7543e",
        "sectorscan": "a6252ff6",
        "sentimentpulse": "be55f543",
        "policyradar": "a86313f5",
    }


def test_a_lane_that_the_user_added_has_no_special_part():
    assert lane_of("esg") == Lane(name="esg")
    assert required_lanes("halts", ("signalscope", "esg")) == ("esg",)


def test_a_new_row_is_asked_routed_and_skippable(monkeypatch):
    row = Lane(
        name="FxWatch", question="Will it move?", topic=LaneTopic.ECONOMY, offered_as="currencies"
    )
    monkeypatch.setitem(LANES, "fxwatch", row)

    assert instructions_for("fxwatch").startswith("You are FxWatch")
    assert "Will it move?" in instructions_for("fxwatch")
    assert "fxwatch" in route(an_item(title="The dollar falls"), MarketSession.CLOSED, [])
    assert "fxwatch" not in route(an_item(title="A new phone"), MarketSession.CLOSED, [])
    assert required_lanes("halts", ("fxwatch", "policyradar")) == ("policyradar",)


def test_a_broker_is_not_given_as_a_company_in_the_item(newsd, model):
    newsd.configure(llm=model.settings(), watchlist=["NVDA", "GS"])
    newsd.analyze({"title": "Goldman Sachs downgrades Nvidia to sell", "tickers": ["GS", "NVDA"]})

    [call] = model.calls_by("signalscope")
    assert list(call.evidence["companies_in_item"]) == ["NVDA"]
    assert call.evidence["only_quoted_as_broker"] == ["GS"]
