"""Yahoo's feeds, and the round of tickers that reads them."""

import time
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.config.load import parse_settings
from newsd.net.response import Response
from newsd.sources.catalogue import resolve_sources
from newsd.sources.poll import gap_between_requests_s
from newsd.sources.yahoo import read_yahoo
from tests.fakes.feeds import rss, story
from tests.fakes.server import Answer, in_turn
from tests.harness import eventually

TICKERS = ["AAPL", "AMD", "BRK.B", "INTC", "MSFT", "NVDA", "TSLA"]
[DEFAULT] = resolve_sources(parse_settings('sources = [{name = "y", kind = "yahoo"}]', {}))


@pytest.fixture
def yahoo(newsd, server):
    def serve(page, **more):
        url = server.serve("/y", page) + "?s={symbol}"
        source = {"name": "yahoo", "kind": "yahoo", "url": url, "requests_per_s": 1000, **more}
        newsd.configure(watchlist=TICKERS, sources=[source])

    return serve


def asked(server):
    return [request.query["s"] for request in server.asked("/y")]


def test_run_once_covers_every_ticker_and_stores_a_shared_story_once(newsd, server, yahoo):
    yahoo(rss("Nvidia and AMD agree on a standard", "Five ways to retire early"))
    newsd.run_once()
    assert asked(server) == [ticker.replace(".", "-") for ticker in TICKERS]
    assert [item["tickers"] for item in newsd.items()] == [["NVDA", "AMD"]]


@pytest.mark.parametrize(
    "refusal",
    [Answer("Too Many Requests", 429), "Too Many Requests", "<html>Will be right back</html>"],
)
def test_a_refusal_ends_the_round_and_the_next_resumes_there(newsd, server, yahoo, refusal):
    yahoo(in_turn(rss(), rss(), rss(), refusal, rss()))
    newsd.run_once(status=1)
    [state] = newsd.status()["sources"]
    assert state["health"] == "blocked" and "next try in 15 min" in state["detail"]
    newsd.run_once()
    assert asked(server)[3:] == ["INTC", "INTC", "MSFT", "NVDA", "TSLA", "AAPL", "AMD", "BRK-B"]


def test_unknown_symbols_do_not_keep_the_rest_from_their_turn(newsd, server, yahoo):
    yahoo(lambda r: rss("Tesla recalls a car") if r.query["s"] == "TSLA" else Answer(status=404))
    newsd.run_once()
    assert len(newsd.items()) == 1
    assert "no news for AAPL, AMD" in newsd.status()["sources"][0]["detail"]


def test_an_outage_is_not_asked_about_every_ticker(newsd, server, yahoo):
    yahoo(Answer(status=500))
    newsd.run_once(status=1)
    assert len(asked(server)) == 5


def test_the_daemon_spreads_later_rounds_and_a_pause_cuts_one_short(newsd, server, yahoo):
    yahoo(rss(story("Old news", age_min=9)), every_s=1, requests_per_s=20)
    newsd.configure(watchlist=[f"ZZ{a}{b}" for a in "AB" for b in "ABCDEFGHIJKLMNOPQRST"])
    newsd.start()
    eventually(lambda: len(asked(server)) >= 45)
    newsd("sources", "pause", "yahoo")
    later_round = server.asked("/y")[40:45]
    assert sum(b.at - a.at for a, b in pairwise(later_round)) > 0.3
    eventually(lambda: time.monotonic() - server.requests[-1].at > 1)
    assert len(asked(server)) < 80


@given(st.integers(1, 5000), st.floats(1, 3600))
def test_no_watchlist_is_asked_about_faster_than_once_a_second(tickers, every_s):
    gap_s = gap_between_requests_s(replace(DEFAULT, every_s=every_s), tickers)
    assert gap_s >= 1
    assert gap_s == 1 or gap_s * tickers < every_s


def test_search_results_carry_their_own_tickers(newsd, yahoo):
    news = {
        "uuid": "1",
        "title": "Berkshire sells a stake",
        "publisher": "A Paper",
        "providerPublishTime": int(time.time()),
        "relatedTickers": ["BRK-B", "^GSPC"],
    }
    yahoo({"news": [news]})
    newsd.run_once()
    assert [item["tickers"] for item in newsd.items()] == [["BRK.B"]]
    body = b'{"news": [{"title": "x", "relatedTickers": ["BRK-B", "^GSPC"]}]}'
    assert read_yahoo(Response(200, {}, body, ""))[0].hints == ("BRK.B",)


@pytest.mark.parametrize(
    ("capture", "count"),
    [("rss_headline_MSFT_2026-04-27.xml", 19), ("search_AAPL_2025-02-25.json", 4)],
)
def test_the_captured_answers(shared, capture, count):
    entries = read_yahoo(Response(200, {}, (shared / "samples/yahoo" / capture).read_bytes(), ""))
    assert len(entries) == count
    assert all(each.url and each.guid and each.published_at for each in entries)
    assert not any(each.ignored for each in entries)
