"""Sums, share counts and changes in words. Figures are rounded only here."""

from newsd.core.money import format_money
from newsd.market.listings import listing_of
from newsd.portfolio.imports import PositionChange
from newsd.portfolio.valuation import Portfolio, Position, Positions
from newsd.store.portfolio import Holding

_MOST_NAMED = 10


def money(amount: float, currency: str | None) -> str:
    """A sum, to the cent."""
    return format_money(round(amount, 2), currency, zero_cents=False)


def unit_price(amount: float, currency: str | None) -> str:
    return format_money(amount, currency, zero_cents=False)


def percent(share: float) -> str:
    return f"{share:.1f}".removesuffix(".0") + "%"


def count(shares: float) -> str:
    return f"{shares:,.8f}".rstrip("0").rstrip(".")


def change(amount: float, currency: str, pct: float | None = None) -> str:
    """Such as "+$1,200 (+2.4%)"."""
    signed = f"{'+' * (amount >= 0)}{money(amount, currency)}"
    return signed if pct is None else f"{signed} ({pct:+.1f}%)"


def total(held: Positions, currency: str) -> str:
    """The total, and what it lacks if it is partial."""
    if not held.is_partial:
        return money(held.total, currency)
    lacking = ", ".join(held.left_out[:_MOST_NAMED]) + ", …" * (len(held.left_out) > _MOST_NAMED)
    why = f"no price or exchange rate yet for {lacking}"
    if not held.values:
        return f"not known ({why})"
    counted = f"{len(held.positions) - len(held.left_out)} of {len(held.positions)} holdings"
    return f"{money(held.total, currency)} (partial: {counted}; {why})"


def value(held: Position, currency: str) -> str:
    """In its own currency, if there is no rate for that."""
    if held.value is not None:
        return money(held.value, currency)
    return money(held.local_value, held.currency) if held.local_value else ""


def priced(held: Position) -> str:
    if held.priced_at:
        return f"{held.priced_at.astimezone(listing_of(held.ticker).zone):%Y-%m-%d}"
    return "as given" if held.value or held.local_value else "no price"


def rates(portfolio: Portfolio) -> str:
    """Empty if nothing was converted."""
    used = (
        f"1 {each.currency} = {each.rate:.6g} {portfolio.currency} on {each.at:%Y-%m-%d}"
        for each in portfolio.rates
    )
    return f"Converted at {'; '.join(used)}." if portfolio.rates else ""


def size(holding: Holding) -> str:
    if not holding.shares:
        return money(holding.amount or 0, holding.currency)
    return f"{count(holding.shares)} share{'s' * (holding.shares != 1)}"


def resizing(change: PositionChange) -> str:
    """Such as "5 shares to 12 shares"."""
    sizes = list(dict.fromkeys(map(size, filter(None, (change.before, change.after)))))
    is_repriced = change.action == "changed" and len(sizes) == 1
    return " to ".join(sizes) + ", with a new price or cost" * is_repriced
