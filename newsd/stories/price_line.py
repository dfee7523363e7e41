"""The line on an alert that gives a ticker's move, and what it means for the user's holding."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from newsd.core.money import format_amount
from newsd.core.quote import FRESH_FOR, IN_HUNDREDTHS, SHOWN_FOR, Quote
from newsd.market.listings import Asset, listing_of
from newsd.stories.figure_wording import in_currency
from newsd.text.phrase import Phrase
from newsd.watchlist.assets import shown_as

_MOVE = Phrase("{ticker} {pct} {when} at {price}", "{ticker} {when} {pct}，报 {price}")
_DATED_MOVE = Phrase(
    "{ticker} {pct} at {price}, as of {when}", "{ticker} {pct}，报 {price}（截至 {when}）"
)
_TODAY = Phrase("today", "今日")
_BEFORE_HOURS, _AFTER_HOURS = Phrase("pre-market", "盘前"), Phrase("after hours", "盘后")
_SHARES = Phrase("your {count} shares", "你的 {count} 股")
_ONE_SHARE = Phrase("your 1 share", _SHARES.zh)
_COINS = Phrase("your {count} {coin}", "你的 {count} {coin}")
_CHANGED = Phrase("{holding} {change}", "{holding} {change}")
_TOTAL = Phrase("These {count} holdings in all: {change}", "这 {count} 项持仓合计 {change}")
_BESIDE = Phrase("{first} · {second}", "{first} · {second}")


class Position(NamedTuple):
    quote: Quote
    shares: float | None = None

    @property
    def currency(self) -> str:
        """Of `value_change`: pounds, where the price is in pence."""
        quoted_in = self.quote.currency or listing_of(self.quote.ticker).currency
        return IN_HUNDREDTHS.get(quoted_in, quoted_in)

    @property
    def value_change(self) -> float | None:
        """None for an index or a future, whose point has no known value, or with no currency."""
        quote = self.quote
        if not (self.shares and quote.currency):
            return None
        if listing_of(quote.ticker).asset not in (Asset.STOCK, Asset.COIN):
            return None
        return round(
            self.shares * quote.change / (100 if quote.currency in IN_HUNDREDTHS else 1), 2
        )


def worth_showing(positions: Iterable[Position], now: datetime) -> list[Position]:
    """Those with a recent price: holdings first, and then the largest moves."""
    recent = (each for each in positions if now - each.quote.traded_at <= SHOWN_FOR)
    return sorted(recent, key=lambda each: (not each.shares, -abs(each.quote.change_pct)))


def price_line(position: Position, now: datetime) -> Phrase:
    """Such as "QUILL -8.2% today at $41.10 · your 120 shares -$440"."""
    quote, holding = position.quote, holding_in_words(position)
    when: Phrase | str = session_in_words(quote)
    zone = listing_of(quote.ticker).zone
    traded_at = quote.traded_at.astimezone(zone)
    # An edit keeps its message's `now`, so "today" would be wrong for a later day's price.
    is_later_day = traded_at.date() > now.astimezone(zone).date()
    if is_dated := is_later_day or now - traded_at > FRESH_FOR:
        when = f"{traded_at:%a %H:%M %Z}" if is_later_day else f"{traded_at:%H:%M %Z}"
    pct = f"{quote.change_pct:+.1f}%" if round(quote.change_pct, 1) else "0.0%"
    price = price_in_words(quote.ticker, quote.price, quote.currency)
    form = _DATED_MOVE if is_dated else _MOVE
    move = form.filled(ticker=shown_as(quote.ticker), pct=pct, when=when, price=price)
    return _BESIDE.filled(first=move, second=holding) if holding else move


def session_in_words(quote: Quote) -> Phrase:
    outside = _AFTER_HOURS if quote.previous_close else _BEFORE_HOURS
    return outside if quote.extended else _TODAY


def total_in_words(positions: Iterable[Position]) -> Phrase:
    """The holdings' change in value, with a sum for each currency."""
    sums: defaultdict[str, float] = defaultdict(float)
    held = [each for each in positions if each.value_change]
    for each in held:
        sums[each.currency] += each.value_change or 0
    amounts = [_amount(change, currency) for currency, change in sums.items()]
    change = Phrase(*(", ".join(each[n] for each in amounts) for n in (0, 1)))
    return _TOTAL.filled(count=len(held), change=change)


def holding_in_words(position: Position) -> Phrase | None:
    if not (change := position.value_change):
        return None
    holding = size_in_words(position.quote.ticker, position.shares or 0)
    return _CHANGED.filled(holding=holding, change=_amount(change, position.currency))


def size_in_words(ticker: str, shares: float) -> Phrase:
    """Such as "your 120 shares", or "your 0.5 BTC"."""
    count = f"{shares:,.8f}".rstrip("0").rstrip(".")
    of_a_stock = _ONE_SHARE if count == "1" else _SHARES
    form = _COINS if listing_of(ticker).asset is Asset.COIN else of_a_stock
    return form.filled(count=count, coin=ticker.partition("-")[0])


def price_in_words(ticker: str, price: float, currency: str | None) -> Phrase:
    """As its market quotes it: an index in points, and a London share in pence."""
    asset = listing_of(ticker).asset
    digits = f"{price:,.4f}" if asset is Asset.CURRENCY and price >= 1 else format_amount(price)
    if asset in (Asset.INDEX, Asset.CURRENCY) or not currency:
        return Phrase(digits, digits)
    return in_currency(Phrase(digits, digits), currency)


def _amount(change: float, currency: str) -> Phrase:
    size = abs(change)
    digits = format_amount(round(size, 2) or size) if size < 10 else f"{size:,.0f}"
    return in_currency(Phrase(digits, digits), currency, "-" if change < 0 else "+")
