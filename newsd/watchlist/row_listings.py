"""Which listing a row means. TSCO is Tractor Supply in New York and Tesco in London."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from newsd.core.errors import InputError
from newsd.core.text import shorten
from newsd.market.listings import listing_of, market_suffix
from newsd.text.lexicon import word_set
from newsd.text.normalize import normalize
from newsd.watchlist.companies import known_companies, known_company
from newsd.watchlist.exchanges import MAINLAND, SUFFIX_OF_COUNTRY
from newsd.watchlist.export_rows import ExportRow, Sheet
from newsd.watchlist.local_names import local_names
from newsd.watchlist.symbols import listed_symbol, normalise_share, on_market

# These name a country only in a file that ends other symbols so. Else BAC.PL is a preferred
# share, and Yahoo means Berlin, Athens and Stuttgart.
_COUNTRIES_OR_NOT = word_set("PL PT BE AT SG")
_ENDS_IN_COUNTRY = re.compile(r"(?i).+\.(US|UK|FR|NL|ES|IT|CH|SE|DK|NO|FI|CZ|IE)")
# Shares from other countries trade in the US as receipts, which have a US ISIN.
_LIST_DIRECTLY_IN_US = word_set("IE IL NL CH CA SG")
_FUND = re.compile(r"(?i)\b(ucits|et[fcp]|acc|dist|ishares|vanguard|spdr|xtrackers|amundi)\b")
_PREFERRED = re.compile(r"(?i)\b(pfd|pref\w*|dep\w* sh\w*)\b")
_FOREIGN_COMPANY = re.compile(r"(?i) (plc|ag|kgaa|se|s\.?a|n\.?v|s\.?p\.?a|asa|ab|oyj)\b")
_CURRENCY_NAMES = {"GBX": "GBP", "CNH": "CNY", "RMB": "CNY", "ZAC": "ZAR", "ILA": "ILS"}


class Listings:
    """Reads each row's market from its own columns, and from the habits of the whole file."""

    def __init__(self, sheet: Sheet) -> None:
        self._home, self._exchange = sheet.home_market, sheet.exchange
        self._ends_in_countries = any(_ENDS_IN_COUNTRY.fullmatch(row.symbol) for row in sheet.rows)
        self._has_foreign = any(map(_known_listing, sheet.rows))
        self._is_listings_currency = _whose_currency(sheet.rows)

    def ticker_of(self, row: ExportRow) -> str:
        """Raises InputError if it is no ticker, or if its market would be a guess."""
        # Saxo writes a class in lower case, as in VOLVb:xome.
        row = replace(row, symbol=re.sub(r"^([A-Z]{2,})([ab]):", r"\1-\2:", row.symbol))
        is_american = _is_plainly_american(row) and not _known_abroad(row.symbol.upper())
        has_sign = row.exchange or row.isin or _currency(row) or is_american
        return _with_class(self._listed(row if has_sign else replace(row, exchange=self._exchange)))

    def _listed(self, row: ExportRow) -> str:
        code = row.symbol.upper()
        if ticker := self._in_country(row):
            return ticker
        is_number = re.fullmatch(r"\d{1,6}|\d{3}[A-Z]", code)
        is_bare = is_number or _is_bare(code)
        if row.exchange and (is_bare or re.fullmatch(r"[A-Z]+(-[A-Z]+)+", code)):
            ticker = listed_symbol(code, row.exchange)
        if is_bare and not ticker:
            ticker = self._numbered(row) if is_number else self._lettered(row)
        return ticker or normalise_share(row.symbol)

    def _in_country(self, row: ExportRow) -> str | None:
        code, _, ending = row.symbol.upper().rpartition(".")
        if not code or ending not in _COUNTRIES_OR_NOT:
            return None
        is_preferred = known_company(code) or _PREFERRED.search(row.name) or _currency(row) == "USD"
        is_country = self._ends_in_countries or _country(row) == ending
        if is_country or (ending[0] == "P" and not is_preferred and _country(row) != "US"):
            return on_market(code, SUFFIX_OF_COUNTRY[ending])
        return None

    def _numbered(self, row: ExportRow) -> str | None:
        """No US ticker is a number, so any sign of a market will do."""
        code = row.symbol.upper()
        if named := [ticker for ticker in _known_abroad(code) if _is_named(ticker, row.name)]:
            return named[0]
        markets = _markets_of(_currency(row)) or [SUFFIX_OF_COUNTRY.get(_country(row), "")]
        if self._home == MAINLAND and re.fullmatch(r"0\d{4}", code):
            return on_market(code, ".HK")
        suffix = (markets[0] if len(markets) == 1 else "") or self._home
        return on_market(code, suffix) if suffix else None

    def _lettered(self, row: ExportRow) -> str | None:
        """None stands for the US."""
        code, country, currency = row.symbol.upper(), _country(row), _currency(row)
        markets = _markets_of(currency)
        is_sure = bool(markets and row.listing_currency) or row.currency in ("GBX", "GBp")
        if re.fullmatch(r"\w\w\.", code) and currency in ("", "GBP"):
            return on_market(code, ".L")  # only London pads a short code with a dot
        if currency == "USD" or country == "US":
            if _is_european_fund(row) or (is_sure and not known_company(code)):
                raise _unclear(row)
            return None
        if is_sure and len(markets) == 1:
            return on_market(code, markets[0])
        return _known_listing(row) or self._unknown_listing(row, is_sure=is_sure)

    def _unknown_listing(self, row: ExportRow, *, is_sure: bool) -> str | None:
        code, country, markets = row.symbol.upper(), _country(row), _markets_of(_currency(row))
        home = None if _is_european_fund(row) else SUFFIX_OF_COUNTRY.get(country)
        is_listings = is_sure or self._is_listings_currency
        if home and country not in _LIST_DIRECTLY_IN_US and (home in markets or not is_sure):
            return on_market(code, home)
        is_american = _is_named(code, row.name)
        is_another = bool(row.name and known_company(code)) and not is_american
        if home and (is_another or (home in markets and is_listings)):
            return on_market(code, home)
        is_also_abroad = is_listings and len(markets) == 1
        if not is_sure and (_is_plainly_american(row) or (is_american and not is_also_abroad)):
            return None
        is_foreign = self._has_foreign or _FOREIGN_COMPANY.search(row.name)
        if is_another and is_foreign and not (row.isin or _currency(row)):
            raise _unclear(row)
        if not home and (not markets or (is_listings is False and not is_another)):
            return None
        if len(markets) == 1 and (is_listings or (is_another and is_listings is None)):
            return on_market(code, markets[0])
        raise _unclear(row)


