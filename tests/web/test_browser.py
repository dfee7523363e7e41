"""The main flows, in Chromium. Each test leaves the shared demo fit for any other."""

import json
import shutil
from pathlib import Path
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.fakes.model import lane
from tests.fakes.server import Answer
from tests.harness import Installation
from tests.web.running import GRAVE, address_of

CASES = Path(__file__).parents[1] / "cases" / "watchlists"
PAGES = (
    "/",
    "/signals",
    "/tickers/QUILL",
    "/watchlist",
    "/track-record",
    "/orchestrator",
    "/health",
)
ONLY_LOOPBACK = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH; on Debian: apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[*ONLY_LOOPBACK, "--disable-gpu"]
        )


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("demo"), on_postgres=False)
    try:
        daemon = installation.start("demo", "--serve")
        yield address_of(daemon)
        assert daemon.stop() == 0
    finally:
        installation.close()


@pytest.fixture(scope="module")
def window(browser):
    """A window costs Chromium far more than a tab, so a blank tab keeps this one open."""
    context = browser.new_context()
    context.new_page()
    return context


@pytest.fixture
def page(window):
    """It fails the test on a script error, a breach of the policy or a request to another host."""
    opened, faults = window.new_page(), []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    opened.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield opened
    if opened.url.startswith("http"):
        opened.evaluate("localStorage.clear()")
    opened.close()
    window.clear_cookies()
    assert not faults


def post(address, title, **fields):
    urlopen(f"{address}/api/v1/items", json.dumps({"title": title, **fields}).encode()).close()


def go_to(page, name):
    page.locator("#more-pages summary").click()
    page.locator(".menu").get_by_role("link", name=name).click()


def card(page, words):
    return page.locator(".card", has=page.get_by_role("heading", name=words))


def test_a_new_signal_appears_and_an_open_card_stays_open(page, demo):
    page.goto(f"{demo}/signals")
    expect(page.locator("#live")).to_have_text("Live")
    read = card(page, "withdraws its full-year forecast")
    expect(read).to_contain_text("Also in The Daily Ledger, Chip Courier")
    read.locator("summary").click()

    post(demo, "Verdantis Bio files for bankruptcy", url="https://news.example/1")

    link = page.get_by_role("link", name="Verdantis Bio files for bankruptcy")
    expect(link).to_have_attribute("href", "https://news.example/1")
    expect(read.get_by_text("SignalScope")).to_be_visible()


def test_filters_and_search_live_in_the_address(page, demo):
    page.goto(f"{demo}/signals")
    page.get_by_label("Alert+").check()
    page.get_by_label("Ticker").select_option("ORBIX")
    page.get_by_role("searchbox").fill("cybersecurity")
    expect(page).to_have_url(f"{demo}/signals?q=cybersecurity&min_urgency=ALERT&ticker=ORBIX")
    expect(page.locator(".card")).to_have_count(1)

    page.reload()
    expect(page.locator(".card")).to_have_count(1)
    page.get_by_role("searchbox").fill("zeppelin")
    page.get_by_role("link", name="clear the filters").click()
    expect(page).to_have_url(f"{demo}/signals")


def test_keys_language_and_theme(page, demo):
    page.goto(f"{demo}/?ticker=QUILL&source=demo-news")
    for key in ("j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".card").first.locator(".lanes")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_label("English and Chinese").click()
    page.get_by_label("light and dark").click()
    page.reload()
    expect(card(page, "withdraws its").locator(".label:visible")).to_contain_text("业绩指引")
    assert page.evaluate(background) != light


def test_from_a_ticker_s_chart_to_a_signal_and_the_reports(page, demo):
    page.goto(f"{demo}/tickers/ORBIX")
    expect(page.locator("#filings")).to_contain_text("8-K")
    expect(page.locator("#partners")).to_contain_text("Customers")
    page.locator(".mark", has_text="chief executive resigns").click()
    expect(page.get_by_text("at the next close")).to_be_visible()

    go_to(page, "Track record")
    expect(page.get_by_role("row", name="ALERT").first).to_contain_text("%")
    go_to(page, "Orchestrator")
    expect(page.locator("#verdict")).to_contain_text("Not proven yet")
    expect(page.get_by_role("img", name="Calls saved against alerts lost")).to_be_visible()


def test_look_up_add_group_remove_and_import(page, demo):
    page.goto(f"{demo}/watchlist")
    page.get_by_label("Name or ticker").fill("microsof")
    page.get_by_role("button", name="Add MSFT").click()
    page.get_by_label("Groups of MSFT").fill("Cloud, big")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Groups of MSFT")).to_have_value("cloud, big")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove MSFT").click()
    expect(page.locator("#watched")).not_to_contain_text("MSFT")

    page.locator("[type=file]").set_input_files(CASES / "no_symbol_column.csv")
    expect(page.locator("output")).to_contain_text("cannot be imported")
    page.locator("[type=file]").set_input_files(CASES / "yahoo_portfolio.csv")
    expect(page.locator("output")).to_contain_text("skipped")
    expect(page.locator("#watched")).not_to_contain_text("BRK.B")
    page.get_by_label("Groups for these").fill("held")
    page.get_by_role("button", name="Import 3 holdings").click()
    expect(page.get_by_label("Groups of BRK.B")).to_have_value("held")


def test_pause_resume_and_why(page, demo):
    page.goto(f"{demo}/health")
    page.get_by_role("button", name="Pause demo-wire").click()
    expect(page.get_by_role("button", name="Resume demo-wire")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Pause demo-wire")).to_be_visible()

    page.get_by_role("searchbox").fill("village bakery")
    page.keyboard.press("Enter")
    expect(page.locator("#fates")).to_contain_text("Not matched")


def test_no_page_is_wider_than_a_small_phone(page, demo):
    page.set_viewport_size({"width": 340, "height": 700})
    for path in PAGES:
        page.goto(demo + path)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path


def test_from_signing_in_through_a_model_s_card_to_an_outage(page, newsd, server, model):
    said = {"macromind": Answer(status=400), "signalscope": lane(0.9, reasoning="Orders fell.")}
    model.script = lambda call: said.get(call.caller)
    newsd.configure(
        web={"port": 0, "token": "a-token-for-tests-only"},
        prices={"enabled": False},
        llm=model.settings(daily_budget_usd=2, prices={"scripted": {"input": 1, "output": 4}}),
        destinations=[{"name": "ops", "url": server.serve("/hook", Answer(status=400))}],
    )
    daemon = newsd.start()
    address = address_of(daemon)
    page.goto(f"{address}/?min_urgency=ALERT")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("is not the one")
    page.get_by_label("Token").fill("a-token-for-tests-only")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No signal fits these filters")).to_be_visible()

    page.request.post(f"{address}/api/v1/items", data={"title": GRAVE})
    expect(page.locator(".card")).to_contain_text("A scripted summary.")
    expect(page.locator(".lane", has_text="MacroMind")).to_contain_text("The model failed")
    for words in ("Orders fell.", "scripted", "$0.0007", "picked"):
        expect(page.locator(".lane", has_text="SignalScope")).to_contain_text(words)

    go_to(page, "Health")
    expect(page.locator("#overview")).to_contain_text("of $2.00")
    expect(page.locator("#deliveries")).to_contain_text("HTTP 400")
    server.serve("/hook", "")
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#deliveries")).to_contain_text("sent")

    daemon.stop()
    expect(page.get_by_role("alert")).to_contain_text("newsd is not answering")
