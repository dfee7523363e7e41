"""Whether a Form 4's count times its price is a sum of dollars.

The form has one box for each and no unit for either. Filers put the unit in a footnote, or put a
total or a principal where the price belongs.
"""

import re
from dataclasses import dataclass

_DEBT = re.compile(
    r"\b(?:notes?|debentures?|bonds?|loans?|promissory|principal|certificates?|due 2\d{3})\b", re.I
)
_SHARES = re.compile(r"(?:(?:class|series) \S+ )?(?:common|ordinary|warrants?)\b", re.I)
_RECEIPT = (
    r"(?:(?:american |global )?deposit[ao]ry|(?-i:[AG]D[SR]s?|CDIs?|CPOs?)\b"
    r"|A\.D\.[SR]\b|per ad[sr]\b)"
)
_RECEIPTS = re.compile(rf"\b{_RECEIPT}", re.I)
_IN_UNDERLYING_SHARES = re.compile(
    r"\b(?:per|price (?:of|for) (?:each|one|an?)|(?:number|amount|terms) of|(?:reported|stated) in)"
    r" (?:the )?(?:underlying |class \w )*(?:ordinary|common)\b",
    re.I,
)
_OTHER_CURRENCY = re.compile(
    r"[€£¥₪₹₩]|\b(?:C|CA|CDN|Cdn|A|AU|HK|NT|NZ|R|S|MX)\$|\bPs\.|\bRs\b"
    r"|\b(?:EUR|GB[PXp]|JPY|CAD|CDN|AUD|NZD|HKD|TWD|SGD|CHF|SEK|NOK|DKK|ILS|NIS|CNY|RMB|INR|KRW|BRL"
    r"|MXN|ZAR|ARS|CLP|COP|PLN)(?![A-Za-z])"
    r"|(?i:\b(?:euros?|pence|sterling|pounds?|yen|yuan|renminbi|shekels?|agorot|francs?|kron[aeo]r?"
    r"|rupees?|reais|brazilian real|pesos?|rand|korean won|(?:local|foreign) currency"
    r"|(?:canadian|australian|hong kong|taiwan|singapore|zealand) dollars?)\b)"
)
_US_DOLLARS = r"(?:U\.?S\.? ?(?:dollars?|\$)|USD|United States dollars?)"
_CONVERTED = re.compile(rf"\b(?:converted|translated)\b.{{0,80}}?\b(?:in)?to {_US_DOLLARS}", re.I)
_NOT_CONVERTED = re.compile(r"\bnot (?:been )?(?:converted|translated)", re.I)
_PER_LOT = re.compile(
    r"\bper \$?\d|\b(?:percent(?:age)?|%) of (?:the )?(?:par|principal|face)", re.I
)
_A_TOTAL = re.compile(
    r"\b(?:aggregate|total) (?:\w+ )?(?:price|consideration|amount paid|proceeds|value|cost)", re.I
)
_DOLLARS = re.compile(r"\$ ?(\d[\d,]{0,20}(?:\.\d{1,8})?)( million)?")
_PRICE_RANGE = re.compile(r"\brang(?:ing|ed?)\b", re.I)

# Hardly a share costs more, and those that do are traded a few at a time.
_DEAR_USD, _DEAR_USD_FOR_EACH_SHARE = 10_000, 1_000
_LARGEST_TRADE_USD = 50e9


@dataclass(frozen=True)
class PricedRow:
    security: str
    count: float
    price: float
    notes: str
    """The footnotes that bear on this row's security, count or price."""
    form_names_receipts: bool
    """In any footnote, as what a depositary share stands for is often said only once."""


def names_receipts(text: str) -> bool:
    return bool(_RECEIPTS.search(text))


def is_debt(security: str) -> bool:
    """Whether the count is likely a principal. "Common stock (from notes)" is no debt."""
    return bool(_DEBT.search(security)) and not _SHARES.match(security)


def doubt_about(row: PricedRow) -> str | None:
    """Why the price may not be dollars for each thing counted. None if nothing suggests it."""
    if is_debt(row.security):
        return "the figures of a debt may be its principal"
    if _mixes_receipts_and_shares(row):
        return "the count and the price may not both be for depositary shares"
    is_converted = _CONVERTED.search(row.notes) and not _NOT_CONVERTED.search(row.notes)
    if _OTHER_CURRENCY.search(row.notes) and not is_converted:
        return "the price may not be in US dollars"
    if _PER_LOT.search(row.notes) or _is_out_of_scale(row) or _contradicts_its_notes(row):
        return "the price may not be for one share"
    return None


def _mixes_receipts_and_shares(row: PricedRow) -> bool:
    if _RECEIPTS.match(row.security):
        return bool(_IN_UNDERLYING_SHARES.search(row.notes))
    return row.form_names_receipts or names_receipts(row.security)


def _is_out_of_scale(row: PricedRow) -> bool:
    is_likely_a_total = _DEAR_USD < row.price < row.count * _DEAR_USD_FOR_EACH_SHARE
    is_share = not row.security or _SHARES.match(row.security)
    is_given_twice = row.count == row.price > _DEAR_USD_FOR_EACH_SHARE and not is_share
    return is_likely_a_total or is_given_twice or row.count * row.price > _LARGEST_TRADE_USD


def _contradicts_its_notes(row: PricedRow) -> bool:
    """A footnote speaks of a total or a range of prices, and its figures do not bear this out."""
    quoted = [
        float(digits.replace(",", "")) * (1e6 if million else 1)
        for digits, million in _DOLLARS.findall(row.notes)
    ]
    if _A_TOTAL.search(row.notes):
        return not any(0.9 * each <= row.count * row.price <= 1.1 * each for each in quoted)
    is_range = bool(quoted and _PRICE_RANGE.search(row.notes))
    return is_range and not min(quoted) / 2 <= row.price <= max(quoted) * 2
