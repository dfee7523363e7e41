"""The move, and the user's position, on every alert."""

from datetime import timedelta

import pytest

from newsd.core.quote import Quote
from newsd.store import portfolio, quotes
from newsd.store.portfolio import Holding
from newsd.stories.price_line import Position, price_line
from tests.fakes.records import NOON

LINE = "QUILL -8.2% today at $41.10 · your 120 shares -$440"


def a_quote(ticker="QUILL", price=41.1, last_close=44.77, currency="USD", age_h=0, **more):
    at = NOON - timedelta(hours=age_h)
    return Quote(
        ticker=ticker, price=price, last_close=last_close, currency=currency, traded_at=at, **more
    )


def hold(room, quote):
    room.database.write(quotes.save, [quote])
    held = {"ira": 20, "broker": 100}
    room.database.write(
        portfolio.save, [Holding(account=a, ticker="QUILL", shares=n) for a, n in held.items()]
    )


@pytest.mark.parametrize(
    ("quote", "shares", "line"),
    [
        (a_quote(extended=True), None, "QUILL -8.2% pre-market at $41.10"),
        (
            a_quote(extended=True, previous_close=44),
            1,
            "QUILL -8.2% after hours at $41.10 · your 1 share -$3.67",
        ),
        (
            a_quote("QUIL.L", 1545, 1500, "GBp"),
            1000,
            "QUIL.L +3.0% today at 1,545.00p · your 1,000 shares +£450",
        ),
        (
            a_quote("QUIL.SW", 99, 100, "CHF"),
            50,
            "QUIL.SW -1.0% today at 99.00 CHF · your 50 shares -50 CHF",
        ),
        (
            a_quote("BTC-USD", 9e4, 1e5),
            0.5,
            "BTC-USD -10.0% today at $90,000.00 · your 0.5 BTC -$5,000",
        ),
        (a_quote(age_h=-22), None, "QUILL -8.2% at $41.10, as of Wed 10:00 EDT"),
        (a_quote("SHIB-USD", 1.1e-5, 1e-5), None, "SHIB-USD +10.0% today at $0.000011"),
        (a_quote("^GSPC", 7000, 7001), 3, "S&P 500 0.0% today at 7,000.00"),
    ],
)
def test_each_market_in_its_own_units(quote, shares, line):
    assert price_line(Position(quote, shares), NOON).en == line


@pytest.mark.parametrize(
    ("language", "line"),
    [("en", LINE), ("zh", "QUILL 今日 -8.2%，报 41.10美元 · 你的 120 股 -440美元")],
)
async def test_an_alert_shows_the_move_and_the_position(room, phone, language, line):
    await room.open(phone.settings(language=language))
    hold(room, a_quote())
    room.publish(ticker="QUILL")
    await room.deliver()
    assert line in phone.texts[0].split("\n")


@pytest.mark.parametrize(("age_h", "is_shown"), [(2, True), (20, False)])
async def test_an_older_price_gives_its_time_and_an_old_one_is_left_out(
    room, phone, age_h, is_shown
):
    await room.open(phone.settings())
    hold(room, a_quote(age_h=age_h))
    room.publish(ticker="QUILL")
    await room.deliver()
    assert ("QUILL -8.2% at $41.10, as of " in phone.texts[0]) is is_shown
    assert "today" not in phone.texts[0]


async def test_a_webhook_gets_the_figures(room, server):
    await room.open({"name": "ops", "url": server.serve("/hook", "")})
    hold(room, a_quote())
    room.publish(ticker="QUILL NVDA")
    await room.deliver()
    (quote,) = server.asked("/hook")[0].json()["quotes"]
    assert (quote["change_pct"], quote["value_change"], quote["text"]) == (-8.2, -440.4, LINE)
