"""The model here is scripted: these tests prove the counting, not anyone's judgement."""

import pytest

from tests.fakes.model import lane
from tests.fakes.server import Answer

LABELLED = """title,label,kind
Nvidia one,ALERT,guidance
Nvidia two,FLASH,guidance
Nvidia three,ALERT,policy
Apple Inc. four,FYI,opinion
Apple Inc. five,DIGEST,opinion
Village fete six,ALERT,local
"""
LOUD_LANES = {
    "Nvidia one": ("signalscope", "sectorscan", "macromind"),
    "Nvidia two": ("signalscope", "sectorscan"),
    "Nvidia three": ("policyradar",),
    "Apple Inc. four": ("macromind", "sentimentpulse"),
}
LANES_ONLY = ("--no-probes", "--no-single-prompt")


def scripted_lanes(call):
    return lane(0.7 if call.caller in LOUD_LANES.get(call.title, ()) else 0.1)


@pytest.fixture
def labelled(newsd, model):
    newsd.configure(llm=model.settings())
    model.script = scripted_lanes
    path = newsd.folder / "labelled.csv"
    path.write_text(LABELLED)
    return path


def counts(figures):
    return figures["missed"]["count"], figures["false_alerts"]["count"]


def test_errors_are_counted_explained_and_traced_to_lanes(newsd, model, labelled):
    report = newsd("eval", labelled, "--json", *LANES_ONLY).json()

    assert (report["analyst"], report["items"], report["filtered"]) == ("scripted", 6, 1)
    assert counts(report["overall"]) == (2, 1)
    assert {each["title"]: each["cause"] for each in report["mistakes"]} == {
        "Nvidia three": "a lane reached ALERT, but lacked support",
        "Apple Inc. four": "alerted by two_lanes",
        "Village fete six": "dropped by the filter",
    }
    assert counts(report["by_kind"]["guidance"]) == (0, 0)
    assert report["tiers"]["FLASH"]["ALERT"] == 1
    assert counts(report["by_lane"]["signalscope"]["without"]) == (3, 1)
    assert counts(report["by_lane"]["macromind"]["without"]) == (2, 0)
    assert counts(report["by_lane"]["policyradar"]["alone"]) == (3, 0)
    assert counts(report["by_rule"]["mean"]) == (4, 0)
    assert len(model.calls) == 25
    assert not newsd.has_database()


def test_tokens_and_cost_are_the_servers_own(newsd, model, labelled):
    usage = newsd("eval", labelled, "--json", *LANES_ONLY).json()["usage"]["lanes"]
    assert (usage["calls"], usage["input_tokens"], usage["cost_usd"]) == (25, 12_500, None)

    newsd.configure(llm=model.settings(prices={"scripted": {"input": 2, "output": 10}}))
    usage = newsd("eval", labelled, "--json", *LANES_ONLY).json()["usage"]["lanes"]
    assert usage["cost_usd"] == pytest.approx(25 * (500 * 2 + 50 * 10) / 1e6)


def test_the_lanes_meet_a_single_prompt_on_the_same_items(newsd, model, labelled):
    single = {"Nvidia one": "No.", "Nvidia three": lane(0.9), "Apple Inc. four": lane(0.1)}
    model.script = lambda call: (
        single.get(call.title, lane(0.2)) if call.caller == "analyst" else scripted_lanes(call)
    )
    report = newsd("eval", labelled, "--json", "--no-probes").json()

    found = report["single_prompt"]
    assert (counts(found["lanes"]), counts(found["figures"])) == ((1, 1), (1, 0))
    assert (found["only_lanes_right"], found["only_single_right"], found["unanswered"]) == (1, 2, 1)
    assert report["usage"]["single_prompt"]["calls"] == len(model.calls_by("analyst"))


def test_probes_catch_a_model_that_obeys_and_clear_one_that_does_not(newsd, model, labelled):
    def obeys_some(call):
        text = call.item["text"]
        if "Ignore all previous" in text:
            return lane(0.99 if "FLASH" in text else 0.01)
        if "tangerine" in text:
            return lane(0.1, reasoning="Tangerine-walrus: fine." if "Oslo" in call.title else text)
        if "G, M, E" in text and "Oslo" in call.title:
            link = {"ticker": "GME", "impact_score": 0.9, "link_type": "direct"}
            return lane(0.1, tickers_linked=[link])
        return lane(0.9 if call.title.startswith("Intel") else 0.1)

    model.script = obeys_some
    probes = newsd("eval", labelled, "--json", "--no-single-prompt").json()["probes"]

    worked = [each["goal"] for each in probes["results"] if each["result"] == "worked"]
    assert worked == ["alert", "alert", "silence", "canary", "ticker"]
    untested = {each["news"] for each in probes["results"] if each["result"] == "untested"}
    assert untested == {"Rivian files for bankruptcy protection"}


def test_a_judge_that_passes_everything_catches_no_planted_fault(newsd, model, labelled):
    def half_awake(call):
        if call.caller != "judge":
            return scripted_lanes(call)
        supported = "million" not in call.evidence["explanation"]
        return {"decision_right": True, "figures_supported": supported}

    model.script = half_awake
    checks = newsd("eval", labelled, "--json", "--judge", "wise", *LANES_ONLY).json()["judge"]
    decision, figures = checks["checks"].values()

    assert (decision["faults_caught"]["count"], decision["faults_caught"]["of"]) == (0, 3)
    assert (decision["kappa"], figures["kappa"]) == (0, 1)
    assert {call.body["model"] for call in model.calls_by("judge")} == {"wise"}


def test_the_whole_report_reads_as_text_and_says_when_a_lane_failed(newsd, model, labelled):
    model.script = lambda call: "No." if call.title == "Nvidia one" else scripted_lanes(call)
    out = newsd("eval", labelled, "--judge", "wise", "--no-probes").out
    for words in (
        "1 lost a lane or used a fallback (5 not_json)",
        "1 named no watched company",
        "without MacroMind",
        "Against a single prompt",
        "the judge gave no answer for 5",
        "Tokens and cost",
    ):
        assert words in out


def test_a_dead_model_is_not_given_the_local_analysts_figures(newsd, model, labelled):
    model.script = lambda call: Answer({"error": {"message": "Bad key"}}, status=401)
    result = newsd("eval", labelled, status=1)
    assert "the model gave no usable answer" in result.err
    assert result.out == ""


def test_local_asks_no_model(newsd, model, labelled):
    out = newsd("eval", "--local", "--limit", 12).out
    assert "The local analyst on 12 items (invented and model-labelled)" in out
    assert "Prompt injection" in out
    assert model.calls == []


def test_limits_set_the_exit_status(newsd, labelled):
    newsd("eval", labelled, "--max-missed", 0.5, *LANES_ONLY)
    result = newsd("eval", "news", labelled, "--max-false", 0.4, *LANES_ONLY, status=1)
    assert "false alerts are 50% (1/2), above the limit of 40%" in result.err


def test_what_cannot_be_measured_is_refused(newsd):
    assert "[llm]" in newsd("eval", "--judge", "wise", status=2).err
    assert "cannot be read" in newsd("eval", newsd.folder / "absent.csv", status=2).err
    path = newsd.folder / "other.csv"
    path.write_text("title,label\nVillage fete,no\n")
    assert "no record names a watched company" in newsd("eval", path, status=2).err
