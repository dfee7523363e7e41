"""The earnings calendar, against hand-made answers in the services' shapes."""

import json
import time
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.core.errors import FormatError
from newsd.market.earnings_services import read_finnhub, read_nasdaq, read_yahoo
from tests.fakes.channels import Telegram
from tests.fakes.feeds import rss, story
from tests.fakes.server import Answer
from tests.harness import eventually

DAY = "2026-06-10"
EVE, DUE, OVERDUE = "2026-06-09T18:00Z", "2026-06-10T20:05Z", "2026-06-11T00:30Z"
NOW = datetime.fromisoformat(EVE)
KEY = "finnhub-key-0123456789"


def row(symbol, when="time-after-hours", **more):
    return {"symbol": symbol, "time": when, "epsForecast": "$1.15", **more}


@pytest.fixture
def days(newsd, server):
    """Nasdaq's rows by day."""
    rows = {DAY: [row("NVDA"), row("CSCO")]}

    def answer(request):
        return {"data": {"rows": rows.get(request.query["date"])}, "status": {"rCode": 200}}

    feed = server.serve("/feed", rss())
    newsd.configure(
        earnings=calendar(server),
        sources=[{"name": "feed", "kind": "rss", "url": feed, "stale_after_h": 0}],
        destinations=[{"name": "hook", "url": server.serve("/hook", ""), "notices": True}],
        alerts={"timezone": "Asia/Shanghai"},
    )
    server.serve("/nasdaq", answer)
    return rows


def calendar(server, **more):
    return {"url": server.url("/nasdaq"), "requests_per_s": 1000, **more}


def notices(server):
    bodies = (request.json() for request in server.asked("/hook"))
    return [body["text"] for body in bodies if body.get("type") == "notice"]


def next_reports(newsd, *arguments, clock=EVE):
    found = newsd("earnings", "--json", *arguments, clock=clock).json()
    return [(each["ticker"], each["when"]) for each in found]


def test_the_command_and_the_brief_say_who_reports_by_the_users_clock(newsd, server, days):
    days["2026-06-12"] = [row("BRK/B", "time-pre-market"), row("AAPL", "time-not-supplied")]
    newsd.configure(watchlist=["NVDA", "AAPL", "BRK.B"])
    assert "--refresh" in newsd("earnings", clock=EVE).out
    expected = [
        ("NVDA", "Thu 11 Jun from 04:00 CST, after the US close"),
        ("BRK.B", "Fri 12 Jun by 21:30 CST, before the US open"),
        ("AAPL", "Fri 12 Jun New York, not confirmed"),
    ]
    assert next_reports(newsd, "--refresh") == expected
    brief = newsd("brief", clock=EVE).out
    assert all(f"{ticker}: {when}" in brief for ticker, when in expected) and "CSCO" not in brief
    assert "No date is known for TSLA" in newsd("earnings", "csco,TSLA", clock=EVE).out

    asked = server.asked("/nasdaq")
    assert "Mozilla" in asked[0].headers["user-agent"]
    newsd.run_once(clock=EVE)
    assert server.asked("/nasdaq") == asked


def test_a_digest_says_who_reports_to_whoever_follows_them(newsd, server, days):
    phone = Telegram(server, lambda: datetime.now(UTC))
    days[DAY].append(row("AAPL"))
    newsd.configure(destinations=[phone.settings(tickers=["NVDA"], digests=["open-30"])])
    newsd.run_once(clock="2026-06-10T13:05Z")
    (digest,) = phone.texts
    assert digest.endswith("• NVDA · results · Thu 11 Jun from 04:00 CST, after the US close")


def test_results_that_never_came_are_told_of_once(newsd, server, days):
    for clock in (EVE, DUE):
        newsd.run_once(clock=clock)
    assert notices(server) == []
    days[DAY] = [row("NVDA", "time-not-supplied")]
    preview = story("What to expect from Nvidia's earnings", at=datetime.fromisoformat(DUE))
    server.serve("/feed", rss(preview))
    for clock in (OVERDUE, "2026-06-11T09:00Z"):
        newsd.run_once(clock=clock)
    (told,) = notices(server)
    assert "No results from NVDA" in told and "11 Jun from 04:00 CST" in told


@pytest.mark.parametrize("why", ["came", "early", "moved", "twice", "estimate", "down", "late"])
def test_there_is_no_false_alarm(newsd, server, days, why):
    if why == "estimate":
        days[DAY] = [row("NVDA", "time-not-supplied")]
    newsd.configure(watchlist=["AAPL"] if why == "late" else ["NVDA"])
    newsd.run_once(clock=EVE)
    newsd.configure(watchlist=["NVDA"])
    if why in ("came", "early"):
        at = datetime.fromisoformat(DUE if why == "came" else EVE)
        title = "Nvidia reports first-quarter results, with revenue up 40%"
        server.serve("/feed", rss(story(title, at=at)))
    elif why in ("moved", "twice"):
        days["2026-06-17"] = days.pop(DAY) if why == "moved" else days[DAY]
    elif why == "down":
        server.serve("/nasdaq", Answer(status=503))
    next_day = "2026-06-11T05:00Z"
    newsd.run_once(clock=next_day)
    assert notices(server) == []
    assert len(next_reports(newsd, clock=next_day)) == (why in ("moved", "twice"))


