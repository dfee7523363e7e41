"""Health, Feedback and Orchestrator, on an installation where much has gone wrong."""

import json
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from newsd.web.features import ROUTES
from tests.fakes.server import Answer, Server
from tests.harness import Installation, eventually
from tests.web.running import GRAVE, address_of, call

OPENINGS = [f"Apple opens store number {n}" for n in range(22)]


@pytest.fixture(scope="module")
def services():
    server = Server()
    yield server
    server.close()


@pytest.fixture(scope="module")
def troubled(browser, services, tmp_path_factory):
    """One alert failed for good and one is throttled, and 22 newer ones went through."""
    newsd = Installation(tmp_path_factory.mktemp("troubled"), on_postgres=False)
    gone, busy = Answer(status=410), Answer(status=429, headers={"Retry-After": "1800"})
    newsd.configure(
        web={"port": 0},
        prices={"enabled": False},
        stories={"enabled": False},
        orchestrator={"mode": "active"},
        sources=[
            {"name": "wire", "kind": "rss", "url": services.serve("/rss", Answer(status=500))}
        ],
        destinations=[
            {"name": name, "url": services.serve(f"/{name}", answer), "notices": False, **takes}
            for name, answer, takes in (
                ("gone", gone, {"tickers": ["NVDA"]}),
                ("busy", busy, {"tickers": ["NVDA"]}),
                ("log", "", {"min_urgency": "FYI"}),
            )
        ],
    )
    try:
        address = address_of(newsd.start())
        for title in (GRAVE, *OPENINGS):
            call(address, "items", "POST", title=title)
        eventually(lambda: len(services.asked("/log")) == 23)
        for signal in reversed(call(address, "signals")):
            call(address, f"signals/{signal['id']}/feedback", "PUT", verdict="useful")
        yield address
    finally:
        newsd.close()


def test_every_page_shows_what_is_wrong_beside_what_is_only_off(page, troubled):
    signal = call(troubled, "signals")[0]["id"]
    others = ("/tickers/NVDA", f"/signals/{signal}", "/nowhere")
    for path in (*(route.path for route in ROUTES if route.tab), *others):
        assert "Source wire is failing" in page.request.get(troubled + path).text(), path

    page.goto(troubled)
    for words in ("Source wire is failing", "busy not delivered yet"):
        expect(page.locator("#faults").get_by_text(words)).to_be_visible()
    for words in ("SEC is off", "in shadow mode"):
        expect(page.locator("#standing")).to_contain_text(words)


def test_a_retry_during_a_rate_limit_says_that_it_waits(page, troubled, services):
    page.goto(f"{troubled}/health")
    row = page.locator("#refused tr", has_text="HTTP 429")
    row.get_by_role("button", name="Retry").click()
    expect(page.locator("#toast")).to_contain_text("min: the service asked newsd to wait")
    expect(row).to_contain_text("rate limit")
    assert len(services.asked("/busy")) == 1


def test_an_old_failure_has_a_row_and_can_be_retried(page, troubled, services):
    page.goto(f"{troubled}/health")
    services.serve("/gone", "")
    page.locator("#refused tr", has_text="HTTP 410").get_by_role("button", name="Retry").click()
    expect(page.locator("#toast")).to_have_text("Trying again")
    eventually(lambda: len(call(troubled, "deliveries?state=sent")) == 24)
    page.reload()
    page.get_by_role("link", name="12 more").click()
    expect(page.locator("#others tr", has_text="gone")).to_contain_text("sent")


def test_the_oldest_vote_can_be_withdrawn(page, troubled):
    page.goto(f"{troubled}/feedback")
    expect(page.locator("#no-effect")).to_contain_text("change nothing")
    page.locator("#votes").get_by_role("link", name="3 more").click()
    page.wait_for_url("**/feedback?votes=20#votes")
    page.locator("#cases li", has_text=GRAVE).get_by_role("button", name="Withdraw").click()
    expect(page.locator("#votes")).to_contain_text("21–22 of 22")
    assert GRAVE not in str(call(troubled, "feedback"))


def test_why_pages_through_what_it_found_and_owns_up_to_nothing(page, troubled):
    page.goto(f"{troubled}/health?why=AAPL")
    page.locator("#fates").get_by_role("link", name="17 more").click()
    page.wait_for_url("**fates=5#why")
    expect(page.locator("#fates")).to_contain_text("6–10 of 22")
    expect(page.locator(".fate").first).to_contain_text("Not sent to busy: it takes only news of")

    page.get_by_role("searchbox").fill("news.example/never")
    page.keyboard.press("Enter")
    expect(page.locator("#fates")).to_contain_text("never seen this link")
    expect(page.locator("#fates")).not_to_contain_text("Sent")


def test_the_orchestrator_shows_the_mode_in_force(page, troubled):
    page.goto(f"{troubled}/orchestrator")
    expect(page.locator("#skipping")).to_contain_text("Skipping is off")
    expect(page.locator("#skipping")).to_contain_text("in force is shadow, as no replay has")
    assert call(troubled, "status")["skipping"]["mode"] == "shadow"


@pytest.mark.parametrize("path", ["why?text=AAPL&limit=10", "feedback?limit=10"])
def test_the_api_links_to_the_rest(troubled, path):
    address, seen = f"{troubled}/api/v1/{path}", []
    while address:
        with urlopen(address) as answer:
            seen += map(json.dumps, json.load(answer))
            address = answer.headers.get("Link", "").partition(">")[0].lstrip("<")
    assert len(set(seen)) == len(seen) >= 22
