"""Trading halts, from Nasdaq's feed to a webhook."""

import pytest

from tests.fakes.feeds import rss

NOW = "2026-06-09T18:00:00Z"


def halt(symbol, code, time="13:30:05.250", day="06/09/2026", resumes=""):
    fields = {
        "IssueSymbol": symbol,
        "ReasonCode": code,
        "HaltDate": day,
        "HaltTime": time,
        "ResumptionDate": resumes and day,
        "ResumptionTradeTime": resumes,
    }
    tags = "".join(f"<ndaq:{name}>{value}</ndaq:{name}>" for name, value in fields.items())
    return f"<item><title>{symbol}</title>{tags}</item>"


def feed(*halts):
    return rss(*halts).replace("<rss ", "<rss xmlns:ndaq='http://www.nasdaqtrader.com/' ")


@pytest.fixture
def alerts_after(newsd, server):
    def poll(page, clock=NOW, status=0):
        newsd.configure(
            sources=[{"name": "halts", "kind": "halts", "url": server.serve("/halts", page)}],
            destinations=[{"name": "ops", "url": server.serve("/hook", "")}],
        )
        newsd.run_once(clock=clock, status=status)
        return [post.json()["signal"]["item"]["title"] for post in server.asked("/hook")]

    return poll


def test_a_halt_for_news_alerts_once_as_it_runs_its_course(newsd, alerts_after):
    alerts_after(feed(halt("NVDA", "T1"), halt("ZZZQ", "T1")))
    sent = alerts_after(feed(halt("NVDA", "T3", resumes="13:55:00")))
    assert sent == ["Trading halted in Nvidia (NVDA): news pending (T1)"]
    assert [item["published_at"] for item in newsd.items()] == ["2026-06-09T17:30:05Z"]


def test_volatility_pauses_are_separate_and_quiet_until_a_regulator_steps_in(newsd, alerts_after):
    pauses = [halt("NVDA", "LUDP"), halt("NVDA", "LUDP", "13:45:00")]
    assert alerts_after(feed(*pauses)) == []
    assert len(newsd.items()) == 2
    [sent] = alerts_after(feed(halt("NVDA", "H10", "13:45:00")))
    assert "suspended by the SEC" in sent


def test_a_halt_left_open_for_years_does_not_alert(newsd, alerts_after):
    assert alerts_after(feed(halt("NVDA", "T12", day="02/22/2019"))) == []
    assert len(newsd.items()) == 1


def test_a_circuit_breaker_concerns_everyone_once(newsd, alerts_after):
    alerts_after(feed(halt("ZZZQ", "MWC1"), halt("NVDA", "MWC1", "13:30:06")))
    [item] = newsd.items()
    assert item["title"] == "Trading halted in US stocks: level 1 circuit breaker (MWC1)"


def test_an_unknown_code_passes_through(newsd, alerts_after):
    alerts_after(feed(halt("AAPL", "Q7")))
    assert "(Q7)" in newsd.items()[0]["title"]


@pytest.mark.parametrize("page", [rss("A headline"), "<html><title>Are you a bot?</title></html>"])
def test_anything_else_is_an_error_not_a_quiet_day(newsd, alerts_after, page):
    alerts_after(page, status=1)
    assert "not a feed" in newsd.status()["sources"][0]["last_error"]


def test_the_captured_feeds(newsd, alerts_after, shared):
    folder = shared / "samples/nasdaq_halts"
    newsd.configure(watchlist=["TIMB", "BON", "AAMC", "SVA", "ROMA"])
    [sent] = alerts_after((folder / "tradehalts_2022-01-21.xml").read_bytes(), "2022-01-21T18:30Z")
    assert "(TIMB)" in sent
    assert sum(item["tickers"] == ["BON"] for item in newsd.items()) == 2
    alerts_after((folder / "tradehalts_2026-10-23.first5.xml").read_bytes(), "2026-10-23T17:30Z")
    found = [(item["tickers"], item["published_at"]) for item in newsd.items()]
    assert (["ROMA"], "2026-10-23T16:54:44Z") in found
