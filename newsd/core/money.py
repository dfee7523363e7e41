"""Prices, costs and sums as text."""

import math

_SIGNIFICANT_DIGITS = 4


def format_amount(amount: float) -> str:
    """To the cent, or below 1 to four significant digits, so that only zero reads as zero."""
    if not 0 < abs(amount) < 1:
        return f"{amount or 0:,.2f}"
    places = _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(amount)))
    whole, _, fraction = f"{amount:.{places}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def format_money(amount: float, currency: str | None = "USD", *, zero_cents: bool = True) -> str:
    """Such as "-$1,200.50" or "0.0042 EUR". Without `zero_cents`, "$5.00" is "$5"."""
    sign, digits = "-" * (amount < 0), format_amount(abs(amount))
    digits = digits if zero_cents else digits.removesuffix(".00")
    return f"{sign}${digits}" if currency == "USD" else f"{sign}{digits} {currency or ''}".strip()
