import json

import pytest

from tests.local_analyst.asking import answers, signal


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Zentara withdraws previously issued fiscal 2026 adjusted EPS guidance", "guidance"),
        ("Zentara cuts annual outlook as inflation bites", "guidance"),
        ("Zentara agrees to be acquired for $9 billion", "merger"),
        ("Zentara's cancer drug fails late-stage trial", "product"),
        ("Zentara files for Chapter 11", "capital"),
        ("Zentara ousts chief executive", "management"),
        ("Explosion halts output at Zentara's main plant", "supply_chain"),
        ("Zentara to restate results after auditor quits", "legal"),
        ("Zentara申请破产保护", "capital"),
    ],
)
def test_a_grave_event_alerts_under_its_own_type(title, kind):
    found = signal(title)
    assert found.urgency.is_alert
    assert found.signal_type == kind


@pytest.mark.parametrize(
    ("title", "why"),
    [
        ("Could Zentara file for bankruptcy?", "opinion"),
        ("Zentara's bankruptcy, ten years later", "a recap"),
        ("3 stocks that could go bankrupt: Zentara and more", "a list"),
        ("Law firm reminds investors of Zentara accounting fraud deadline", "an advert"),
        ("Zentara Q3 earnings preview: what to expect", "a preview"),
        ("Zentara economist warns of a deep recession", "commenting on something else"),
    ],
)
def test_alarming_words_that_report_nothing_do_not_alert_and_say_why(title, why):
    found = signal(title)
    assert not found.urgency.is_alert
    assert why in found.reasoning


def test_size_counts():
    assert signal("Regulator fines Zentara $4 billion").urgency.is_alert
    assert signal("Regulator fines Zentara $40,000").urgency == "FYI"


def test_the_company_bought_matters_more_than_the_buyer():
    bought = signal("Norvik to acquire Zentara in $12 billion all-cash deal")
    buying = signal("Zentara to acquire Norvik in $12 billion all-cash deal")
    assert (bought.urgency, buying.urgency) == ("FLASH", "ALERT")


def test_a_social_post_cannot_alert():
    found = signal("Zentara files for Chapter 11", kind="reddit")
    assert not found.urgency.is_alert
    assert "unverified" in found.reasoning


def test_news_buried_in_a_release_is_found_but_its_boilerplate_is_not():
    news = "The company has withdrawn its full-year guidance."
    title = "Zentara Issues Letter to Shareholders"
    assert signal(title, kind="press_release", summary=news).urgency.is_alert
    warned = f"Sales began in Ohio. Forward-looking statements follow. {news}"
    assert not signal(title, kind="press_release", summary=warned).urgency.is_alert


@pytest.mark.parametrize(
    "title",
    [
        "US bans exports of advanced chips to China",
        "Implementation of Additional Export Controls: Certain Advanced Computing Items",
        "美国宣布对华芯片出口管制",
    ],
)
def test_policy_that_names_no_company_alerts(title):
    found = signal(title, tickers=())
    assert found.urgency.is_alert
    assert found.signal_type == "policy_change"
    assert found.tickers_linked == ()


@pytest.mark.parametrize(
    "title",
    [
        "Senator calls for ban on chip exports to China",
        "Agency Information Collection Activities; Export Controls License Application",
    ],
)
def test_talk_and_paperwork_about_policy_do_not(title):
    assert not signal(title, tickers=()).urgency.is_alert


def test_an_emergency_rate_cut_is_a_flash():
    assert signal("Fed announces emergency rate cut", tickers=()).urgency == "FLASH"


def test_each_lane_speaks_from_its_own_side():
    company = answers("Zentara withdraws full-year guidance")
    policy = answers("US bans Zentara from exporting chips to China")
    assert len({answer.reasoning for answer in policy.values()}) == 5
    assert company["policyradar"].impact_score < 0.1 < 0.6 < policy["policyradar"].impact_score
    assert company["macromind"].confidence_score < 0.2
    assert company["macromind"].tickers_linked == ()


def test_sentiment_reports_only_the_talk_that_was_measured():
    figures = {"mentions": 400, "usual_mentions": 20, "bullish": 30, "bearish": 10}
    surge = answers("ZNTR talk", kind="stocktwits", figures=figures)["sentimentpulse"]
    assert surge.impact_score > 0.6
    assert "400 mentions against a usual 20; 75%" in surge.reasoning
    assert answers("Zentara opens a store")["sentimentpulse"].impact_score < 0.1


def test_the_command_gives_these_verdicts_with_no_model(newsd):
    titles = ["Nvidia withdraws its annual forecast", "Apple kills off its oldest iPod"]
    lines = "\n".join(json.dumps({"title": title}) for title in titles).encode()
    grave, routine = newsd("analyze", "-", "--no-store", "--json", stdin=lines).lines()
    assert grave["signal"]["urgency"] == "ALERT"
    assert routine["signal"]["urgency"] == "FYI"
    assert {lane["backend"] for lane in grave["signal"]["agents_breakdown"]} == {"local"}


@pytest.mark.parametrize(
    "title",
    [
        "Zentara rises as surprise inflation drop fuels Fed rate cut hopes",
        "Zentara gains on Fed rate cut bets after unexpected jobs dip",
        "Zentara stock is about to explode higher",
        "Zentara launches bankruptcy data service",
        "Zentara rival files for bankruptcy",
        "Zentara cuts its forecast for global oil demand",
        "Zentara to drop support for old Outlook add-ins",
        "Zentara shares recover from last week's guidance cut",
        "Federal Reserve Board and Federal Open Market Committee release economic projections",
    ],
)
def test_everyday_wording_that_resembles_a_grave_event_does_not_alert(title):
    assert not signal(title).urgency.is_alert


def test_a_suppliers_results_do_not_interrupt_but_its_disaster_does(newsd):
    newsd.configure(watchlist=["NVDA"])
    titles = ("TSMC Q1 profit beats estimates", "Earthquake halts production at TSMC's main plant")
    lines = newsd.analyze(*titles, flags=["--no-store"])
    assert [(bool(line["signal"]), line["interrupts"]) for line in lines] == [
        (True, False),
        (True, True),
    ]