def _with_class(ticker: str) -> str:
    """BRKB is BRK.B and NOVOB.CO is NOVO-B.CO, if the table has only the one with a class."""
    suffix = market_suffix(ticker)
    code = ticker.removesuffix(suffix)
    parted = on_market(f"{code[:-1]}.{code[-1]}", suffix) if len(code) > 3 else None
    return parted if parted and known_company(parted) and not known_company(ticker) else ticker


def _known_listing(row: ExportRow) -> str | None:
    """The table's foreign listing with this code, if more fits it than fits the US one."""
    code, home = row.symbol.upper(), SUFFIX_OF_COUNTRY.get(_country(row))
    for ticker in _known_abroad(code):
        is_named = _is_named(ticker, row.name)
        in_currency = listing_of(ticker).currency == _currency(row) and (is_named or not row.name)
        if is_named + (in_currency or market_suffix(ticker) == home) > _is_named(code, row.name):
            return ticker
    return None


def _is_plainly_american(row: ExportRow) -> bool:
    """Markets share many short codes, but seldom a long one."""
    code = row.symbol.upper()
    is_long = len(code) > 3 and _is_bare(code) and known_company(code)
    return bool(is_long) and (not row.name or _is_named(code, row.name))


def _is_european_fund(row: ExportRow) -> bool:
    """Such a fund trades on several markets, in several currencies."""
    return _country(row) in ("IE", "LU") and bool(_FUND.search(row.name))


def _whose_currency(rows: Sequence[ExportRow]) -> bool | None:
    """True if a plain "Currency" is each listing's, False if the account's, None if unclear."""
    currencies = set(filter(None, (_currency(row) for row in rows if row.symbol)))
    if len(currencies) != 1:
        return bool(currencies) or None
    verdict = None
    for row in rows:
        code = row.symbol.upper()
        if _known_listing(row):
            verdict = verdict if known_company(code) and not row.name else True
        elif (
            _country(row) == "US"
            or _is_plainly_american(row)
            or (_is_bare(code) and _is_named(code, row.name))
        ):
            return False
    return verdict


def _unclear(row: ExportRow) -> InputError:
    signs = " and ".join(shorten(s, 30) for s in (row.exchange, row.isin, _currency(row)) if s)
    signs = signs or shorten(row.name, 30)
    return InputError(
        f"{signs} may mean a listing outside the US; "
        "write its market in the symbol, as in VOD.L, AIR.PA or NVDA.US"
    )


def _is_bare(code: str) -> bool:
    """Whether the symbol names no market. It may have a class, as VOLV B and BT.A do."""
    return bool(
        re.fullmatch(r"(?!(SH|SZ|HK)\d{4})\d?[A-Z][A-Z0-9&]{0,9}(\.|[-./ ]([A-E]|UN))?", code)
    )


def _country(row: ExportRow) -> str:
    return row.isin[:2].upper() if re.fullmatch(r"[A-Za-z]{2}\w{9}\d", row.isin) else ""


def _currency(row: ExportRow) -> str:
    currency = (row.listing_currency or row.currency).upper()
    return _CURRENCY_NAMES.get(currency, currency)


@lru_cache(maxsize=64)
def _markets_of(currency: str) -> list[str]:
    """The main market of each country that uses it, outside the US."""
    if currency == "CNY":
        return [MAINLAND]
    markets = set(SUFFIX_OF_COUNTRY.values()) - {"", MAINLAND}
    return sorted(suffix for suffix in markets if listing_of(f"X{suffix}").currency == currency)


def _known_abroad(code: str) -> list[str]:
    listed = (on_market(code, suffix) for suffix in _markets_with_code().get(code.lstrip("0"), ()))
    return [ticker for ticker in listed if ticker]


@cache
def _markets_with_code() -> dict[str, list[str]]:
    markets: dict[str, list[str]] = {}
    for ticker in known_companies():
        if suffix := market_suffix(ticker):
            markets.setdefault(ticker.removesuffix(suffix).lstrip("0"), []).append(suffix)
    return markets


def _is_named(ticker: str, name: str) -> bool:
    """Whether a broker's name for it has the first word of a name that the table knows."""
    company = known_company(ticker)
    if not company or not name:
        return False
    text = normalize(name[:100]).casefold()
    for known in (*company.names, *local_names(ticker).names):
        first, *rest = re.findall(r"\w+", normalize(known).casefold().removeprefix("the ")) or [
            known
        ]
        # A longer name's first word must lead: Anglo American is not American Airlines.
        before = r"^\W*(the )?" if rest else "(?<![a-z])"
        if re.search(rf"{before}{re.escape(first)}(?![a-z])", text):
            return True
        if "".join([first, *rest]) in re.sub(r"\W", "", text) and len(known) > 4:
            return True  # Exxon Mobil and ExxonMobil
    return False
