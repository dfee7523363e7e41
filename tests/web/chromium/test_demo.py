"""The main flows. Each test leaves the shared demo fit for any other."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.fakes.model import lane
from tests.fakes.server import Answer
from tests.harness import Installation
from tests.web.running import GRAVE, address_of, call

CASES = Path(__file__).parents[2] / "cases" / "watchlists"
WITHDRAWN = "withdraws its full-year forecast"
PAGES = (
    "/",
    "/signals",
    "/tickers/QUILL",
    "/watchlist",
    "/track-record",
    "/orchestrator",
    "/health",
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


@pytest.fixture
def page(page):
    """The demo's later news comes by the clock, and its announcement must not cover a button."""
    page.add_init_script("""
        document.adoptedStyleSheets = [new CSSStyleSheet()];
        document.adoptedStyleSheets[0].replaceSync("#announcements { display: none }");
    """)
    return page


def go_to(page, name):
    page.locator("#more-pages summary").click()
    page.locator(".menu").get_by_role("link", name=name).click()


def card(page, words):
    return page.locator(".card", has=page.get_by_role("heading", name=words))


def test_one_screen_has_the_stories_the_money_and_who_reports_next(page, demo):
    page.goto(demo)
    story = card(page, WITHDRAWN)
    expect(page.locator("#day-money")).to_contain_text(re.compile(r"on the day\s+[+−]\$\d"))
    for words in ("Forecast withdrawn", "your 120 shares −$"):
        expect(story.get_by_text(words).first).to_be_visible()
    expect(card(page, "second-quarter results").get_by_text("EPS $1.42")).to_be_visible()
    expect(page.locator("#mover-VERDA")).to_be_in_viewport()
    expect(page.locator("#reporting")).to_be_in_viewport()

    expect(story.get_by_text("Chip Courier")).to_be_hidden()
    story.locator("summary").click()
    expect(story.get_by_text("Chip Courier")).to_be_visible()
    expect(story.locator(".lane", has_text="SignalScope")).to_contain_text("What happened")


def test_a_story_arrives_and_a_vote_on_it_is_taken_back(page, demo):
    page.goto(demo)
    call(demo, "items", "POST", title="Terrovia Materials files for bankruptcy")
    story = card(page, "files for bankruptcy")

    story.get_by_role("button", name="Noise").click()
    expect(story.get_by_role("button", name="Noise")).to_have_attribute("aria-pressed", "true")
    story.get_by_role("button", name="Take back").click()
    expect(story.get_by_role("button", name="Noise")).to_have_attribute("aria-pressed", "false")
    assert call(demo, "feedback") == []


def test_a_phone_has_every_page_and_explains_a_tier_at_a_tap(browser, demo):
    phone = browser.new_page(viewport={"width": 340, "height": 700}, has_touch=True)
    phone.goto(demo)
    phone.locator(".card .tier").first.tap()
    expect(phone.locator("#glossary").get_by_text("It interrupts you")).to_be_in_viewport()
    phone.get_by_role("button", name="Close").tap()

    tabs = phone.get_by_role("navigation", name="Pages")
    expect(tabs.get_by_role("link")).to_have_text(
        ["Today", "Signals", "Portfolio", "Watchlist", "Ask"]
    )
    tabs.get_by_text("More").tap()
    for link in tabs.get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)
    phone.touchscreen.tap(20, 250)
    expect(tabs.get_by_role("link", name="Health")).to_be_hidden()
    phone.close()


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
    page.goto(f"{demo}/?ticker=QUILL")
    for key in ("j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".card").first.locator(".breakdown")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_label("English and Chinese").click()
    page.get_by_label("light and dark").click()
    page.reload()
    story = card(page, WITHDRAWN)
    expect(story.locator(".label:visible")).to_contain_text("业绩指引")
    expect(story.locator(".summary:visible")).to_contain_text("Two large customers")  # no model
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


def test_a_model_s_card_gains_its_summary_and_shows_each_lane(page, newsd, model):
    said = {"macromind": Answer(status=400), "signalscope": lane(0.9, reasoning="Orders fell.")}
    model.script = lambda call: said.get(call.caller)
    newsd.configure(
        web={"port": 0},
        prices={"enabled": False},
        llm=model.settings(daily_budget_usd=2, prices={"scripted": {"input": 1, "output": 4}}),
    )
    address = address_of(newsd.start())
    page.goto(f"{address}/?min_urgency=ALERT")
    expect(page.get_by_text("No signal fits these filters")).to_be_visible()

    call(address, "items", "POST", title=GRAVE)
    expect(page.locator(".card")).to_contain_text("A scripted summary.")
    expect(page.locator(".lane", has_text="MacroMind")).to_contain_text("The model failed")
    for words in ("Orders fell.", "scripted", "$0.0007", "picked"):
        expect(page.locator(".lane", has_text="SignalScope")).to_contain_text(words)

    go_to(page, "Health")
    expect(page.locator("#overview")).to_contain_text("of $2.00")
