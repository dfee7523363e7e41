"""Shocks to the whole market, from a feed that names no watched company."""

from datetime import timedelta

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsd.reading.market import read_market
from newsd.reading.stated_shocks import stated_shock
from newsd.sources.central_banks import with_decision
from tests.fakes.records import NOON

WATCHED = ["SPY", "QQQ", "XOM", "TSM"]
SHOCKS = {
    "Brent crude climbs above $100 for the first time in years": {"SPY", "QQQ", "XOM"},
    "Iraq slashes oil production by a third as exports stall, sources say": {"SPY", "QQQ", "XOM"},
    "US employers unexpectedly cut 80,000 jobs in May": {"SPY", "QQQ"},
    "S&P 500 tumbles 4.2% as selling spreads": {"SPY", "QQQ"},
    "Fed lowers interest rates by a quarter point": {"SPY", "QQQ"},
    "China begins naval blockade of Taiwan": {"SPY", "QQQ", "TSM"},
}


def told(newsd, *titles, apart=timedelta(minutes=10), watchlist=WATCHED):
    newsd.configure(watchlist=watchlist)
    records = (
        {"title": title, "published_at": (NOON + n * apart).isoformat()}
        for n, title in enumerate(titles)
    )
    return newsd.analyze(*records, flags=["--no-store"])


def interrupts(lines):
    return [line["interrupts"] for line in lines]


def test_each_shock_interrupts_and_reaches_those_exposed_to_it(newsd):
    lines = told(newsd, *SHOCKS)

    assert all(interrupts(lines))
    assert [set(line["signal"]["item"]["neighbours"]) for line in lines] == list(SHOCKS.values())


def test_daily_reports_previews_and_opinion_do_not_interrupt(newsd):
    lines = told(
        newsd,
        "Wall Street ends slightly lower as investors await earnings",
        "Dow gains 150 points; Nasdaq closes at a record",
        "Fed expected to cut rates next week, poll shows",
        "Oil could hit $150 if the strait stays shut, bank warns",
        "What a blockade of Taiwan would mean for your portfolio",
        "The S&P 500 is down 9% this year. Here is what history says",
        "Chip stocks fall 6% on a weak forecast",
    )
    assert not any(interrupts(lines))


def test_a_shock_is_one_story_with_the_move_that_it_causes(newsd):
    lines = told(
        newsd,
        "US and China agree to scrap sweeping tariffs in trade truce",
        "Washington and Beijing slash tariffs on all goods",
        "Nasdaq jumps 4.5% after tariff truce",
    )
    assert interrupts(lines) == [True, False, False]
    assert len({line["story_id"] for line in lines}) == 1


def test_a_fall_interrupts_again_when_it_doubles_or_on_another_day(newsd):
    falls = ("S&P 500 falls 3.1%", "Nasdaq sinks 4% at midday", "S&P 500 plunges 9%")
    assert interrupts(told(newsd, *falls)) == [True, False, True]
    assert interrupts(told(newsd, *falls[:2], apart=timedelta(days=1))) == [True, True]


def test_oil_is_news_again_only_at_a_higher_mark(newsd):
    titles = ("Oil tops $100 a barrel", "Brent rises to $104", "Brent crude surges past $125")
    assert interrupts(told(newsd, *titles, apart=timedelta(days=6))) == [True, False, True]


def test_a_shock_abroad_reaches_only_those_who_hold_something_there(newsd):
    title = "Nikkei plunges 7% as the yen surges"
    assert interrupts(told(newsd, title, watchlist=["AAPL"])) == [False]
    assert interrupts(told(newsd, title, watchlist=["AAPL", "7203.T"])) == [True]


def test_the_switch_turns_it_off(newsd):
    newsd.configure(market={"enabled": False})
    assert [line["signal"] for line in told(newsd, *SHOCKS)] == [None] * len(SHOCKS)


def test_the_shocks_in_real_feeds(newsd, shared):
    files = ("cnbc/world_top_2026-03-08.xml", "google_news/search_reuters_markets_2026-03-15.xml")
    entries = [e for f in files for e in feedparser.parse(shared / "samples" / f).entries]
    entries.sort(key=lambda entry: entry.published_parsed)
    newsd.configure(watchlist=WATCHED)
    records = ({"title": " ".join(e.title.split()), "published_at": e.published} for e in entries)
    lines = newsd.analyze(*records, flags=["--no-store"])

    sent = [line["title"] for line in lines if line["interrupts"]]
    assert all(any(words in title for title in sent) for words in ("$100", "Saudi", "payrolls"))
    assert len(sent) <= 5


@pytest.mark.parametrize(
    ("decision", "title"),
    [
        ("maintain {} at 3-1/2 to 3-3/4", "holds rates at 3.5%–3.75%"),
        ("lower {} by 1/4 percentage point to 4 to 4-1/4", "cuts rates by 0.25 point to 4%–4.25%"),
        ("raise {} to 5‑1/4 to 5‑1/2", "raises rates to 5.25%–5.5%"),
    ],
)
def test_the_fomc_statement_is_titled_with_its_decision_and_goes_at_once(newsd, decision, title):
    rate = "the target range for the federal funds rate"
    text = f"The Committee decided to {decision.format(rate)} percent."
    plain = "Federal Reserve issues FOMC statement"
    [statement, report] = newsd.analyze(
        {"title": plain, "summary": text, "source_kind": "official"},
        f"Fed {title.partition(' rates')[0]} interest rates as expected",
        flags=["--no-store"],
    )

    assert with_decision(plain, text) == f"FOMC statement: Fed {title}"
    assert statement["signal"]["item"]["title"].endswith(title)
    assert interrupts([statement, report]) == [True, False]


@given(
    index=st.sampled_from(["S&P 500", "Nasdaq Composite", "Dow futures", "US stocks"]),
    verb=st.sampled_from(["falls", "tumbles", "closes down", "jumps", "rallied"]),
    tenths=st.integers(1, 200),
)
def test_an_index_move_is_large_from_three_percent(index, verb, tenths):
    found = stated_shock(f"{index} {verb} {tenths / 10}% after a long day")

    assert bool(found and found.is_large) == (tenths >= 30)
    assert found is None or (found.shock.theme == "rally") == (verb in ("jumps", "rallied"))


@pytest.mark.parametrize(
    ("title", "country"),
    [
        ("台股暴跌6%", "TW"),
        ("CSI 300 plunges 5% as selling spreads", "CN"),
        ("Stock market crashes 6% in India", "IN"),
        ("Stocks tumble 5% in Tokyo as yen soars", "JP"),
        ("Stocks tumble 5% in China tariff rout", "US"),
        ("Dow futures drop 4% in Europe", "US"),
    ],
)
def test_a_fall_abroad_is_not_taken_for_wall_streets(title, country):
    shock = stated_shock(title).shock

    assert (shock.subjects, shock.is_regional) == ((country,), country != "US")


@pytest.mark.parametrize("index", ["Nifty 50", "CSI 300", "Topix", "CAC 40", "ASX 200"])
def test_a_headline_that_names_only_a_foreign_index_is_read(index):
    assert read_market(f"{index} falls 5%", 2026).reading.shock.is_regional


def test_an_unnamed_benchmark_is_not_wall_streets():
    assert stated_shock("Asian markets: benchmark drops 4%") is None
