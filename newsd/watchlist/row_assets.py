"""The rows of an export that are no share or fund: cash, totals, derivatives and coins."""

import re
from collections.abc import Sequence

from newsd.core.text import shorten
from newsd.text.lexicon import word_set
from newsd.watchlist.assets import symbol_for_name
from newsd.watchlist.companies import known_company
from newsd.watchlist.exchanges import suffix_of_exchange
from newsd.watchlist.export_rows import ExportRow
from newsd.watchlist.movements import Movement
from newsd.watchlist.share_counts import Event
from newsd.watchlist.symbols import is_placeholder

_NOT_SHARES = re.compile(
    r"(?i)option|\b(call|put|opt|fut|cfd|fx)s?\b|bond|fixed income|treasur|future|forex|currenc"
    r"|crypto|\b(coin|token)s?\b|\bindex\b|warrant|derivative|cash"
)
_SHARES = re.compile(r"(?i)\b(stock|stk|share|equit(y|ie)|etf|fund|reit|adr)s?\b")
_ISSUER = re.compile(
    r"(?i)\b(inc|corp\w*|co|ltd|limited|plc|group|holdings?|properties|trust|tr|et[fp]|fund|ad[rs])\b"
)
_MONEY_MARKET = re.compile(r"(?i)money market|\bsweep\b|^(us dollars?|cash( balance)?)$")
_SUMMARY_ROW = re.compile(
    r"(?i)(\w+ )?(sub)?totals?\b.*|summe|gesamt|pending activity|cash [&a].*|[合总總][计計]"
)
_OPTION_TRADE = re.compile(r"(?i)^(bto|stc|sto|btc|oexp)$|to (open|close)")
_NOT_FILLED = re.compile(r"(?i)cancel|reject|fail|expired|pending|working|[撤废廢][单單]|已撤")
_COIN_EVENT = re.compile(r"(?i)(un)?stak(e|ing)|airdrop|learn(ing)? reward|mining|on-?chain")
# Alone, these nearly always mean the coin, though a few are also funds.
_COINS = word_set("BTC XBT ETH XRP DOGE ADA USDT USDC BNB SHIB XMR AVAX DOT XLM MATIC PEPE HBAR")
# These mean the coin only among coins.
_COINS_OR_SHARES = word_set(
    "SOL LINK LTC BCH TRX ATOM UNI APT SUI STX DASH NEAR ALGO ETC FIL ARB OP TON AAVE SAND MANA "
    "XTZ EOS ICP VET POL CRO DAI COMP GRT ZEC APE AXS GALA CORE CRV MKR SNX CHZ BAT ENJ IMX INJ "
    "SEI TIA BONK WIF FLOW NEO QNT LDO FET RUNE OMG YFI ZRX KSM WLD TAO"
)


def coins_in(rows: Sequence[ExportRow]) -> set[str]:
    """The symbols that are coins. An export of coins may have no column that says so."""
    named = {row.symbol.upper() for row in rows if _is_named_as_coin(row)}
    shares = {row.symbol.upper() for row in rows if _is_marked_as_share(row)} - named
    bare = {row.symbol.upper() for row in rows if row.symbol} - shares
    staked = bare & {r.symbol.upper() for r in rows if _COIN_EVENT.match(r.action or r.type)}
    coins = named | staked | (bare & _COINS)
    doubtful = bare & _COINS_OR_SHARES
    is_fractional = any(re.search(r"\.\d*[1-9]|^0,", row.quantity) for row in rows)
    if not shares and not any(map(known_company, bare - doubtful - coins)):
        is_mostly_coins = 2 * len(coins | doubtful) > len(bare)
        if staked or (is_mostly_coins and (coins or is_fractional)):
            return bare
    return coins | {code for code in doubtful if coins and not known_company(code)}


def why_no_share(event: Event, coins: set[str], *, has_quantities: bool) -> str | None:
    row = event.row
    if is_placeholder(row.symbol):
        return "it stands for a missing symbol"
    if _is_cash(row, has_quantities):
        return "it is cash or a money-market fund"
    if _SUMMARY_ROW.fullmatch(row.symbol):
        return "it is a summary row"
    if _OPTION_TRADE.search(row.side) or _OPTION_TRADE.search(row.action):
        return "it is an option trade"
    if event.movement is not Movement.HELD and _NOT_FILLED.search(row.status):
        return f"an order is marked {shorten(row.status, 40)}"
    # Under a bare "Type", "Cash" is Fidelity's kind of account, and "Cash dividend" an event.
    is_no_class = row.type.lower() == "cash" or event.movement is Movement.CASH
    kind = row.asset_class or ("" if is_no_class else row.type)
    if _NOT_SHARES.search(kind) and not re.search(r"(?i)\b(etf|fund)s?\b", kind):
        return f"it is listed as {shorten(kind, 40)}"
    if (code := row.symbol.upper()) in coins and not _is_marked_as_share(row):
        return f"it looks like a coin; watch that as {code}-USD, or write {code}.US for a share"
    return None


def _is_named_as_coin(row: ExportRow) -> bool:
    code = row.symbol.upper()
    is_possible = row.name and (code in _COINS or code in _COINS_OR_SHARES)
    return bool(is_possible) and symbol_for_name(row.name) == f"{code}-USD"


def _is_marked_as_share(row: ExportRow) -> bool:
    is_issuer = _ISSUER.search(row.name) or _SHARES.search(f"{row.asset_class} {row.type}")
    is_listed = row.exchange and suffix_of_exchange(row.exchange) is not None
    return bool(row.isin or is_issuer or is_listed or re.search(r"[.:]", row.symbol))


def _is_cash(row: ExportRow, has_quantities: bool) -> bool:
    if row.symbol.upper() == "CASH":  # also a bank's ticker, but then it comes with shares
        return row.symbol != "CASH" or (has_quantities and not row.quantity) or _says_cash(row)
    is_sweep = re.fullmatch(r"[A-Z]{3}XX|.*\*\*|\$\$?CASH.*", row.symbol)
    return bool(is_sweep) or _says_cash(row)


def _says_cash(row: ExportRow) -> bool:
    return bool(_MONEY_MARKET.search(row.name) or _MONEY_MARKET.search(row.asset_class))
