"""The holdings at their latest prices, in one currency. Nothing here rounds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby

from pydantic import computed_field
from sqlalchemy import Connection

from newsd.core.exchange_rates import roughly_in_dollars
from newsd.core.record import Record
from newsd.market.listings import Asset, listing_of, quoted_currency
from newsd.portfolio.prices import (
    DOLLAR,
    Price,
    Rate,
    in_whole_units,
    latest_prices,
    latest_rate,
    rate_symbols,
)
from newsd.store import portfolio as stored
from newsd.store import quotes, views
from newsd.store.portfolio import CASH, Holding

# Longer than a weekend with a holiday on each side. An older move is not the day's.
LAST_TRADING_DAY = timedelta(days=5)


class Position(Record):
    ticker: str
    """Or `cash`."""
    shares: float | None = None
    price: float | None = None
    currency: str | None = None
    """Of the price and the local value. The sums after those are in the portfolio's."""
    local_value: float | None = None
    priced_at: datetime | None = None
    """None when the price or the value is the user's or a file's own."""
    value: float | None = None
    """None with no price, or no rate for its currency."""
    cost: float | None = None
    day_change: float | None = None
    """Since the close before its latest price."""
    is_partial: bool = False
    """Its value lacks what some account holds of it."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gain(self) -> float | None:
        return None if self.value is None or self.cost is None else self.value - self.cost


class Positions(Record):
    """Some positions, the largest first, and their sums."""

    positions: tuple[Position, ...]

    @cached_property
    def values(self) -> dict[str, float]:
        return {each.ticker: each.value for each in self.positions if each.value is not None}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float:
        return sum(self.values.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def left_out(self) -> list[str]:
        """Holdings that the total lacks, in whole or part, for want of a price or a rate."""
        return [each.ticker for each in self.positions if each.value is None or each.is_partial]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def is_partial(self) -> bool:
        return bool(self.left_out)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def day_change(self) -> float | None:
        """Of the positions that have one."""
        known = [each.day_change for each in self.positions if each.day_change is not None]
        return sum(known) if known else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def day_change_pct(self) -> float | None:
        """Against what those positions and the cash were worth before it."""
        counted = (p for p in self.positions if p.day_change is not None or p.ticker == CASH)
        change = self.day_change
        before = sum(each.value or 0 for each in counted) - (change or 0)
        return change / before * 100 if change is not None and before > 0 else None


class Account(Positions):
    name: str


class Portfolio(Positions):
    """Its own positions are one for each ticker, over all accounts."""

    currency: str = DOLLAR
    accounts: tuple[Account, ...] = ()
    rates: tuple[Rate, ...] = ()
    """Those that were used."""

    def position(self, ticker: str) -> Position:
        """An empty one if the ticker is not held."""
        held = (each for each in self.positions if each.ticker == ticker)
        return next(held, None) or Position(ticker=ticker)

    def rate_of(self, currency: str | None) -> float | None:
        if currency in (None, self.currency):
            return 1
        return next((each.rate for each in self.rates if each.currency == currency), None)

    def with_positions(self, changed: Iterable[Position]) -> "Portfolio":
        """A supposed portfolio, which has no accounts."""
        positions = {each.ticker: each for each in (*self.positions, *changed)}
        return Portfolio(
            positions=tuple(positions.values()), currency=self.currency, rates=self.rates
        )


def load_portfolio(connection: Connection, now: datetime, also: Iterable[str] = ()) -> Portfolio:
    """From what is stored. Each ticker in `also` gets a position with a price, held or not."""
    holdings = stored.holdings(connection)
    unheld = set(also) - {each.ticker for each in holdings}
    holdings += [Holding(account="", ticker=ticker) for ticker in sorted(unheld)]
    prices = latest_prices(connection, _quoted(holdings), now)
    local = [_at_its_price(each, prices.get(each.ticker)) for each in holdings]
    currency = stored.chosen_currency(connection) or _largest_currency(local)
    foreign = sorted(_currencies(connection, holdings, prices) - {currency})
    rates = tuple(filter(None, (latest_rate(connection, each, currency, now) for each in foreign)))
    empty = Portfolio(positions=(), currency=currency, rates=rates)
    valued = [
        (each.account, _converted(position, each, prices.get(each.ticker), empty, now))
        for each, position in zip(holdings, local, strict=True)
    ]
    accounts = tuple(
        Account(name=name, positions=_largest_first(position for _, position in members))
        for name, members in groupby(valued, key=lambda pair: pair[0])
        if name
    )
    by_ticker: defaultdict[str, list[Position]] = defaultdict(list)
    for _, position in valued:
        by_ticker[position.ticker].append(position)
    positions = _largest_first(map(_summed, by_ticker.values()))
    return Portfolio(positions=positions, currency=currency, accounts=accounts, rates=rates)


def symbols_to_quote(connection: Connection, now: datetime) -> list[str]:
    """What must be quoted to value the portfolio: its tickers, and the rates between them."""
    pairs = [rate_symbols(currency) for currency in currencies_to_quote(connection, now)]
    known = quotes.latest(connection, [symbol for pair in pairs for symbol in pair])
    rates = (next((symbol for symbol in pair if symbol in known), pair[0]) for pair in pairs)
    return [*_quoted(stored.holdings(connection)), *rates]


def currencies_to_quote(connection: Connection, now: datetime) -> list[str]:
    holdings, chosen = stored.holdings(connection), stored.chosen_currency(connection)
    prices = latest_prices(connection, _quoted(holdings), now)
    used = _currencies(connection, holdings, prices) | set(filter(None, [chosen]))
    return sorted(used - {DOLLAR}) if len(used) > 1 else []


def _quoted(holdings: Iterable[Holding]) -> list[str]:
    """Not an index or a future, whose point has no known value."""
    tickers = {each.ticker for each in holdings} - {CASH}
    return sorted(t for t in tickers if listing_of(t).asset in (Asset.STOCK, Asset.COIN))


def _currencies(
    connection: Connection, holdings: Iterable[Holding], prices: Mapping[str, Price]
) -> set[str]:
    """Those of the holdings, their prices and the savings goals."""
    named = [h.currency if h.amount else quoted_currency(h.ticker, h.currency) for h in holdings]
    named += (view.currency for view in views.every(connection))
    own = {in_whole_units(1, currency)[1] for currency in named if currency}
    return own | {price.currency for price in prices.values()}


def _at_its_price(holding: Holding, market: Price | None) -> Position:
    if holding.amount and not (holding.shares and (market or holding.price)):
        return Position(
            ticker=holding.ticker,
            shares=holding.shares,
            currency=holding.currency,
            local_value=holding.amount,
        )
    own = in_whole_units(holding.price or 0, quoted_currency(holding.ticker, holding.currency))
    price, currency = (market.value, market.currency) if market else own
    return Position(
        ticker=holding.ticker,
        shares=holding.shares,
        price=price or None,
        currency=currency,
        local_value=price * (holding.shares or 0) if price else None,
        priced_at=market.at if market else None,
    )


def _largest_currency(positions: Iterable[Position]) -> str:
    sizes: defaultdict[str, float] = defaultdict(float)
    for each in positions:
        if each.currency and each.local_value:
            sizes[each.currency] += roughly_in_dollars(abs(each.local_value), each.currency) or 0
    return max(sorted(sizes), key=sizes.__getitem__, default=DOLLAR)


def _converted(
    position: Position, holding: Holding, market: Price | None, rates: Portfolio, now: datetime
) -> Position:
    def converted(amount: float | None, currency: str | None) -> float | None:
        rate = rates.rate_of(currency)
        return None if amount is None or rate is None else amount * rate

    change = None
    if holding.shares and market and market.previous_close and now - market.at < LAST_TRADING_DAY:
        change = holding.shares * (market.value - market.previous_close)
    _, paid_in = in_whole_units(1, quoted_currency(holding.ticker, holding.currency))
    sums = {
        "value": converted(position.local_value, position.currency),
        "cost": converted(holding.cost, paid_in),
        "day_change": converted(change, position.currency),
    }
    return position.model_copy(update=sums)


def _summed(parts: Sequence[Position]) -> Position:
    """One ticker over its accounts. Its value is that of the parts that have one."""

    def total(field: str) -> float | None:
        amounts = [getattr(each, field) for each in parts]
        return None if None in amounts else sum(amounts)

    sums = {field: total(field) for field in ("local_value", "value", "cost", "day_change")}
    sums["shares"] = round(sum(each.shares or 0 for each in parts), 8) or None
    if len({each.currency for each in parts}) > 1:
        sums["local_value"] = None
    known = [each.value for each in parts if each.value is not None]
    if 0 < len(known) < len(parts):  # no one price or cost then goes with the value
        partial = {"value": sum(known), "price": None, "cost": None, "is_partial": True}
        return parts[0].model_copy(update=sums | partial)
    return parts[0].model_copy(update=sums)


def _largest_first(positions: Iterable[Position]) -> tuple[Position, ...]:
    return tuple(sorted(positions, key=lambda each: (-(each.value or 0), each.ticker)))