def test_a_reporting_company_is_polled_faster_until_the_service_refuses(newsd, server, days):
    url = server.serve("/news/*", rss()) + "{symbol}"
    source = {"name": "yahoo", "kind": "yahoo", "url": url, "every_s": 5, "requests_per_s": 100}
    newsd.configure(sources=[source], earnings=calendar(server, poll_every_s=0.3))
    newsd.run_once(clock=EVE)
    newsd.start(NEWSD_CLOCK=DUE)
    eventually(lambda: len(server.asked("/news/NVDA")) >= len(server.asked("/news/AAPL")) + 3)

    server.serve("/news/*", Answer(status=429))
    eventually(lambda: newsd.status(clock=DUE)["sources"][0]["health"] == "blocked")
    asked = len(server.asked("/news/*"))
    time.sleep(1)
    assert len(server.asked("/news/*")) == asked


def test_finnhub_goes_first_and_its_key_is_kept_secret(newsd, server, days):
    listed = {"earningsCalendar": [{"symbol": "AAPL", "date": DAY, "hour": "bmo"}]}
    url = server.serve("/finnhub", listed)
    newsd.configure(earnings=calendar(server, finnhub_key=KEY, finnhub_url=url))
    assert [ticker for ticker, _ in next_reports(newsd, "--refresh")] == ["AAPL"]
    assert server.asked("/finnhub")[0].headers["x-finnhub-token"] == KEY
    assert not server.asked("/nasdaq")

    server.serve("/finnhub", Answer({"error": f"Invalid API key {KEY}"}, status=401))
    later = "2026-06-10T02:00Z"
    runs = [newsd.run_once(clock=later), newsd("doctor", status=1), newsd("status", clock=later)]
    assert [ticker for ticker, _ in next_reports(newsd, clock=later)] == ["NVDA"]
    assert all("401" in run.out + run.err and KEY not in run.out + run.err for run in runs)
    assert KEY.encode() not in newsd.all_stored()


def test_a_foreign_listing_is_asked_of_yahoo_with_its_crumb(newsd, server):
    def summary(request):
        if (request.query.get("crumb"), request.headers.get("cookie")) != ("a/b", "A3=d"):
            return Answer(status=401)
        if "0700" not in request.path:
            return Answer(status=404)
        at = datetime.fromisoformat("2026-06-12T07:00+08:00").timestamp()
        found = {"earningsDate": [at], "isEarningsDateEstimate": False}
        return {"quoteSummary": {"result": [{"calendarEvents": {"earnings": found}}]}}

    server.serve("/v1/test/getcrumb", "a/b")
    cookie = Answer(status=404, headers={"Set-Cookie": "A3=d; Path=/"})
    yahoo = {
        "yahoo_url": server.serve("/summary/*", summary) + "{symbol}",
        "yahoo_cookie_url": server.serve("/cookie", cookie),
        "requests_per_s": 1000,
    }
    alerts = {"timezone": "Asia/Hong_Kong"}
    newsd.configure(watchlist=["0700.HK", "2800.HK", "NVDA"], earnings=yahoo, alerts=alerts)
    assert next_reports(newsd, "--refresh") == [("0700.HK", "Fri 12 Jun, time not given")]
    assert not any("calendar" in warning for warning in newsd.status()["warnings"])


def test_the_saved_answers_are_read(shared):
    def saved(name):
        return (shared / "samples" / name).read_bytes()

    nasdaq = saved("nasdaq/earnings_2026-11-12.json")
    times = {each.ticker: each.time_of_day for each in read_nasdaq(nasdaq, date(2026, 11, 12), NOW)}
    assert (times["BN"], times["CSCO"], len(times)) == ("before_open", "after_close", 5)
    assert read_nasdaq(nasdaq, date(2026, 11, 13), NOW) == []
    finnhub = saved("finnhub/calendar_earnings_2026-10-20.json")
    first, second, *_ = read_finnhub(finnhub, date(2026, 10, 20), NOW)
    assert (first.ticker, first.is_estimate, second.is_estimate) == ("ADC", False, True)
    then = datetime(2025, 2, 24, tzinfo=UTC)
    for ticker, day, is_estimate in (("AAPL", "04-30", True), ("ORSTED.CO", "05-07", False)):
        (found,) = read_yahoo(saved(f"yahoo/calendarEvents_{ticker}_2025-02-24.json"), ticker, then)
        assert (f"{found.day:%m-%d}", found.is_estimate) == (day, is_estimate)


ANY = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=6) | st.just("NVDA"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("raw"), inner),
    max_leaves=3,
)


@given(ANY, ANY)
def test_an_odd_answer_gives_plain_tickers_or_a_format_error(first, second):
    fields = {"symbol": first, "time": second, "hour": second, "date": DAY}
    events = {"calendarEvents": {"earnings": {"earningsDate": first}}}
    for read, asked, answer in (
        (read_nasdaq, date.fromisoformat(DAY), {"data": {"rows": [fields, second]}}),
        (read_nasdaq, date.fromisoformat(DAY), {"data": first, "status": second}),
        (read_finnhub, date.fromisoformat(DAY), {"earningsCalendar": [fields]}),
        (read_yahoo, "VOD.L", {"quoteSummary": {"result": [events]}}),
    ):
        with suppress(FormatError):
            found = read(json.dumps(answer).encode(), asked, NOW)
            assert all(each.ticker.replace(".", "").isalpha() for each in found)
