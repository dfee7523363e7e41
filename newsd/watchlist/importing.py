"""Holdings from a file that a broker, a spreadsheet or a person wrote."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from newsd.core.errors import InputError
from newsd.core.files import MEGABYTE, decode_text
from newsd.core.quote import IN_HUNDREDTHS
from newsd.core.text import shorten
from newsd.market.listings import listing_of, quoted_currency
from newsd.store import portfolio
from newsd.watchlist.companies import known_companies, known_company
from newsd.watchlist.export_rows import ExportRow, Sheet, read_sheet
from newsd.watchlist.legal_names import display_name
from newsd.watchlist.movements import Movement
from newsd.watchlist.names import table_index
from newsd.watchlist.row_assets import coins_in, why_no_share
from newsd.watchlist.row_listings import Listings
from newsd.watchlist.share_counts import Count, Event, count_shares, events_of
from newsd.watchlist.symbols import is_placeholder

MAX_FILE_BYTES = 2 * MEGABYTE

_MOST_HEADINGS = 60
_TRADES = (Movement.BOUGHT, Movement.SOLD)
_CURRENCY_MARK = re.compile(r"\b[A-Za-z]{3}\b|[A-Z]{0,2}\$|[€£¥]")
_CURRENCY_SIGNS = {"€": "EUR", "£": "GBP", "¥": None}
_DOLLARS = ("CAD", "AUD", "NZD", "HKD", "SGD", "TWD")


@dataclass(frozen=True)
class Holding:
    ticker: str
    name: str | None
    shares: float | None

    @property
    def readable_name(self) -> str | None:
        """A name fit to show, or None if the built-in table has a better one than the broker's."""
        return display_name(self.name) if self.name and not known_company(self.ticker) else None


@dataclass(frozen=True)
class Skipped:
    text: str
    reason: str


@dataclass(frozen=True)
class Imported:
    holdings: list[Holding]
    skipped: list[Skipped]
    positions: list[portfolio.Holding]
    """The holdings by account, whose name is empty if the file gives none."""
    accounts: list[str]
    """Those of which the file is the whole content."""
    layout: str
    """Its headings, by which one broker's exports are told from another's. Empty in a list."""
    is_whole: bool
    """It is an export of positions, so what it leaves out is no longer held."""
    sold: list[str]


def read_watchlist_file(data: bytes, account: str | None = None) -> Imported:
    """The shares and funds in a file, each once and in order, and what was left out.

    `account` takes the place of any that the file names.
    """
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB")
    sheet = read_sheet(decode_text(data))
    sheet = replace(sheet, rows=_in_accounts(sheet, account))
    has_quantities = any(row.quantity for row in sheet.rows)
    events = events_of(sheet)
    is_signed = any(re.match(r"[-−(]", row.quantity) for row in sheet.rows)
    by_ticker, skipped = _by_ticker(events, sheet, has_quantities)
    holdings, positions, sold = [], [], []
    for ticker, its_events in by_ticker.items():
        held, doubts = _positions(ticker, its_events, sheet, is_signed)
        skipped += [Skipped(f"the shares of {ticker}", doubt) for doubt in doubts]
        if not held:
            skipped.append(Skipped(ticker, "it was sold"))
            sold.append(ticker)
            continue
        counts = [each.shares or 0 for each in held]
        if any(counts) and not all(counts) and not doubts:
            skipped.append(Skipped(f"some shares of {ticker}", "one account gives no quantity"))
        shares = round(sum(counts), 8) if all(counts) else None
        holdings.append(Holding(ticker, _name_in(its_events), shares or None))
        positions += held
    if not holdings:
        example = f" (skipped {skipped[0].text!r}: {skipped[0].reason})" if skipped else ""
        raise InputError(f"no tickers were found in the file{example}")
    named = (row.account for row in sheet.rows if row.symbol)
    accounts = list(dict.fromkeys(filter(None, named))) if has_quantities or account else []
    layout = " ".join(sorted(sheet.headings)[:_MOST_HEADINGS])
    is_whole = not sheet.is_bare and all(event.movement is Movement.HELD for event in events)
    skipped = list(dict.fromkeys(skipped))
    return Imported(holdings, skipped, positions, accounts, layout, is_whole, sold)


def _in_accounts(sheet: Sheet, given: str | None) -> list[ExportRow]:
    """Each row with its account's name, in one spelling.

    The name takes the end of the number, as two brokers may both call an account "Individual".
    """
    spellings: dict[str, str] = {}
    rows = []
    for row in sheet.rows:
        number = f"...{row.account_number[-4:]}" if row.account_number else ""
        name = given or f"{shorten(row.account, 60)} {number}".strip() or sheet.account
        rows.append(replace(row, account=spellings.setdefault(name.casefold(), name)))
    return rows


