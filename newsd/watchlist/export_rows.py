"""The rows of a broker's export, a spreadsheet or a typed list, whatever the layout."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from newsd.core.errors import InputError
from newsd.core.text import one_line, shorten, without_code_fences
from newsd.market.listings import market_suffix
from newsd.text.lexicon import word_set
from newsd.text.normalize import has_chinese
from newsd.watchlist.companies import known_company
from newsd.watchlist.exchanges import MAINLAND, SUFFIX_OF_BLOOMBERG
from newsd.watchlist.symbols import is_placeholder, on_market
from newsd.watchlist.vocabulary import vocabulary

Cells = list[str]

MAX_LINES = 20_000
MAX_CELLS_PER_LINE = 10_000

_DELIMITERS = ",;\t|"
# Each field's headings, best first, as `_heading` leaves them.
_HEADINGS = {
    "symbol": "symbol|ticker|symbols|tickers|tickersymbol|symbolcusip|symbolticker"
    "|instrumentsymbol|tradingsymbol|localsymbol|yahoosymbol|yahooticker|bloombergticker"
    "|tickercode|symbolcode|symbolisin|tickerisin|tidm|ric|asxcode|securitycode|instrumentcode"
    "|sym|symbole|simbolo|símbolo|symbool|kürzel|tickersymbool|epic|stockcode|代码|代碼|股票代码"
    "|股票代碼|证券代码|證券代碼|代號|股票代號|證券代號|股份代號|銘柄コード|証券コード|コード"
    "|ティッカー|종목코드|티커|code|instrument|financialinstrument|stock|stocks",
    "name": "name|company|companyname|securityname|investmentname|stockname|instrumentname"
    "|securitydescription|description|security|title|instrument|stock|名称|名稱|股票名称|股票名稱"
    "|证券名称|證券名稱|股份名稱|銘柄名|銘柄名称|銘柄|종목명",
    "quantity": "filled|filledqty|quantity|qty|shares|noofshares|numberofshares|sharesheld"
    "|sharesowned|unitsheld|sharecount|units|position|openquantity|stück|anzahl|quantité|数量|數量|持有数量"
    "|持有數量|持仓数量|证券数量|股票余额|成交数量|持股|股数|股數|持有股數|庫存股數|成交股數|保有数量"
    "|保有株数|株数|보유수량|수량",
    "asset_class": "securitytype|assetcategory|assetclass|assettype|producttype|instrumenttype",
    "type": "type|typ",
    "side": "buysell|side|direction|买卖标志|方向|買賣別|売買区分|売買",
    "action": "action|transcode|transactiontype|activitytype|activity|transaction|tradetype|event"
    "|operation|transaktion|业务名称|操作|交易類別|取引|거래구분",
    "status": "status|orderstatus",
    "note": "comment|details|transactiondescription|notes|note",
    "ratio": "splitratio|ratio",
    "new_shares": "stocksplitrateofshareoutturnto",
    "old_shares": "stocksplitrateofshareoutturnfrom",
    "date": "tradedate|date|activitydate|transactiondate|rundate|timestamp|datetime|time|datum"
    "|成交日期|日期|約定日",
    "isin": "isin|instrumentisin|isincode|securityisin",
    "exchange": "listingexchange|exchange|exchangedescription|exchangename|exchangecode"
    "|stockexchange|mic|market|venue|tradingvenue|börse|börsenplatz|handelsplatz|市场|交易市场"
    "|市場|交易所|시장",
    "listing_currency": "instrumentcurrency|pricecurrency|tradingcurrency|securitycurrency"
    "|localcurrency|quotecurrency|listingcurrency",
    "currency": "currency|ccy|währung|devise|币种|幣別",
    "account": "accountname|account|konto|账户|帳戶",
    "account_number": "accountnumber|accountno|accountid|clientaccountid",
    "price": "currentprice|lastprice|closeprice|marketprice|markprice|shareprice|price|priceshare"
    "|pricepershare|kurs|cours|现价|最新价|現價",
    "unit_cost": "averagecostbasis|averagecost|avgcost|costpershare|costshare|costbasispershare"
    "|unitcost|costprice|averageprice|avgprice|purchaseprice|pricepaid|kaufkurs|成本价|成本價",
    "cost": "costbasistotal|costbasis|totalcost|bookcost|bookvalue",
}
_HEADINGS_OF = {field: headings.split("|") for field, headings in _HEADINGS.items()}
_SYMBOL_HEADINGS = frozenset(_HEADINGS_OF["symbol"])
_QUALIFIED_SYMBOL = re.compile(
    "(stock|share|equity|security|instrument|asset|product|company|fund|investment|holding)"
    "(ticker|symbol|tickersymbol)"
)
_DOUBTFUL_HEADINGS = word_set("sym epic ric instrument stock stocks code")
_OTHER_HEADINGS = word_set("date amount price value sector account isin note notes balance")
# Where a code that is only a number belongs, going by the language of its heading.
_HOME_MARKETS = {"代码": MAINLAND, "コード": ".T"}
# Headings that only one exchange's codes go by.
_EXCHANGES = {"epic": "LSE", "tidm": "LSE", "asxcode": "ASX"}
_COIN_HEADINGS = word_set("coin coinname token tokenname crypto cryptocurrency")
_NO_COIN = re.compile(r"(?i)n|no|non|none|nein|false|否|[0.,]*")
_CONTRACT_MARKERS = ("DES", "SYM")
_ACCOUNT_TITLE = re.compile(
    r"Positions for account (.{1,80}?) as of |Account Information,Data,Account,(\w{1,40})"
)
# XTB and Saxo give a trade's size only in words, as in OPEN BUY 2/5 @ 180.00.
_SIZE_IN_WORDS = re.compile(r"(?i)\b(?:buy|sell) -?(\d[\d.,]{0,20})(?:/[\d.]+)? @")
_NUMBER = re.compile(r"[-+(]?[$€£]?\d[\d.,'’ ]*[%)]?")


@dataclass(frozen=True)
class ExportRow:
    symbol: str
    name: str = ""
    quantity: str = ""
    asset_class: str = ""
    type: str = ""  # an asset class, a kind of account or a kind of trade, depending on the broker
    side: str = ""
    action: str = ""
    status: str = ""
    note: str = ""
    ratio: str = ""  # of a split, with the new shares first
    date: str = ""
    isin: str = ""
    exchange: str = ""
    listing_currency: str = ""
    currency: str = ""  # the listing's or the account's, depending on the broker
    account: str = ""
    account_number: str = ""
    price: str = ""
    unit_cost: str = ""
    cost: str = ""


@dataclass(frozen=True)
class Sheet:
    rows: list[ExportRow]
    decimal_mark: str | None  # None if nothing in the file shows what 1.200 means
    account: str = ""  # named above the table
    home_market: str = ""
    headings: frozenset[str] = frozenset()  # of its first table; a typed list has none

    @property
    def exchange(self) -> str:
        """The one that its headings imply, if any."""
        return next((name for code, name in _EXCHANGES.items() if code in self.headings), "")

    @property
    def is_bare(self) -> bool:
        """Whether it has no more than symbols, names and counts, as a list kept by hand does."""
        listed = (_HEADINGS_OF[field] for field in ("symbol", "name", "quantity"))
        return not self.headings.difference(*listed)

    def number(self, text: str) -> float | None:
        """None if it is no number, or could be read two ways."""
        digits = (
            re.sub(r"[ '’股株]", "", text).replace("−", "-").replace("(", "-").removesuffix(")")
        )
        if self.decimal_mark is None and re.search(r"[.,]", digits):
            return None
        if self.decimal_mark == ",":
            digits = digits.translate(str.maketrans(",.", ".,"))
        try:
            number = float(re.sub(r",(?=\d{3}\b)", "", digits))
        except ValueError:
            return None
        return number if math.isfinite(number) else None


def read_sheet(text: str) -> Sheet:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"the file has more than the limit of {MAX_LINES:,} lines")
    if any(sum(map(line.count, _DELIMITERS)) > MAX_CELLS_PER_LINE for line in text.split("\n")):
        raise InputError(f"a line has more than the limit of {MAX_CELLS_PER_LINE:,} cells")
    if re.match(r'\s*(<[!?a-zA-Z]|\{\s*"|\[\s*\{)', text):
        raise InputError("the file is HTML, XML or JSON; export it as CSV or list the tickers")
    text = re.sub(r'(?i)\A\s*"?sep=.*\n', "", unicodedata.normalize("NFKC", text))
    text = without_code_fences(text)
    grids = {mark: _split(text, mark) for mark in _DELIMITERS if mark in text or mark == ","}
    delimiter = max(
        grids, key=lambda mark: (_is_workstation(grids[mark]), _header_width(grids[mark]))
    )
    grid = grids[delimiter]
    if _is_workstation(grid):
        rows = list(_workstation_rows(grid))
    elif _header_width(grid):
        rows = _table_rows(grid)
    else:
        delimiter = next((mark for mark in "\t;|" if mark in text), ",")
        grid = _split(_without_comments(text), delimiter)
        rows = _headerless_rows([cells for cells in grid if not _is_label(cells)])
    header = next(filter(_columns, grid), [])
    headings = frozenset(filter(None, map(_heading, header)))
    decimal_mark = _decimal_mark(grid, delimiter)
    return Sheet(rows, decimal_mark, _account_above(grid), _home_market(header), headings)


def _home_market(header: Cells) -> str:
    heading = _heading(header[_columns(header)["symbol"]]) if header else ""
    return next((market for end, market in _HOME_MARKETS.items() if heading.endswith(end)), "")


def _account_above(grid: list[Cells]) -> str:
    """From Schwab's title, or the account information of an Interactive Brokers statement."""
    found = filter(None, (_ACCOUNT_TITLE.match(",".join(cells)) for cells in grid))
    names = {each[1] or each[2] for each in found}
    return names.pop() if len(names) == 1 else ""


