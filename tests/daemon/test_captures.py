"""Real responses, served on loopback, from poll to webhook."""

import pytest

CAPTURES = {
    "yahoo": ("yahoo", "yahoo/rss_headline_MSFT_2026-04-27.xml"),
    "yahoo-search": ("yahoo", "yahoo/search_AAPL_2025-02-25.json"),
    "cnbc": ("rss", "cnbc/world_top_2026-03-08.xml"),
    "google": ("rss", "google_news/search_reuters_markets_2026-03-15.xml"),
    "sec": ("sec", "sec/getcurrent_all_2026-01-12_start700.atom"),
}


@pytest.fixture(autouse=True)
def a_webhook(newsd, server):
    newsd.configure(destinations=[{"name": "ops", "url": server.serve("/hook", "")}])


def source(server, shared, name, kind, file):
    url = server.serve(f"/{name}", (shared / "samples" / file).read_bytes())
    return {"name": name, "kind": kind, "url": url, "requests_per_s": 10}


@pytest.mark.parametrize("with_model", [False, True], ids=["local", "scripted"])
def test_captures_become_signals_and_a_second_run_does_nothing(
    newsd, server, shared, model, with_model
):
    newsd.configure(
        contact="Ada Example ada@example.com",
        watchlist=["MSFT", "AAPL", "NVDA", "TSLA", "META", "AMZN", "GOOGL", "GS"],
        alerts={"max_age_h": 0},
        sources=[source(server, shared, name, *capture) for name, capture in CAPTURES.items()],
        llm=model.settings() if with_model else None,
    )
    newsd("watch", "add", "KIDS", "--name", "OrthoPediatrics Corp")
    newsd.run_once()

    signals = newsd.signals()
    assert {signal["item"]["source"] for signal in signals} == set(CAPTURES)
    assert not any(signal["degraded"] for signal in signals)
    due = {
        s["id"] for s in signals if s["urgency"] in ("ALERT", "FLASH") and not s["repeat_of_told"]
    }
    assert sorted(post.json()["id"] for post in server.asked("/hook")) == sorted(due)
    assert len(model.calls) == (6 * len(signals) if with_model else 0)
    assert due or not with_model

    before = len(model.calls), len(server.asked("/hook")), len(signals)
    newsd.run_once()
    assert (len(model.calls), len(server.asked("/hook")), len(newsd.signals())) == before


def test_a_calendar_event_becomes_a_reminder_that_never_alerts(newsd, server, shared, model):
    model.impact = 0.95
    week = source(server, shared, "week", "econ_calendar", "forexfactory/thisweek_2025-05-04.xml")
    newsd.configure(sources=[week], llm=model.settings())
    newsd.run_once(clock="2025-05-07T17:50:00Z")

    signals = newsd.signals()
    assert any("Federal Funds Rate" in signal["item"]["title"] for signal in signals)
    assert {signal["urgency"] for signal in signals} == {"DIGEST"}
