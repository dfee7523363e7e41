"""The chart, search, citations and the editors. The tests share one daemon."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from newsd.evaluation.ask.companies import COMPANIES, annual_report
from newsd.store import prices
from newsd.store.engine.database import Database
from newsd.store.prices import Bar
from tests.harness import Installation
from tests.web.running import address_of, call

PHONE = {"width": 390, "height": 800}
NOW = datetime.now(UTC)
DAYS = 80
GRAVE = ("withdraws its full-year forecast", "chief executive resigns", "files for bankruptcy")


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    newsd = Installation(tmp_path_factory.mktemp("finding"), on_postgres=False)
    newsd.configure(
        web={"port": 0},
        prices={"enabled": False},
        stories={"enabled": False},
        topics=[{"name": "tariffs", "terms": ["tariff"]}],
        tickers={"AAPL": {"min_urgency": "FLASH"}},
    )
    dull = [(DAYS - n, f"Nvidia holds developer meeting number {n}") for n in range(DAYS - 2)]
    grave = [(30, f"Nvidia {what}") for what in GRAVE] + [(0.1, "Nvidia halts all shipments")]
    news = ((NOW - timedelta(days=age), title) for age, title in dull + grave)
    lines = (json.dumps({"title": title, "published_at": at.isoformat()}) for at, title in news)
    (records := newsd.folder / "news.jsonl").write_text("\n".join(lines))
    assert newsd.start("analyze", records).process.wait() == 0
    times = [NOW - timedelta(days=DAYS - n + 0.5) for n in range(-1, DAYS)]
    bars = [Bar(day=at.date(), at=at, close=(50 + n % 9) / 1e6) for n, at in enumerate(times)]
    with Database(newsd.database) as database:
        database.write(prices.replace_bars, "NVDA", bars)
    report = annual_report(COMPANIES["KSTL"]).replace(b"ResearchAndDevelopmentExpense", b"Revenues")
    (filing := newsd.folder / "report.htm").write_bytes(report)
    assert newsd.start("facts", "import", filing, "--ticker", "KSTL").process.wait() == 0
    try:
        yield address_of(newsd.start())
    finally:
        newsd.close()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def fill(within, fields):
    for label, value in fields.items():
        within.get_by_label(label).fill(value)


def test_a_tap_anywhere_on_a_dot_reaches_its_story(page, site):
    page.goto(f"{site}/tickers/NVDA")
    for width in (340, 390, 705, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        dots = page.locator(".mark:visible")
        missed = dots.evaluate_all("""dots => dots.filter(dot => {
            const { x, y } = dot.querySelector(".reach").getBoundingClientRect();
            return [[12, 12], [2, 12], [22, 12], [12, 2], [12, 22]].some(
                ([dx, dy]) => document.elementFromPoint(x + dx, y + dy).closest("a") !== dot);
        }).length""")
        assert not missed, width
        expect(page.locator("#price .hint:visible")).to_contain_text(
            f"{dots.count()} of 82 stories"
        )
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_chart_of_a_price_under_a_cent_with_news_since_its_close(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/tickers/NVDA")
    expect(page.locator(".quote")).to_contain_text("0.000058")
    line, since = page.locator(".line"), page.locator(".mark", has_text="halts all shipments")
    assert since.bounding_box()["x"] > line.bounding_box()["x"] + line.bounding_box()["width"]
    page.locator(".mark", has_text=GRAVE[1]).click()
    expect(page.get_by_role("heading", name=GRAVE[1]).first).to_be_visible()


def test_searches_find_part_of_a_word_and_any_spelling_of_a_company(page, site):
    page.goto(f"{site}/?q=meeting")
    page.get_by_role("searchbox").fill("nvidia bankrup")
    expect(page.locator(".card")).to_have_count(1)
    page.goto(f"{site}/watchlist")
    for typed, ticker in (("jp morgan", "JPM"), ("McDonald’s", "MCD")):
        page.get_by_label("Name or ticker").fill(typed)
        expect(page.locator("#matches li").first).to_contain_text(ticker)


def test_a_citation_of_an_imported_filing_opens_at_what_it_cites(page, site):
    page.goto(f"{site}/ask")
    page.locator("[name=question]").fill("What are Kestrel's supply risks?")
    page.keyboard.press("Enter")
    page.goto(site + page.locator("#thread li a").first.get_attribute("href"))
    expect(page.locator("#cited")).to_contain_text("single supplier in Malaysia")

    page.goto(f"{site}/tickers/KSTL")
    revenue = page.locator("#facts li").first
    figure = revenue.locator(".number").inner_text().splitlines()[0]
    revenue.get_by_role("link").click()
    expect(page.locator("#cited")).to_have_text(figure)


def test_a_topic_is_followed_changed_removed_and_brought_back(page, site):
    page.goto(f"{site}/watchlist")
    expect(page.locator("#topic-tariffs")).to_contain_text("in config")
    expect(page.locator("#topic-tariffs form")).to_have_count(0)
    page.get_by_label("A topic to follow").fill("glp1")
    press(page, "Follow")
    topic = page.locator("#topic-glp1")
    topic.locator("summary").click()
    fill(topic, {"Terms, with": 'GLP-1, "Lilly, Eli", 1" pen, Wegovy', "Tickers": "lly"})
    topic.get_by_label("Tier").select_option("ALERT")
    press(topic, "Save")
    expect(topic.locator("summary")).to_contain_text("Wegovy · bears on LLY · at least ALERT")
    posted = call(site, "items", "POST", title="Wegovy wins approval")
    assert posted["item"]["topics"] == ["glp1"]

    topic.get_by_label("Tier").select_option("")
    press(topic, "Save")
    expect(topic.locator("summary")).not_to_contain_text("ALERT")
    terms = 'GLP-1, "Lilly, Eli", "1"" pen", Wegovy'
    expect(topic.get_by_label("Terms, with")).to_have_attribute("value", terms)
    press(topic, "Remove")
    expect(topic).to_have_count(0)
    press(page, "Undo")
    expect(topic).to_contain_text("Wegovy")


def test_a_ticker_s_rule_overrides_the_config_s_until_it_is_removed(page, site):
    page.goto(f"{site}/tickers/AAPL")
    rule = page.locator("#rule-AAPL")
    expect(rule.locator(".tag")).to_have_text("in config")
    rule.locator("summary").click()
    rule.get_by_label("Send from").select_option("")
    rule.get_by_label("analyst rating").check()
    press(rule, "Save")
    expect(rule.locator(".tag")).to_have_text("overrides config")
    [saved] = call(site, "ticker-rules")
    assert (saved["min_urgency"], saved["mute_types"]) == (None, ["analyst_rating"])

    page.goto(f"{site}/watchlist")
    rule.locator("summary").click()
    press(rule, "Back to the config’s")
    expect(rule.get_by_label("Send from")).to_have_value("FLASH")
    expect(rule.get_by_label("analyst rating")).not_to_be_checked()


def test_an_account_is_made_changed_replaced_by_a_file_and_restored(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site}/portfolio")
    account, adding = page.locator(".account"), page.locator("#new-position")
    for ticker in ("NVDA", "AAPL"):
        fill(adding, {"Account": "My IRA", "Ticker": ticker, "Shares": "10"})
        press(adding, "Add the position")
        expect(account).to_contain_text(ticker)
    nvidia = account.locator("details", has_text="NVDA")
    nvidia.locator("summary").click()
    fill(nvidia, {"Shares": "12"})
    press(nvidia, "Save")
    expect(nvidia).to_contain_text("12 shares at $0.000058")

    page.get_by_label("The account that the file").fill("my ira")
    file = {"name": "ira.csv", "mimeType": "text/csv", "buffer": b"Symbol,Shares\nNVDA,20\nMSFT,3"}
    page.locator("[type=file]").set_input_files(file)
    expect(page.locator("output")).to_contain_text("My IRA: 1 added, 1 changed, 1 removed")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(page, "Import 2 holdings")
    expect(account).not_to_contain_text("AAPL")
    press(page, "Undo")
    expect(account).to_contain_text("AAPL")

    account.get_by_text("Rename or remove").click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(account, "Remove the account")
    expect(account).to_have_count(0)
