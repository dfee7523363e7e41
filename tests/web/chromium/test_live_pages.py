"""What an open page does as things change. The tests share one daemon."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.harness import Installation, eventually
from tests.web.running import address_of, call

TOKEN = "a-token-for-tests-only"
NAMES = "Alderon Brixham Calvex Dornay Elvaro Fenwick Galdor Harlon Istrel Jovane Kelmar Lorvex"
COMPANIES = {name[:4].upper(): name for name in NAMES.split()}
SIGNALS = "/signals"
AGE = re.compile(r"\d+ min ago")


class Daemon:
    """A real newsd behind a token, and the calls that another program would make to it."""

    def __init__(self, installation):
        self.installation = installation
        installation.configure(web={"port": 0, "token": TOKEN}, prices={"enabled": False})
        self.start()
        port = int(self.address.rpartition(":")[2])
        installation.configure(web={"port": port, "token": TOKEN})
        for ticker, name in COMPANIES.items():
            self("POST", "watchlist", ticker=ticker, name=name)
        self._unused = iter(COMPANIES.values())

    def start(self, **environment):
        self.process = self.installation.start(**environment)
        self.address = address_of(self.process)

    def __call__(self, method, path, **fields):
        return call(self.address, path, method, TOKEN, **fields)

    def publish(self, title, minutes_ago=0):
        """Gives its signal. `{}` in the title is a company that has had no news yet."""
        title = title.format(next(self._unused)) if "{}" in title else title
        at = datetime.now(UTC) - timedelta(minutes=minutes_ago)
        item = self("POST", "items", title=title, published_at=at.isoformat())["item"]
        return eventually(lambda: self("GET", f"why?text={item['id']}")[0].get("signal"))

    def open(self, page, path):
        page.request.post(f"{self.address}/api/v1/session", data={"token": TOKEN})
        page.goto(self.address + path)
        expect(page.locator("#live")).to_have_text("Live")


@pytest.fixture(scope="module")
def daemon(browser, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("live"), on_postgres=False)
    try:
        yield Daemon(installation)
    finally:
        installation.close()


@pytest.fixture(scope="module")
def filler(daemon):
    """A page of signals, none of them an alert."""
    subjects = "dividends lawyers margins tariffs cameras watches glasses batteries movies maps"
    return [
        daemon.publish(f"Opinion: what {subject} mean for {company} stock", minutes_ago=1)
        for company in ("Apple", "Nvidia")
        for subject in subjects.split()
    ]


def announced(page):
    return page.get_by_role("list", name="New alerts").get_by_role("listitem")


def title_of(signal):
    return signal["item"]["title"]


def test_a_card_in_use_holds_still_as_ages_change_and_news_arrives(page, daemon, filler):
    def redraw_with_ages_of(age, news):
        def answer(route):
            route.fulfill(content_type="text/html", body=AGE.sub(age, route.fetch().text()))

        page.route(daemon.address + SIGNALS, answer)
        daemon.publish(news)
        expect(page.locator(".card").first).to_contain_text(news)
        expect(card).to_contain_text(age)

    daemon.open(page, SIGNALS)
    card = page.locator(f"[id='{page.locator('.card').nth(12).get_attribute('id')}']")
    page.evaluate("document.documentElement.style.overflowAnchor = 'none'")  # as in Safari
    card.evaluate("card => card.scrollIntoView({ block: 'center', behavior: 'instant' })")
    top = card.bounding_box()["y"]
    redraw_with_ages_of("23 min ago", "Opinion: Apple stock, in three charts")
    assert card.bounding_box()["y"] == pytest.approx(top, abs=1)

    card.locator("summary").first.click()
    card.get_by_role("textbox").fill("too dull")
    page.keyboard.press("Home")
    top = card.bounding_box()["y"]
    redraw_with_ages_of("25 min ago", "Opinion: is Nvidia stock for the patient?")
    assert card.bounding_box()["y"] == pytest.approx(top, abs=1)
    page.keyboard.type("far ")
    expect(card.get_by_role("textbox")).to_have_value("far too dull")


def test_editing_one_group_after_another_stores_what_was_typed(page, daemon):
    daemon("PUT", "watchlist/BRIX/groups", groups=["cars"])
    daemon.open(page, "/watchlist")
    page.get_by_label("Groups of ALDE").fill("Banks")
    page.get_by_label("Groups of BRIX").select_text()
    expect(page.get_by_label("Groups of ALDE")).to_have_value("banks")
    page.keyboard.type("growth")
    page.keyboard.press("Enter")

    def groups():
        return {each["ticker"]: each.get("groups") for each in daemon("GET", "watchlist")}

    eventually(lambda: groups()["BRIX"] != ["cars"])
    assert groups()["BRIX"] == ["growth"]


def test_a_signal_s_page_shows_a_vote_cast_elsewhere(page, daemon, filler):
    daemon.open(page, f"/signals/{filler[0]['id']}")
    daemon("PUT", f"signals/{filler[0]['id']}/feedback", verdict="noise")
    expect(page.get_by_role("button", name="Noise", pressed=True)).to_be_visible()


def test_each_alert_is_announced_once_though_it_is_not_on_the_page(page, daemon):
    daemon.open(page, "/watchlist")
    old = daemon.publish("{} files for bankruptcy", minutes_ago=600)
    flash = daemon.publish("{} files for Chapter 11 bankruptcy as auditors find accounting fraud")
    alert = daemon.publish("{} chief executive resigns", minutes_ago=75)
    assert (old["timing"], flash["urgency"], alert["urgency"]) == ("old", "FLASH", "ALERT")

    expect(announced(page)).to_contain_text([title_of(flash), title_of(alert)])
    expect(announced(page)).to_have_count(2)
    expect(announced(page).last).to_contain_text("published 75 min ago")
    announced(page).last.get_by_role("link").click()
    expect(page.get_by_role("heading", name=title_of(alert))).to_be_visible()
    expect(page.locator("#live")).to_have_text("Live")
    expect(announced(page)).to_have_count(0)


def test_many_tabs_share_one_stream_and_one_notification(page, window, daemon):
    window.grant_permissions(["notifications"])
    daemon.open(page, "/ask")
    page.get_by_label("Notify me of alerts").click()
    expect(page.get_by_label("Notify me of alerts")).to_have_attribute("aria-pressed", "true")
    tabs = [page, window.new_page(), window.new_page()]
    for tab in tabs:
        if tab is not page:
            daemon.open(tab, "/ask")
        tab.evaluate("""() => {
            window.shown = [];
            ServiceWorkerRegistration.prototype.showNotification = (_, how) => shown.push(how.body);
        }""")

    first = daemon.publish("{} files for bankruptcy <img src=x>")
    expect(announced(page)).to_have_count(1)
    assert [body for tab in tabs for body in tab.evaluate("shown")] == [title_of(first)]

    tabs.pop().close()  # the one that held the stream
    second = daemon.publish("{} files for bankruptcy")
    for tab in tabs:
        expect(announced(tab)).to_contain_text([title_of(second), title_of(first)])
    assert [body for tab in tabs for body in tab.evaluate("shown")] == [title_of(second)]
    tabs.pop().close()


def test_a_double_click_acts_once_though_the_page_redraws_between(page, daemon, filler):
    for signal in filler[1:4]:
        daemon("PUT", f"signals/{signal['id']}/feedback", verdict="useful")
    daemon.open(page, "/feedback")
    buttons = page.get_by_role("button", name="Withdraw")
    before = buttons.count()

    buttons.first.click()
    expect(buttons).to_have_count(before - 1)
    sent = []
    page.on("request", lambda request: sent.append(request.method))
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.reload()
    assert "DELETE" not in sent
    expect(buttons).to_have_count(before - 1)


def test_a_stale_page_deletes_nothing_that_it_did_not_show(page, daemon, filler):
    page.route("**/api/v1/updates*", lambda route: None)
    page.request.post(f"{daemon.address}/api/v1/session", data={"token": TOKEN})
    page.on("dialog", lambda dialog: dialog.accept())

    first = daemon("POST", "views", kind="thesis", text="Chips are dear")
    page.goto(f"{daemon.address}/portfolio")
    page.get_by_text("Chips are dear").click()
    daemon("DELETE", f"views/{first['id']}")
    daemon("POST", "views", kind="thesis", text="Ships are cheap")
    page.get_by_role("button", name="Forget").click()
    expect(page.locator("#toast")).to_contain_text("no view has the id")
    expect(page.get_by_text("Ships are cheap")).to_be_visible()

    vote = f"signals/{filler[5]['id']}/feedback"
    daemon("PUT", vote, verdict="useful")
    page.goto(f"{daemon.address}/feedback")
    daemon("PUT", vote, verdict="noise")
    page.get_by_role("button", name="Withdraw").first.click()
    expect(page.locator("#toast")).to_contain_text("this vote had changed")
    assert daemon("GET", "feedback")[0]["verdict"] == "noise"


def test_emptying_a_field_empties_it(page, daemon):
    goal = daemon("POST", "views", kind="goal", text="A boat", amount=9000, year=2190)
    daemon.open(page, "/portfolio")
    view = page.locator(f"#view-{goal['id']}")
    view.locator("summary").click()
    view.get_by_label("By the year").fill("")
    view.get_by_role("button", name="Save").click()
    expect(view.locator("summary")).not_to_contain_text("2190")


def test_a_form_keeps_what_was_typed_and_takes_the_rest_from_a_change_elsewhere(page, daemon):
    goal = daemon("POST", "views", kind="goal", text="A house", amount=7000, year=2170)
    daemon.open(page, "/portfolio")
    view = page.locator(f"#view-{goal['id']}")
    view.locator("summary").click()
    view.get_by_label("Amount").fill("8000")

    daemon("PATCH", f"views/{goal['id']}", year=2175)
    expect(view.locator("summary")).to_contain_text("2175")
    view.get_by_role("button", name="Save").click()
    expect(view.locator("summary")).to_contain_text(re.compile("8,000.*2175"))


def test_the_ask_thread_survives_back_and_reload_until_a_new_one(page, daemon):
    daemon.open(page, "/ask")
    page.get_by_label("Your question").fill("What did I miss today?")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_count(1)
    page.goto(f"{daemon.address}/watchlist")
    page.go_back()
    page.reload()
    expect(page.locator(".answer")).to_have_count(1)

    def conversation_of_the_next():
        page.get_by_label("Your question").fill("And this week?")
        with page.expect_response("**/api/v1/ask") as answered:
            page.keyboard.press("Enter")
        return answered.value.request.post_data_json.get("conversation")

    assert conversation_of_the_next()
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".answer")).to_have_count(0)
    assert not conversation_of_the_next()


def test_an_ended_session_and_signing_out_lead_to_the_sign_in_page(page, window, daemon):
    daemon.open(page, "/ask")
    page.get_by_label("Your question").fill("What did I miss today?")
    window.clear_cookies()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your session has ended")).to_be_visible()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("is not the one")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{daemon.address}/ask")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out")).to_be_visible()
    page.goto(daemon.address)
    expect(page).to_have_url(re.compile("/login"))


def test_what_is_sent_before_the_scripts_have_come_is_not_lost(page, daemon):
    page.route("**/app.js", lambda route: None)
    page.goto(f"{daemon.address}/ask", wait_until="commit")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    page.unroute("**/app.js")
    expect(page).to_have_url(f"{daemon.address}/ask")


def test_a_page_whose_scripts_fail_to_come_says_so_and_keeps_what_was_typed(page, daemon):
    page.route("**/forms.js", lambda route: route.abort())
    page.goto(f"{daemon.address}/ask")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Reload")
    expect(page.get_by_label("Token")).to_have_value(TOKEN)


def test_chromium_can_install_it_from_behind_a_token(page, window, daemon):
    page.goto(daemon.address)
    page.evaluate("navigator.serviceWorker.ready")
    devtools = window.new_cdp_session(page)
    assert devtools.send("Page.getAppManifest")["errors"] == []
    found = devtools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {each["errorId"] for each in found} <= {"in-incognito"}


def test_an_outage_is_said_and_its_alerts_are_not_new_afterwards(page, window, daemon):
    daemon.open(page, "/watchlist")
    page.evaluate("navigator.serviceWorker.ready")
    daemon.process.stop()
    expect(page.get_by_role("alert")).to_contain_text("newsd is not answering")
    page.reload()
    expect(page.get_by_role("heading", name="newsd is not answering")).to_be_visible()
    page.goto("about:blank")

    daemon.start()
    daemon.publish("{} files for bankruptcy")
    daemon.process.stop()
    daemon.start(NEWSD_CLOCK=(datetime.now(UTC) + timedelta(hours=1)).isoformat())
    daemon.open(page, "/watchlist")
    expect(announced(page)).to_contain_text(["1 earlier alert came while"])
    expect(announced(page)).to_have_count(1)
