"""What each lane is shown, and the ways in which a user can change the lanes."""

from datetime import UTC, datetime, timedelta

import pytest

from newsd.core.entry import ECONOMY, CalendarEvent, Measurement
from newsd.store import calendar, measurements
from newsd.store.engine.database import Database
from tests.fakes.feeds import rss, story
from tests.fakes.model import lane
from tests.fakes.server import Answer

GRAVE = "Nvidia withdraws its full-year forecast as orders collapse"


@pytest.fixture(autouse=True)
def a_model(newsd, model):
    newsd.configure(llm=model.settings())


def evidence(model, lane_id):
    return model.calls_by(lane_id)[-1].evidence


def test_each_lane_gets_its_own_evidence_and_none_from_the_future(newsd, server, model):
    now = datetime.now(UTC)
    cpi = CalendarEvent(
        title="CPI m/m",
        country="USD",
        due_at=now + timedelta(hours=2),
        impact="high",
        forecast="0.3%",
    )
    known = [
        Measurement(
            subject=ECONOMY, name="Rate", at=now - timedelta(days=3), figures={"actual": 4}
        ),
        Measurement(subject=ECONOMY, name="GDP", at=now + timedelta(days=3), figures={"actual": 2}),
        Measurement(
            subject="NVDA", name="talk", at=now - timedelta(hours=1), figures={"posts": 90}
        ),
    ]
    with Database(newsd.database) as database:
        database.write(calendar.replace, "calendar", [cpi])
        database.write(measurements.save, known)
    newsd.configure(sources=[{"name": "r", "kind": "reddit", "url": server.url(), "paused": False}])
    earlier = "Commerce Department adds twelve firms to the Entity List"
    yesterday = (now - timedelta(days=1)).isoformat()
    newsd.analyze({"title": earlier, "source_kind": "official", "published_at": yesterday})
    newsd.analyze("Commerce Department widens export controls on Nvidia")

    macro = evidence(model, "macromind")
    assert [(e["title"], e["hours_from_item"]) for e in macro["calendar"]] == [("CPI m/m", 2.0)]
    assert list(macro["latest_prints"]) == ["Rate"]
    ties = {t["ticker"]: t["is_its"] for t in evidence(model, "sectorscan")["supply_chain"]["NVDA"]}
    assert ties["TSM"] == "supplier"
    assert evidence(model, "sentimentpulse")["talk"]["NVDA"]["talk"]["posts"] == 90
    policy = evidence(model, "policyradar")
    assert (list(policy["agencies"]), list(policy["rules"])) == (["BIS"], ["export controls"])
    assert [action["title"] for action in policy["recent_official_actions"]] == [earlier]
    assert not {"calendar", "supply_chain", "agencies"} & evidence(model, "signalscope").keys()


@pytest.fixture
def tavily(newsd, server):
    found = {"title": "Forecast pulled", "url": "https://other.example/a", "content": "It did."}
    server.serve("/search", {"results": [found]})
    settings = {"api_key": "tvly-test", "base_url": server.url()}
    newsd.configure(tavily=settings, stories={"enabled": False})
    return settings


def test_tavily_is_asked_only_about_what_could_alert_and_is_cited(newsd, server, model, tavily):
    grave, _ = newsd.analyze(GRAVE, "3 reasons to hold Apple stock")

    assert [request.json()["query"] for request in server.asked("/search")] == [GRAVE]
    cited = grave["signal"]["agents_breakdown"][0]["sources"]
    assert cited == [{"title": "Forecast pulled", "url": "https://other.example/a"}]
    assert sum("search_results" in call.evidence for call in model.calls) == 1


def test_tavily_has_a_cache_and_a_daily_cap(newsd, server, model, tavily):
    newsd.configure(tavily=tavily | {"daily_searches": 2}, llm=model.settings(max_in_flight=1))
    routine = ["Is Apple stock a buy?"] * 6
    newsd.analyze(GRAVE, *routine, {"title": GRAVE, "url": "https://copy.example/"})
    assert len(server.asked("/search")) == 1

    newsd.analyze("Apple files for bankruptcy", "Nvidia chief executive resigns amid fraud probe")
    assert len(server.asked("/search")) == 2


def test_a_slow_search_does_not_fail_its_lane(newsd, server, tavily):
    server.serve("/search", Answer({"results": []}, delay_s=30))
    newsd.configure(tavily=tavily | {"timeout_s": 0.1})

    assert not newsd.analyze(GRAVE)[0]["signal"]["degraded"]


@pytest.mark.parametrize(
    ("when", "draft", "reviewed"),
    [("alerts", 0.7, True), ("alerts", 0.2, False), ("always", 0.2, True)],
)
def test_a_second_pass_keeps_both_scores(newsd, model, when, draft, reviewed):
    model.impact = draft
    model.script = lambda call: lane(0.4) if "your_draft" in call.evidence else None
    newsd.configure(llm=model.settings(second_pass=when))
    signal = newsd.analyze(GRAVE)[0]["signal"]

    first = signal["agents_breakdown"][0]
    assert signal["impact_score"] == (0.4 if reviewed else draft)
    assert (first["draft"] and first["draft"]["impact_score"]) == (draft if reviewed else None)
    assert len(evidence(model, "macromind").get("other_drafts", ())) == (3 if reviewed else 0)


def test_a_failed_second_pass_leaves_the_draft(newsd, model):
    model.script = lambda call: "No." if "your_draft" in call.evidence else None
    newsd.configure(llm=model.settings(second_pass="always"))

    assert newsd.analyze(GRAVE)[0]["signal"]["impact_score"] == 0.7


def test_a_user_can_reword_a_lane_and_add_one(newsd, model):
    def versions():
        results = newsd.analyze(GRAVE)[0]["signal"]["agents_breakdown"]
        return {result["agent_id"]: result["prompt_version"] for result in results}

    before = versions()
    newsd.configure(lanes={"macromind": {"prompt": "Only oil."}, "esg": {"prompt": "Is it green?"}})
    after = versions()

    assert {name for name in after if after[name] != before.get(name)} == {"macromind", "esg"}
    assert "Is it green?" in model.calls_by("esg")[0].body["messages"][0]["content"]
    assert "esg" in newsd.signals()[0]["orchestrator"]["picked"]


def test_an_added_lane_is_left_out_of_local_scoring(newsd, server):
    feed = server.serve("/feed", rss(story(GRAVE, age_min=600)))
    newsd.configure(
        lanes={"esg": {"prompt": "Is it green?"}},
        sources=[{"name": "f", "kind": "rss", "url": feed}],
    )
    newsd.run_once()

    assert len(newsd.signals()[0]["agents_breakdown"]) == 4
