"""The price watch through `run --once`, so that every step is also a restart."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.channels import Telegram
from tests.fakes.feeds import rss, story
from tests.fakes.quotes import QuoteServices
from tests.harness import eventually

MORNING = datetime(2026, 6, 9, 15, tzinfo=UTC)
WARNING = "Apple withdraws full-year forecast as orders collapse"
DOWNGRADE = "Apple downgraded to sell at Morgan Stanley"
WATCHED = ["AAPL", "NVDA", "AMD", "JPM", "XOM", "KO"]


class Day:
    def __init__(self, newsd, server):
        self.newsd, self.server, self.now, self._news = newsd, server, MORNING, []
        self.prices, self.phone = QuoteServices(server, lambda: self.now), Telegram(server)
        self.phone.too_soon = lambda now: False
        self.hook = {"name": "ops", "url": server.serve("/hook", "")}
        newsd.configure(
            watchlist=WATCHED,
            sources=[{"name": "wire", "kind": "rss", "url": server.serve("/news", rss())}],
            destinations=[self.hook, self.phone.settings(notices=False, digests=[])],
            prices=self.prices.settings(),
            moves={"percent": 5},
            earnings={"enabled": False},
        )
        for ticker in (*WATCHED, "SPY"):
            self.prices.set(ticker, 100)

    def run(self, *headlines, minutes=10, **prices):
        self.now += timedelta(minutes=minutes)
        self._news += [story(title, at=self.now) for title in headlines]
        self.server.serve("/news", rss(*self._news))
        for ticker, price in prices.items():
            self.prices.set(ticker, price)
        self.newsd.run_once(clock=self.now.isoformat())

    @property
    def sent(self):
        posts = (post.json() for post in self.server.asked("/hook"))
        return [post["signal"] for post in posts if "signal" in post]

    @property
    def titles(self):
        return [signal["item"]["title"] for signal in self.sent]


@pytest.fixture
def day(newsd, server):
    return Day(newsd, server)


def test_a_move_alerts_by_a_hard_rule_and_asks_no_model(day, newsd, model):
    newsd.configure(llm=model.settings(), moves=None)
    day.run(AAPL=92, NVDA=98)

    [signal] = day.sent
    assert (signal["signal_type"], signal["item"]["source_kind"]) == ("price_move", "prices")
    assert (signal["urgency"], signal["urgency_reason"]) == ("ALERT", "hard_rule")
    assert signal["item"]["title"] == "AAPL falls 8.0% to $92.00"
    assert "no news found" in signal["summary_en"] and "no news found" in day.phone.texts[0]
    assert not model.calls
    [found] = newsd("stories", "--json").json()
    assert (found["kind"], found["tickers"], found["facts"][0]["value"]) == ("move", ["AAPL"], -8)
    assert "Its threshold is 3.48%" in newsd("why", "AAPL falls").out


def test_it_interrupts_again_only_if_it_doubles_or_reverses(day):
    for price in (94.9, 95.1, 94.8, 91, 89, 100, 94, 106):
        day.run(AAPL=price)

    updates = [signal["story_update"] for signal in day.sent]
    assert updates == [None, "The move has doubled", "The move has reversed"]
    assert len({signal["item"]["story_id"] for signal in day.sent}) == 1
    assert len(day.phone.texts) == 3 and "-5.1%" in day.phone.texts[0]


def test_a_move_after_hours_is_the_same_move_next_day_and_the_day_after_is_new(day):
    day.prices.set("AAPL", 100, extended=92)
    day.run(minutes=6 * 60)
    day.prices.set("AAPL", 100, extended=91)
    day.run(minutes=15 * 60)
    day.run(minutes=3 * 60, AAPL=90)
    day.prices.set("AAPL", 90, extended=89.5)
    day.run(minutes=6 * 60)
    assert len(day.sent) == 1

    day.prices.set("AAPL", 84, close=90)
    day.run(minutes=18 * 60)
    assert day.titles == ["AAPL falls 8.0% to $92.00 after hours", "AAPL falls 6.7% to $84.00"]


def test_the_default_follows_each_stocks_range_and_a_tickers_rule_overrides_it(day, newsd):
    newsd.configure(moves=None, tickers={"KO": {"move_percent": 10}})
    day.prices.set("AAPL", 96, usual_move_pct=0.8)
    day.prices.set("NVDA", 107, usual_move_pct=4)
    day.run(KO=109)

    assert day.titles == ["AAPL falls 4.0% to $96.00"]


def test_it_can_be_turned_off_and_a_wrong_threshold_is_refused(day, newsd):
    newsd.configure(moves={"enabled": False})
    day.run(AAPL=80)
    assert not day.sent and not day.prices.asked("cnbc")

    newsd.configure(moves={"percent": -5})
    assert "moves.percent" in newsd("run", "--once", status=None).err


def test_the_whole_market_is_one_message_that_later_falls_fill_in(day):
    day.run("Federal Reserve raises rates in emergency move")
    day.run(SPY=96, AAPL=94, NVDA=92, AMD=93, JPM=96)
    day.run(JPM=94.5, XOM=94)

    assert day.titles[1:] == ["The market falls: NVDA -8.0%, AMD -7.0%, AAPL -6.0%"]
    _, message = day.phone.messages
    assert "XOM -6.0%" in message.text and "whole market: Federal Reserve raises" in message.text


def test_a_sector_is_one_message_and_names_a_peers_news(day):
    day.run("Intel withdraws full-year forecast as orders collapse")
    day.run(NVDA=93, AMD=92, KO=106)

    sector, other = sorted(day.sent[-2:], key=lambda each: each["item"]["tickers"])
    assert sector["item"]["tickers"] == ["AMD", "NVDA"] and "Intel" in sector["summary_en"]
    assert other["item"]["tickers"] == ["KO"] and "no news found" in other["summary_en"]


def test_slight_news_is_named_with_its_link_but_commentary_is_not(day):
    day.run(DOWNGRADE, "3 reasons to buy Nvidia stock", AAPL=92, NVDA=108)

    causes = {each["item"]["tickers"][0]: each["summary_en"] for each in day.sent}
    assert f"{DOWNGRADE} (wire) https://news.example/" in causes["AAPL"]
    assert "no news found" in causes["NVDA"]
    assert any(link.startswith("https://news.") for m in day.phone.messages for link in m.links)


@pytest.mark.parametrize("news", [DOWNGRADE, "EU opens antitrust probe into Apple"])
def test_later_news_fills_in_the_cause_in_silence(day, newsd, news):
    day.run(AAPL=92)
    day.run(news)

    [message] = day.phone.messages
    assert f"Likely cause: {news}" in message.text and "no news" not in message.text
    assert len(day.sent) == 1 and news in newsd("why", "AAPL falls").out


def test_grave_news_after_a_move_still_interrupts(day):
    day.run(AAPL=92)
    day.run(WARNING)

    assert day.titles[1:] == [WARNING] and WARNING in day.phone.texts[0]


@pytest.mark.parametrize("together", [True, False])
def test_a_move_after_a_told_story_fills_in_its_message(day, together):
    day.run(WARNING, AAPL=92 if together else 100)
    day.run(AAPL=92)

    [message] = day.phone.texts
    assert day.titles == [WARNING] and "8.0%" in message


def test_a_rise_belongs_to_the_good_news_though_bad_news_came_later(day, newsd):
    beat = "Apple Q2 EPS of $2.10 beats by $0.30, revenue of $99B beats by $4B"
    day.run(beat)
    day.run("Apple CFO resigns with immediate effect")
    day.run(AAPL=109)

    [first, second] = day.phone.texts
    assert "9.0%" in first and "9.0%" not in second


def test_a_destination_that_never_had_the_story_gets_the_move(day, newsd):
    newsd.configure(destinations=[day.hook | {"signal_types": ["price_move"]}])
    day.run(WARNING, AAPL=92)

    [signal] = day.sent
    assert WARNING in signal["summary_en"]


def test_headlines_of_a_told_move_are_silent_free_and_no_cause(day, newsd, model):
    newsd.configure(llm=model.settings())
    model.impact = 0.95
    day.run(AAPL=92)
    day.run("Apple stock plunges 8%", "Apple loses $250 billion in market value as shares sink")

    assert (len(day.sent), model.calls) == (1, []) and "no news found" in day.phone.texts[0]


def test_the_watch_is_silent_after_a_headline_of_the_move_until_it_doubles(day):
    day.run("Apple stock plunges 8%")
    day.run(AAPL=91)
    assert len(day.sent) == 1

    day.run(AAPL=80)
    assert day.sent[1]["story_update"] == "The move has doubled"


def test_a_move_has_no_outcome_and_no_part_in_drift(day, newsd):
    day.run(AAPL=92)
    day.run(minutes=24 * 60, AAPL=100)

    assert newsd.sql("select count(*) from outcomes") == [(0,)]
    drift = newsd("drift", "--json", clock=day.now.isoformat()).json()
    assert drift["recent"]["signals"] == 0


def test_a_running_daemon_tells_of_a_move_within_a_round(day, newsd):
    newsd.configure(moves={"every_s": 0.2})
    daemon = newsd.start(NEWSD_CLOCK=MORNING.isoformat())
    eventually(lambda: day.prices.asked("cnbc"))
    day.prices.set("AAPL", 92)

    eventually(lambda: day.sent)
    assert daemon.stop() == 0 and day.titles == ["AAPL falls 8.0% to $92.00"]


@pytest.mark.parametrize("headline_first", [True, False])
def test_the_markets_fall_and_a_headline_of_it_are_one_message(day, newsd, headline_first):
    newsd.configure(watchlist=[*WATCHED, "SPY"])
    steps = [(["S&P 500 falls 4% in worst day since 2020"], {}), ([], {"SPY": 96, "NVDA": 93})]
    for headlines, prices in steps if headline_first else steps[::-1]:
        day.run(*headlines, **prices)

    assert len(day.sent) == 1 and "NVDA -7.0%" in day.phone.texts[0]


def test_the_digest_and_the_brief_give_a_move_with_its_cause(day, newsd):
    newsd.configure(destinations=[day.phone.settings(notices=False)])
    day.run(AAPL=92)
    day.run(DOWNGRADE)
    day.run(minutes=6 * 60, AAPL=100)

    line = f"AAPL · -8.0% to $92.00 · Likely cause: {DOWNGRADE}"
    assert line in day.phone.texts[-1]
    assert line in " ".join(newsd("brief", clock=day.now.isoformat()).out.split())


def test_the_chart_alone_is_enough_when_the_batch_hosts_are_not_allowed(day, newsd, server):
    elsewhere = server.url("/batch").replace("127.0.0.1", "localhost")
    newsd.configure(prices=day.prices.settings(cnbc_url=elsewhere, spark_url=elsewhere))
    day.run(AAPL=92)
    day.run()

    assert day.titles == ["AAPL falls 8.0% to $92.00"] and not server.asked("/batch")


@pytest.mark.parametrize(
    ("prices", "title"),
    [
        ({"^GSPC": 94, "SPY": 94.5}, "The market falls: S&P 500 -6.0%, SPY -5.5%"),
        ({"CL=F": 94}, "Crude oil falls 6.0% to $94.00"),
        ({"SPY": 94}, "SPY falls 6.0% to $94.00"),
        ({"BTC-USD": 90, "ETH-USD": 88}, "The sector falls: ETH-USD -12.0%, BTC-USD -10.0%"),
    ],
)
def test_an_index_goes_with_its_market_and_coins_with_each_other(day, newsd, prices, title):
    newsd.configure(watchlist=list(prices))
    day.run(**prices)

    assert day.titles == [title]


def test_a_fall_abroad_does_not_silence_news_of_the_us_market(day, newsd):
    newsd.configure(watchlist=["VOD.L"], topics=[{"name": "index", "terms": ["S&P 500"]}])
    day.run(**{"VOD.L": 94, "^FTSE": 96})
    day.run("S&P 500 falls 4% in worst day since 2020")

    assert len({item["story_id"] for item in newsd.items()}) == 2


def test_a_message_of_many_holdings_gives_their_sum(day, newsd, tmp_path):
    (file := tmp_path / "held.csv").write_text("Symbol,Quantity\nAAPL,10\nAMD,20\nJPM,5\nKO,1\n")
    newsd("watch", "import", file)
    day.run(SPY=96, AAPL=94, AMD=93, JPM=94, KO=94, XOM=90)

    assert "These 4 holdings in all: -$236" in day.phone.texts[0]


def test_an_unlisted_split_is_no_move_after_hours_either(day):
    day.prices.set("AAPL", 25.1, extended=25.15)
    day.run(minutes=6 * 60)

    assert not day.sent


def test_a_fall_by_half_before_the_open_is_real_if_it_trades_heavily(day):
    day.prices.set("AAPL", 100, extended=50, extended_volume=1_500_000)
    day.prices.set("NVDA", 100, extended=50)
    day.run(minutes=-3 * 60)

    assert day.titles == ["AAPL falls 50.0% to $50.00 pre-market"]


def test_a_shock_stays_the_cause_of_the_markets_fall_and_its_echo_is_silent(day, newsd):
    newsd.configure(watchlist=[*WATCHED, "SPY"])
    shock = "China begins naval blockade of Taiwan"
    day.run(shock)
    day.run(SPY=96, AAPL=94, NVDA=93)
    day.run("S&P 500 falls 4% as investors flee to safety")

    assert len(day.sent) == 2 and f"for the whole market: {shock}" in day.phone.texts[1]
    assert f"Likely cause, for the whole market: {shock}" in newsd("stories").out
    assert "Read as a shock to the whole market: a war" in newsd("why", "naval").out


@pytest.mark.parametrize("headline_first", [True, False])
@pytest.mark.parametrize(
    ("headline", "prices"),
    [
        ("Oil jumps 8% on supply fears", {"CL=F": 108}),
        ("Bitcoin plunges 12%", {"BTC-USD": 88}),
        ("DAX plunges 5%", {"SAP.DE": 93, "^GDAXI": 95}),
    ],
)
def test_any_markets_move_and_a_headline_of_it_are_one_message(
    day, newsd, headline, prices, headline_first
):
    newsd.configure(watchlist=list(prices)[:1])
    steps = [([headline], {}), ([], prices)]
    for headlines, moved in steps if headline_first else steps[::-1]:
        day.run(*headlines, **moved)

    assert len(day.sent) == 1 and len(newsd.items()) == 2


def test_a_headline_of_a_rise_does_not_silence_a_fall(day, newsd):
    newsd.configure(watchlist=["BTC-USD"])
    day.run("Bitcoin surges 12%")
    day.run(**{"BTC-USD": 88})

    assert len(day.sent) == 2 and "no news found" in day.phone.texts[1]


def test_another_countrys_shock_is_no_cause_here(day, newsd):
    newsd.configure(watchlist=["AAPL", "SAP.DE"])
    day.run("DAX plunges 5%", AAPL=92)

    assert "no news found" in day.sent[-1]["summary_en"]


def test_a_shock_that_names_a_watched_future_still_reaches_its_companies(day, newsd):
    newsd.configure(watchlist=["CL=F", "XOM", "KO"])
    day.run("Saudi Arabia cuts oil output by a fifth after attack")

    assert "Market (bears on XOM)" in day.phone.texts[0]
    assert day.sent[0]["item"]["tickers"] == ["CL=F"]


def test_stories_and_why_say_what_held_an_alert_back(day, newsd):
    rules = {"NVDA": {"min_urgency": "FLASH"}}
    newsd.configure(destinations=[day.phone.settings(notices=False)], tickers=rules)
    newsd("alerts", "snooze", "AAPL", clock=day.now.isoformat())
    day.run(WARNING, WARNING.replace("Apple", "Nvidia"))

    assert "1 report · snoozed 2026" in newsd("stories", "--ticker", "AAPL").out
    assert "as its ticker's rule holds it back" in newsd("why", "Nvidia withdraws").out
