"""What alerts, and what cannot, whatever a model says."""

import pytest

from tests.fakes.feeds import rss

OWN_NEWS = {
    "results": "Nvidia Q3 EPS of $0.81 beats by $0.06, revenue of $35.1B beats by $1.9B",
    "leaders": "Nvidia names Ada Quill as chief financial officer",
    "bids": "Nvidia agrees to be acquired by Norvik for $900 billion",
}


@pytest.mark.parametrize("is_on", [True, False])
def test_a_companys_own_news_alerts_over_a_model_that_shrugs(newsd, model, is_on):
    model.impact = 0.2
    newsd.configure(llm=model.settings(), alerts=dict.fromkeys(OWN_NEWS, is_on))
    for line in newsd.analyze(*OWN_NEWS.values(), flags=["--no-store"]):
        assert line["interrupts"] is is_on
        assert (line["signal"]["urgency_reason"] == "hard_rule") is is_on


def test_each_rule_has_its_own_switch(newsd, model):
    model.impact = 0.2
    newsd.configure(llm=model.settings(), alerts={"results": False})
    lines = newsd.analyze(*OWN_NEWS.values(), flags=["--no-store"])
    assert [line["interrupts"] for line in lines] == [False, True, True]


def test_a_results_night_is_sent_once_and_its_preview_never(newsd, server, model):
    model.impact = 0.7
    night = (
        "Nvidia Q3 earnings preview: what to expect",
        OWN_NEWS["results"],
        "NVIDIA Announces Financial Results for Third Quarter",
        "Nvidia stock slips 3% as its outlook disappoints",
        "Is Nvidia stock a buy after its earnings?",
    )
    newsd.configure(
        sources=[{"name": "wire", "kind": "rss", "url": server.serve("/feed", rss())}],
        destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
        llm=model.settings(),
    )
    for titles in (night[:2], night[2:]):
        server.serve("/feed", rss(*titles))
        newsd.run_once()

    sent = [post.json()["signal"] for post in server.asked("/hook") if "signal" in post.json()]
    assert [signal["item"]["title"] for signal in sent] == [OWN_NEWS["results"]]
    [preview] = (each for each in newsd.signals() if each["item"]["title"] == night[0])
    assert (preview["urgency"], preview["urgency_reason"]) == ("DIGEST", "commentary")