def _split(text: str, delimiter: str) -> list[Cells]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [[_clean(cell) for cell in cells] for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be read: {error}") from None
    return [cells for cells in rows if any(cells)]


def _clean(cell: str) -> str:
    """The cell's value, less a guard for leading zeros (="0700", '0700) or a dash for a blank."""
    text = one_line(cell.strip().partition("\n")[0]).removeprefix('="').strip("\"'“”‘’ ")
    return text if text.strip("-–—:") else ""


def _heading(cell: str) -> str:
    text = cell[:80].lower().replace("currency (price", "price currency (")
    text = re.sub(r"\(.*\)|\[.*\]|[\W_]", "", text)
    return "instrumentsymbol" if _QUALIFIED_SYMBOL.fullmatch(text) else text


def _columns(cells: Cells) -> dict[str, int]:
    """Where each field is, if these cells are a header of several columns, one for symbols."""
    headings = [_heading(cell) for cell in cells]
    if _SYMBOL_HEADINGS.isdisjoint(headings) or any(map(_NUMBER.fullmatch, cells)):
        return {}
    columns: dict[str, int] = {}
    for field, names in _HEADINGS_OF.items():
        places = (headings.index(name) for name in names if name in headings)
        if found := [at for at in places if at not in columns.values()]:
            columns[field] = found[0]
    # SYM is also a ticker, and "Stock" also a value under "Type", so these need company.
    is_doubtful = headings[columns["symbol"]] in _DOUBTFUL_HEADINGS
    has_company = len(columns) > 1 or not _OTHER_HEADINGS.isdisjoint(headings)
    return columns if has_company or (not is_doubtful and sum(map(bool, cells)) > 1) else {}


def _header_width(grid: list[Cells]) -> int:
    return next((len(cells) for cells in grid if _columns(cells)), 0)


def _is_label(cells: Cells) -> bool:
    """Whether the row is a lone "Ticker" or "Stocks:" above a list."""
    text = "".join(cells)
    return _heading(text) in _SYMBOL_HEADINGS and text != "SYM"


def _table_rows(grid: list[Cells]) -> list[ExportRow]:
    if any(_role(cells) == "header" for cells in grid):
        grid = _open_positions(grid)
    tables: list[tuple[dict[str, int], list[ExportRow]]] = []
    for cells in grid:
        if columns := _columns(cells):
            coins = [at for at, cell in enumerate(cells) if _heading(cell) in _COIN_HEADINGS]
            tables.append((columns | ({"coin": coins[0]} if coins else {}), []))
        elif tables and (is_placeholder(cells[0]) or not cells[0].startswith("#")):
            columns, rows = tables[-1]
            rows.append(_row({field: "".join(cells[at : at + 1]) for field, at in columns.items()}))
    # Where holdings are followed by the trades that led to them, the trades add nothing.
    holdings = [row for at, rows in tables if not at.keys() & {"action", "side"} for row in rows]
    return holdings or [row for _, rows in tables for row in rows]


def _row(cells: dict[str, str]) -> ExportRow:
    fields = {name: text for name, text in cells.items() if not is_placeholder(text)}
    if not _NO_COIN.fullmatch(fields.pop("coin", "")):
        fields["asset_class"] = fields.get("asset_class") or "crypto"
    new, old = fields.pop("new_shares", ""), fields.pop("old_shares", "")
    if new and old:
        fields["ratio"] = f"{new} for {old}"
    words = f"{fields.get('action', '')} {fields.get('note', '')}"
    if not fields.get("quantity") and (size := _SIZE_IN_WORDS.search(words)):
        fields["quantity"] = size[1]
    return ExportRow(**fields | {"symbol": re.sub(r"^([A-Z]{3,5})\.$", r"\1", cells["symbol"])})


def _role(cells: Cells) -> str:
    return "".join(cells[1:2]).lower()


def _open_positions(statement: list[Cells]) -> list[Cells]:
    """The positions in an Interactive Brokers statement, whose rows start with a table's name."""
    return [
        cells
        for cells in statement
        if _heading(cells[0]).startswith("openposition")
        and _role(cells) in ("header", "data")
        and cells[2:3] != ["Lot"]
    ]


def _is_workstation(grid: list[Cells]) -> bool:
    return any(cells[0] in _CONTRACT_MARKERS and cells[2:3] == ["STK"] for cells in grid)


def _workstation_rows(grid: list[Cells]) -> Iterator[ExportRow]:
    """Trader Workstation writes DES, the symbol, its class and its route, with no header."""
    for marker, symbol, asset_class, route, *_ in ([*cells, "", "", ""] for cells in grid):
        if _heading(marker).upper() in _CONTRACT_MARKERS:
            kind = "stock" if asset_class.upper() == "STK" else f"derivative ({asset_class})"
            yield ExportRow(symbol, asset_class=kind, exchange=route.rpartition("/")[2])


def _without_comments(text: str) -> str:
    text = re.sub(r"###[^,\n]*", "", text)  # TradingView's section titles end at the comma
    text = re.sub(r"(?m)(#(?!N/A)|//).*$|^[ \t]*([-*•]|\d+[.)])[ \t]+", "", text)
    return text.translate(str.maketrans("、[]", ",  "))


def _headerless_rows(grid: list[Cells]) -> list[ExportRow]:
    first = next((cells for cells in grid if sum(map(bool, cells)) > 1), [])
    has_numbers = [any(map(_NUMBER.fullmatch, cells)) for cells in grid]
    known = _OTHER_HEADINGS.union(*_HEADINGS_OF.values())
    headings = [cell for cell in first if _heading(cell) in known]
    not_tickers = [cell for cell in headings if not (cell.isupper() or known_company(cell.upper()))]
    is_ledger = sum(has_numbers) > len(grid) / 2 and all(
        re.match(r"\d+[-/.]\d+[-/.]\d", cells[0]) for cells in grid[1:] or grid
    )
    if not_tickers or len(headings) > 1 or is_ledger:
        found = shorten(", ".join(filter(None, first)), 80)
        raise InputError(
            f"no symbol column: the first row has {found}. "
            "Export positions or a watchlist, or name the column Symbol or Ticker"
        )
    return [row for cells in grid for row in _typed_rows(cells)]


def _typed_rows(cells: Cells) -> list[ExportRow]:
    """Either several tickers, or one with its name and share count."""
    pieces = [piece for cell in cells for part in _parts(cell) for piece in _pieces(part)]
    if not pieces:
        return []
    symbol, *rest = pieces
    numbers = [piece for piece in rest if _NUMBER.fullmatch(piece)]
    names = [piece for piece in rest if _is_name(piece, symbol)]
    others = [piece for piece in rest if piece not in numbers and piece not in names]
    if len(others) > 1 or (others and not numbers):
        return [ExportRow(piece) for piece in pieces]
    return [ExportRow(symbol, "".join(names[:1]), "".join(numbers[:1])), *map(ExportRow, others)]


def _parts(cell: str) -> list[str]:
    parts = [cell] if _NUMBER.fullmatch(cell) else map(_clean, re.split(r"[,;]| [-–—] ", cell))
    return list(filter(None, parts))


def _pieces(cell: str) -> list[str]:
    """Split "NVDA AMD" and "NVDA Nvidia Corp", but neither "BRK B" nor a sentence."""
    first, *rest = cell.replace(": ", ":").split()
    is_class = rest in (["A"], ["B"], ["C"], ["a"], ["b"]) and not known_company(first.upper())
    if not rest or is_class or _NUMBER.fullmatch(cell) or _has_market(cell):
        return [cell]
    if re.search(r"\d.{0,20} (C|P|CALL|PUT)\b|\d{6}[CP]\d", cell):
        return [cell]  # an option
    if (first.isupper() or has_chinese(rest[0])) and _is_name(rest[0].strip("("), first):
        return [first, " ".join(rest).strip("()")]
    words = [first, *rest]
    prose = [w for w in words if w.lower() in vocabulary().words and not known_company(w.upper())]
    is_list = all(len(w) <= 5 or not w.isalpha() for w in words) and (
        len(prose) * 2 < len(words) and not cell.istitle()
    )
    return words if is_list and rest[-1] not in ("INC", "CORP", "CO", "LTD", "PLC") else [cell]


def _has_market(cell: str) -> bool:
    """Whether it is Bloomberg's "VOD LN", where "AAPL SE" is two tickers."""
    found = re.fullmatch(r"(?i)(\S+) ([A-Z]{2})( equity)?", cell)
    if not found or found[2] not in SUFFIX_OF_BLOOMBERG:
        return False
    ticker = on_market(found[1].upper(), SUFFIX_OF_BLOOMBERG[found[2]]) or ""
    is_no_ticker = found[2] in ("US", "LN", "GY", "GR", "FP", "JP", "JT", "HK")
    is_abroad = market_suffix(ticker) and known_company(ticker)
    return bool(found[3] or found[1].isdigit() or is_no_ticker or is_abroad)


def _is_name(piece: str, symbol: str) -> bool:
    if has_chinese(piece) and not has_chinese(symbol):
        return True
    if not symbol.isupper() or not piece[:1].isalpha() or known_company(piece.upper()):
        return False
    if is_placeholder(piece) or _has_market(piece):
        return False
    is_long = " " in piece[:-2] or (piece.isalpha() and len(piece) > 5)
    return is_long or (piece[0].isupper() and not piece.isupper())


def _decimal_mark(grid: list[Cells], delimiter: str) -> str | None:
    numbers = [cell for cells in grid for cell in cells if _NUMBER.fullmatch(cell)]
    for mark, other in (",.", ".,"):
        proof = re.compile(
            rf"[^{mark}]*(\d[{mark}](\d\d?|\d{{4,}})|[{other}]\d{{3}}[{mark}]\d+|\b0[{mark}]\d+)\D*"
        )
        if any(map(proof.fullmatch, numbers)):
            return mark
    return None if delimiter == ";" else "."
