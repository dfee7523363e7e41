"""The latest stored price of a ticker or a currency, from a quote or a daily close."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from newsd.core.quote import FRESH_FOR, IN_HUNDREDTHS, Quote
from newsd.core.record import Record
from newsd.market.listings import listing_of
from newsd.store import prices, quotes
from newsd.store.prices import Bar

DOLLAR = "USD"
# The market quotes these in dollars, and the dollar in all others, which keeps the most digits.
_QUOTED_IN_DOLLARS = ("EUR", "GBP", "AUD", "NZD")


class LatestPrice(Record):
    """As the market quotes it."""

    ticker: str
    price: float
    currency: str | None
    at: datetime
    basis: Literal["quote", "extended_hours_quote", "daily_close"]
    is_fresh: bool
    previous_close: float | None
    """None if only one close is stored."""


class Price(NamedTuple):
    """In whole units of its currency: pounds, where the market quotes pence."""

    value: float
    currency: str
    at: datetime
    previous_close: float | None = None


class Rate(Record):
    currency: str
    rate: float
    """What one unit is worth in the portfolio's currency."""
    at: datetime


def in_whole_units(amount: float, currency: str) -> tuple[float, str]:
    hundredths_of = IN_HUNDREDTHS.get(currency)
    return (amount / 100, hundredths_of) if hundredths_of else (amount, currency)


def latest_quoted(
    connection: Connection, tickers: Collection[str], now: datetime
) -> dict[str, LatestPrice]:
    """However old: the quote, or the last daily close if that is clearly the later."""
    latest = quotes.latest(connection, list(tickers))
    bars = prices.last_bars(connection, list(tickers), now)
    found = (_latest(connection, t, latest.get(t), bars.get(t), now) for t in tickers)
    return {each.ticker: each for each in found if each}


def latest_prices(
    connection: Connection, tickers: Collection[str], now: datetime
) -> dict[str, Price]:
    """The same, in whole units."""
    return {
        ticker: _price(ticker, each.price, each.currency, each.at, each.previous_close)
        for ticker, each in latest_quoted(connection, tickers, now).items()
    }


def close_before(connection: Connection, ticker: str, moment: datetime) -> Price | None:
    bar = prices.last_bars(connection, [ticker], moment).get(ticker)
    return _price(ticker, bar.close, bar.currency, bar.at, None) if bar else None


def rate_symbols(currency: str) -> tuple[str, str]:
    """The currency's pair with the dollar as the market quotes it, and then upside down."""
    direct, inverse = f"{currency}{DOLLAR}=X", f"{DOLLAR}{currency}=X"
    return (direct, inverse) if currency in _QUOTED_IN_DOLLARS else (inverse, direct)


def latest_rate(connection: Connection, currency: str, into: str, now: datetime) -> Rate | None:
    """Through the dollar. It bears the date of the older of its two quotes."""
    source, target = (_in_dollars(connection, each, now) for each in (currency, into))
    if not (source and target):
        return None
    return Rate(currency=currency, rate=source.rate / target.rate, at=min(source.at, target.at))


def _latest(
    connection: Connection, ticker: str, quote: Quote | None, bar: Bar | None, now: datetime
) -> LatestPrice | None:
    if quote and not (bar and bar.at - quote.traded_at > FRESH_FOR):
        return LatestPrice(
            ticker=ticker,
            price=quote.price,
            currency=quote.currency,
            at=quote.traded_at,
            basis="extended_hours_quote" if quote.extended else "quote",
            is_fresh=quote.is_fresh(now),
            previous_close=quote.previous_close or quote.last_close,
        )
    if not bar:
        return None
    move = prices.latest_move(connection, ticker, now)
    return LatestPrice(
        ticker=ticker,
        price=bar.close,
        currency=bar.currency,
        at=bar.at,
        basis="daily_close",
        is_fresh=False,
        previous_close=move.previous_close if move else None,
    )


def _in_dollars(connection: Connection, currency: str, now: datetime) -> Rate | None:
    if currency == DOLLAR:
        return Rate(currency=currency, rate=1, at=now)
    rates = [
        Rate(currency=currency, rate=p.value ** (-1 if pair.startswith(DOLLAR) else 1), at=p.at)
        for pair, p in latest_prices(connection, rate_symbols(currency), now).items()
    ]
    return max(rates, key=lambda each: each.at, default=None)


def _price(
    ticker: str, value: float, quoted_in: str | None, at: datetime, before: float | None
) -> Price:
    unit, currency = in_whole_units(1, quoted_in or listing_of(ticker).currency)
    return Price(round(value * unit, 10), currency, at, before and round(before * unit, 10))