def _by_ticker(
    events: list[Event], sheet: Sheet, has_quantities: bool
) -> tuple[dict[str, list[Event]], list[Skipped]]:
    listings, coins = Listings(sheet), coins_in(sheet.rows)
    # A dividend or a split names no venue, so it takes the market of the security's trades.
    trades = {(e.row.symbol, e.row.isin): e.row for e in events if e.movement in _TRADES}
    by_ticker: defaultdict[str, list[Event]] = defaultdict(list)
    skipped = []
    for event in events:
        row = event.row
        if not row.symbol:
            if row.name:
                skipped.append(Skipped(shorten(row.name, 60), "it has no symbol"))
            continue
        if event.movement not in (Movement.HELD, *_TRADES):
            row = trades.get((row.symbol, row.isin), row)
        try:
            if reason := why_no_share(event, coins, has_quantities=has_quantities):
                raise InputError(reason)
            if ticker := ticker_for_name(row.symbol):
                raise InputError(f"it is a company's name; its ticker is {ticker}")
            by_ticker[listings.ticker_of(row)].append(event)
        except InputError as error:
            reason = re.sub(r"^.* is not a ticker[^:]*: ", "", str(error))
            label = row.name if is_placeholder(row.symbol) and row.name else row.symbol
            skipped.append(Skipped(shorten(label, 60), reason))
    return by_ticker, skipped


def _positions(
    ticker: str, events: list[Event], sheet: Sheet, is_signed: bool
) -> tuple[list[portfolio.Holding], list[str]]:
    """One for each account that has not sold it all, and why any count is missing."""
    by_account: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_account[event.row.account].append(event)
    positions, doubts = [], []
    for name, its_events in by_account.items():
        try:
            count = count_shares(its_events, sheet.headings, is_signed=is_signed)
        except InputError as error:
            count = Count(None)
            doubts.append(str(error))
        if count.shares != 0:
            held = portfolio.Holding(account=name, ticker=ticker, shares=count.shares)
            positions.append(_with_prices(held, count, sheet))
    return positions, doubts


def _with_prices(held: portfolio.Holding, count: Count, sheet: Sheet) -> portfolio.Holding:
    """Add the file's latest price, and the shares' cost at the average of all that were bought."""
    bought = [event for event, _ in count.lots]
    currencies = {_currency_of(event.row, held.ticker) for event in bought}
    if not held.shares or len(currencies) != 1:
        return held
    currency = currencies.pop()

    def number(text: str) -> float:
        return abs(sheet.number(_CURRENCY_MARK.sub("", text)) or 0)

    def cost_of(event: Event) -> float:
        row = event.row
        each = number(row.unit_cost or (row.price if event.movement is Movement.BOUGHT else ""))
        in_hundredths = quoted_currency(held.ticker, currency) in IN_HUNDREDTHS
        return number(row.cost) or each * abs(event.quantity or 0) / (100 if in_hundredths else 1)

    costs, size = list(map(cost_of, bought)), sum(size for _, size in count.lots)
    prices = (number(e.row.price) for e in bought if e.row.unit_cost or e.movement is Movement.HELD)
    cost = round(sum(costs) / size * held.shares, 8) if all(costs) and size else None
    price = next(filter(None, prices), None)
    return held.model_copy(update={"price": price, "cost": cost, "currency": currency})


def _currency_of(row: ExportRow, ticker: str) -> str | None:
    """From its column, or a mark beside a price. None stands for the listing's own."""
    sums = (cell for cell in (row.price, row.unit_cost, row.cost) if re.search(r"\d", cell))
    marked = _CURRENCY_MARK.search(" ".join((row.listing_currency or row.currency, *sums)))
    mark = marked[0] if marked else ""
    if mark.endswith("$"):
        listed_in = listing_of(ticker).currency
        return listed_in if listed_in in _DOLLARS and mark != "US$" else "USD"
    return mark if mark in IN_HUNDREDTHS else _CURRENCY_SIGNS.get(mark, mark.upper() or None)


def ticker_for_name(text: str) -> str | None:
    """The ticker of a company typed by name. "Tesla" would otherwise pass for a ticker."""
    name = table_index().get(text)
    could_be_ticker = known_company(text.upper()) or (text.isupper() and len(text) <= 4)
    if not name or could_be_ticker or "." in text:
        return None
    return next((c.ticker for c in known_companies().values() if c.name == name.owner), None)


def _name_in(events: list[Event]) -> str | None:
    """The company's name in a row. A dividend's row has none, as it describes the dividend."""
    rows = (event.row for event in events if event.movement in (Movement.HELD, *_TRADES))
    return next((shorten(row.name, 100) for row in rows if row.name), None)
