"""The front page of the demo, in Chromium."""

import re

from playwright.sync_api import expect

from tests.web.test_browser import browser, card, demo, page, post, window  # noqa: F401

# ruff: noqa: F811

WITHDRAWN = "withdraws its full-year forecast"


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
    post(demo, "Terrovia Materials files for bankruptcy")
    story = card(page, "files for bankruptcy")

    story.get_by_role("button", name="Noise").click()
    expect(story.get_by_role("button", name="Noise")).to_have_attribute("aria-pressed", "true")
    story.get_by_role("button", name="Take back").click()
    expect(story.get_by_role("button", name="Noise")).to_have_attribute("aria-pressed", "false")
    assert page.request.get(f"{demo}/api/v1/feedback").json() == []


def test_chinese_with_no_model_keeps_the_source_s_text(page, demo):
    for path in ("/", "/?ticker=QUILL"):
        page.goto(demo + path)
        page.evaluate("document.documentElement.dataset.language = 'zh'")
        story = card(page, WITHDRAWN)
        expect(story.locator(".label:visible")).to_contain_text("业绩指引")
        expect(story.locator(".summary:visible")).to_contain_text("Two large customers")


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
    phone.touchscreen.tap(20, 600)
    expect(tabs.get_by_role("link", name="Health")).to_be_hidden()
    phone.close()
