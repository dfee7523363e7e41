"""The front page and its cards, as the server sends them."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest

from newsd.config.settings import PriceSettings
from newsd.core.feedback import Proposal
from newsd.core.quote import Quote
from newsd.core.reading import Reading
from newsd.core.signal import TickerRule
from newsd.learning.price_job import why_unmeasured
from newsd.ops.today import start_of_day
from newsd.pipeline.context import load_context
from newsd.pipeline.repeats import store_items
from newsd.store import portfolio, prices, quotes, signals, snoozes
from newsd.store.engine.database import Database
from newsd.store.items import StoredItem
from newsd.store.outcomes import Horizon, PriceOutcome
from newsd.store.portfolio import Holding
from newsd.store.prices import Bar
from newsd.web.announcements import announcements
from newsd.web.features import ROUTES
from tests.fakes.records import NOON, a_signal, an_item
from tests.web.running import DULL, GRAVE

ALERT, DIGEST, FYI = 0.7, 0.45, 0.1


@pytest.fixture
def database(newsd, web):
    with Database(load_context(newsd.config).database) as opened:
        yield opened


@pytest.fixture
def scored(database):
    """Store a signal that was published and found so many hours ago."""

    def store(title, impact, *, published=0, found=0, ticker="NVDA", story=None, read=None, **more):
        now, id_ = datetime.now(UTC), re.sub(r"\W", "", title)
        item = an_item(
            title,
            id=id_,
            story_id=story or f"story_{id_}",
            tickers=(ticker,),
            publisher=more.pop("outlet", "Wire"),
            published_at=now - timedelta(hours=published),
            first_seen_at=now - timedelta(hours=found),
            reading=Reading(ticker=ticker, **read or {}),
        )
        signal = a_signal(item, impact, **more)
        database.write(store_items, [StoredItem(item=item, timing=signal.timing, state="done")])
        database.write(signals.add, signal)
        return signal

    return store


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def cards(html):
    return [words(each) for each in re.findall(r"<article.*?</article>", html, re.S)]


def headlines(html):
    return [words(each) for each in re.findall(r"<article.*?<h2>(.*?)</h2>", html, re.S)]


async def test_a_story_has_one_card_with_its_price_and_the_money_over_all_accounts(
    web, database, scored
):
    held = [Holding(account=name, ticker="NVDA", shares=60) for name in ("IRA", "Joint")]
    quote = Quote(
        ticker="NVDA", price=92, last_close=100, currency="USD", traded_at=datetime.now(UTC)
    )
    database.write(portfolio.save, [*held, Holding(account="IRA", ticker="AAPL", shares=5)])
    database.write(quotes.save, [quote])
    scored("Orders collapse", ALERT, story="one", published=1, found=1)
    scored("Buyers cancel", ALERT, story="one", repeat_of_told=True)

    scored("Phones recalled", DIGEST, ticker="AAPL")

    page = (await web("/")).text
    card, unpriced = cards(page)
    assert "AAPL: your 5 shares" in unpriced
    assert "$92.00 −8.00% your 120 shares −$960" in card and "2 reports" in card
    assert "−$960 −8.00% Worth at least $11,040 · no change is known for AAPL" in words(page)


async def test_every_page_is_drawn(web, scored):
    signal = scored(GRAVE, ALERT)
    tabs = [route.path for route in ROUTES if route.tab]
    for path in (*tabs, f"/signals/{signal.id}", "/tickers/NVDA"):
        assert "<h1" in (await web(path, status=200)).text


async def test_every_page_gives_the_same_price(web, database):
    now = datetime.now(UTC)
    closed = (now - timedelta(days=2), now - timedelta(days=1))
    for ticker in ("NVDA", "AAPL"):
        bars = [Bar(day=at.date(), at=at, close=c) for at, c in zip(closed, (80, 100), strict=True)]
        database.write(prices.replace_bars, ticker, bars)
    quote = Quote(ticker="NVDA", price=92, last_close=100, currency="USD", traded_at=now)
    database.write(quotes.save, [quote])

    for path in ("/", "/watchlist", "/tickers/NVDA"):
        page = words((await web(path)).text)
        assert "$92.00" in page and "−8.00%" in page, path
    assert "100.00 +25.00% 24 h ago" in words((await web("/watchlist")).text)


async def test_a_muted_or_snoozed_alert_is_not_announced(database, scored):
    sure = dict.fromkeys(("confidence", "model_confidence", "evidence_confidence"), 0.9)
    mute = Proposal(action="muted", acted=True, precedents=3, cases=(), **sure)
    found = [
        scored("Plain", ALERT),
        scored("Muted by votes", ALERT, feedback=mute),
        scored("Only proposed", ALERT, feedback=mute.model_copy(update={"acted": False})),
        scored("Muted by a rule", ALERT, ticker_rules={"NVDA": TickerRule(muted=True)}),
        scored("Snoozed", ALERT, ticker="AAPL"),
    ]
    now = datetime.now(UTC)
    database.write(snoozes.start, ["AAPL"], now + timedelta(hours=1))

    def announced(at):
        return [each.title for each in database.read(announcements, found, at)]

    assert announced(now) == ["Plain", "Only proposed"]
    assert announced(now + timedelta(hours=2)) == ["Plain", "Only proposed", "Snoozed"]


async def test_noise_buries_nothing_and_what_was_just_found_comes_first(web, scored):
    scored("Told this morning", ALERT, published=5, found=5)
    scored("Found after an outage", ALERT, published=150, timing="late")
    scored("Grave but far too old", ALERT, published=500, timing="old")
    scored("Gravest", 0.95, published=9, found=9)
    scored("On a quiet company", DIGEST, ticker="AAPL", published=3, found=3)
    scored("Muted", ALERT, ticker_rules={"NVDA": TickerRule(muted=True)})
    scored("An opinion", DIGEST, read={"frame": "opinion"})
    for number in range(35):
        scored(f"Lesser {number}", DIGEST + 0.05 if number < 10 else FYI)

    page = (await web("/")).text
    shown = headlines(page)
    assert shown[:3] == ["Gravest", "Found after an outage", "Told this morning"]
    assert [each.split()[0] for each in shown[3:]] == ["Lesser", "Lesser", "On"]
    assert "8 more worth knowing" in page and "An opinion" not in page and "Muted" not in page
    assert "Earlier alerts All alerts ALERT NVDA Grave but far too old" in words(page)
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))


async def test_a_day_with_no_news_says_why_it_is_empty(web, scored):
    scored("Last month's alert", ALERT, published=700, found=700)
    assert "No news yet" in (page := (await web("/")).text) and "Prices are switched off" in page
    assert "Earlier alerts All alerts ALERT NVDA Last month's alert" in words(page)
    await web.post(DULL)
    await web.until("signals", bool)
    assert "Nothing of note so far" in (page := (await web("/")).text) and DULL in page


async def test_the_released_addresses_still_list_single_signals(web, scored):
    scored("Orders collapse", ALERT, story="one", published=1, found=1)
    scored("Buyers cancel", FYI, story="one")
    for address in ("/signals", "/?ticker=NVDA", "/?q=&min_urgency=", "/?limit=5"):
        assert headlines((await web(address)).text) == ["Buyers cancel", "Orders collapse"]
    assert headlines((await web("/?source=feed&urgency=FYI")).text) == ["Buyers cancel"]
    assert headlines((await web("/?utm_medium=mail")).text) == ["Orders collapse"]


async def test_a_denial_is_not_also_in_the_outlets_that_said_the_opposite(web, scored):
    rumour, denial = ({"kind": "deal", "stage": each} for each in ("rumoured", "undone"))
    scored("In talks", ALERT, story="one", published=2, found=2, read=rumour, outlet="Rumours")
    scored("No talks", ALERT, story="one", read=denial, story_update="Denied", outlet="Ledger")
    scored("Talks are denied", FYI, story="one", read=denial, outlet="Courier")

    denied, rumoured = cards((await web("/signals?min_urgency=ALERT")).text)
    assert "Also in Courier" in denied and "Rumours" not in denied and "Also in" not in rumoured
    [story] = cards((await web("/")).text)
    assert "Update: Denied" in story and "In talks Rumours as a rumour" in story


async def test_a_rumour_s_card_says_that_it_was_denied_though_that_did_not_alert(web, scored):
    scored("In talks", DIGEST, story="one", published=2, read={"stage": "rumoured"})
    scored("No talks", FYI, story="one", read={"stage": "undone"})
    [story] = cards((await web("/")).text)
    assert "In talks Later No talks" in story


@pytest.mark.parametrize(
    ("costs", "shown"),
    [((None, None), "unknown"), ((0.25, None), "at least $0.25"), ((0.25, 0.5), "$0.75")],
)
async def test_an_unknown_cost_is_not_zero(web, scored, costs, shown):
    lanes = zip(a_signal().agents_breakdown, costs, strict=True)
    scored(GRAVE, ALERT, agents_breakdown=[e.model_copy(update={"cost_usd": c}) for e, c in lanes])
    assert f"Lane cost {shown} " in cards((await web("/")).text)[0]


def test_only_what_can_still_be_measured_is_not_measured_yet():
    def why(signal=None, found=(), days=0, enabled=True):
        now = NOON + timedelta(days=days)
        return why_unmeasured(signal or a_signal(), found, PriceSettings(enabled=enabled), now)

    blank = {"starts_at": NOON, "ends_at": NOON, "move_pct": None, "excess_pct": None}
    untraded = [PriceOutcome(signal_id="s", ticker="NVDA", horizon=h, **blank) for h in Horizon]
    assert "yet" in why() and "yet" in why(found=untraded[:1])
    assert "no trades" in why(found=untraded)
    assert "switched off" in why(enabled=False) and "days old" in why(days=60)
    assert "itself a move" in why(a_signal(signal_type="price_move"))
    assert all("no company" in why(a_signal(an_item(tickers=t))) for t in ((), ("SPY",)))


@pytest.mark.parametrize(
    ("now", "start"),
    [
        ("06-09T16:00", "06-08T16:00"),  # a Tuesday: the last 24 hours
        ("06-09T23:00", "06-08T20:00"),  # that evening: still from Monday's close
        ("06-14T16:00", "06-11T20:00"),  # Sunday shows Friday's prices, and so Friday's news
        ("06-15T16:00", "06-12T20:00"),  # Monday has the weekend's
    ],
)
def test_the_day_reaches_back_to_the_close_from_which_prices_count(now, start):
    now, start = (datetime.fromisoformat(f"2026-{each}Z") for each in (now, start))
    assert start_of_day(now) == start
