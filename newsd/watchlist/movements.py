"""What a row of a trade history does to the number of shares held, from the broker's wording."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from newsd.text.normalize import normalize
from newsd.watchlist.export_rows import ExportRow


class Movement(Enum):
    HELD = auto()
    """A position, not an event."""
    BOUGHT = auto()
    SOLD = auto()
    RECEIVED = auto()
    DELIVERED = auto()
    SIGNED = auto()
    """In or out, and only the quantity's sign can say which."""
    SPLIT = auto()
    BEFORE_SPLIT = auto()
    AFTER_SPLIT = auto()
    CASH = auto()
    """Moves no shares, though it may repeat how many are held."""
    UNKNOWN = auto()


CONSOLIDATION = r"consolidation|shares consolidated"
_SPLIT = rf"split|splt|\bspl\b|\bspr\b|{CONSOLIDATION}|subdivi|拆股|拆分|合股|分割|并合|분할|병합"
_TRANSFER = r"(transfer|journal|acat|merger|exchange|conversion|securit|shares?\b|stock\b)"
# In "Shares sold in tender", "in" is no direction.
_NO_DISPOSAL = r"(?:(?!\b(?:sold|sell|sale|tendered|redeemed|surrendered|delivered)\b).)*"
_REINVESTED = (
    r"(?<!\bnot )(?<!\bnon[ -])reinvest|\bdrip\b|\bdrp\b|^rei\b|\brein @|wiederanlage|再投资"
)
# The wording that starts first wins, as a company's name may follow: YOU SOLD BEST BUY.
# One that opens with ^.* starts first wherever it stands. The order here settles a tie.
_WORDINGS = [
    (Movement.UNKNOWN, r"cancel|storno|reversal"),
    (Movement.SOLD, r"^(you )?(sell|sold|sale)\b"),
    (Movement.BOUGHT, r"^(you )?(buy|bought|purchased?)\b"),
    (Movement.CASH, r"(cash )?in lieu|transfer from .* to |^cil$"),
    (Movement.BEFORE_SPLIT, rf"^.*({_SPLIT}).*\b(close|old|out|remov\w*|debit)\)?$"),
    (Movement.AFTER_SPLIT, rf"^.*({_SPLIT}).*\b(open|new|in|add\w*|credit)\)?$"),
    (Movement.SPLIT, _SPLIT),
    (Movement.BOUGHT, rf"^.*({_REINVESTED})"),
    (
        Movement.RECEIVED,
        r"(stock|share|scrip) (div|distribution)|dividend \(?(in )?(shares|stock)|free ?share"
        r"|bonus (issue|share)|spin.?off|\bvest|^(rec|sdiv|soff|acati|tfi)$"
        r"|^receive(?!d? (cash|div|int))"
        rf"|{_TRANSFER}{_NO_DISPOSAL}\b(in|receive[d]?|deposit)\b(?! kind)"
        rf"|{_TRANSFER}.*\b(incoming|inbound)\b|incoming|inbound"
        r"|ein(buch|liefer)ung|[送红]股|转增|转入|入库|입고",
    ),
    (
        Movement.DELIVERED,
        r"^(acato|tfo|deliver(ed)?)$|aus(buch|liefer)ung|worthless|outgoing|outbound"
        rf"|{_TRANSFER}.*\b(out|outgoing|outbound|deliver(ed)?|withdrawal)\b|转出|出库|출고",
    ),
    (
        Movement.SOLD,
        r"\bsell|sold|\bsales?\b|^(s|sld)$|redemption|disposal|verkauf|verkoop|\bvent[ea]|\bvend"
        r"|\bsalj|卖|売|매도",
    ),
    (
        Movement.BOUGHT,
        r"\bbuy|bought|purchase|\bcover\b|^(b|bot)$|savings plan|kauf|sparplan|koop|achat|compra"
        r"|acquisto|\bkop\b|买|매수",
    ),
    (
        Movement.CASH,
        r"divid|\b[cmq]?div\b|interest|\bfees?\b|tax|withh|lending|income|coupon|cap(ital)? gain"
        r"|return of capital|capital re(turn|pay)|cash dist|commission|^(int|slip|[ad]fee|capital)$"
        r"|ausschuttung|steuer|utdelning|[股派利]息|红利|分红|股利|配[当息]|税|배당",
    ),
    (
        Movement.SIGNED,
        r"transfer|journal|merger|conversion|(name|symbol) change|^(trade|order|mrgs|sxch|conv)$",
    ),
]
_PATTERNS = [(movement, re.compile(wording)) for movement, wording in _WORDINGS]
_NO_EVENT = ("long", "short", "hold", "cash", "margin")


def is_history(rows: Sequence[ExportRow]) -> bool:
    """Whether the rows are events. Under "Type", "Dividend" may also be a kind of holding."""
    wordings = [(row.symbol, _wording(row)) for row in rows if row.symbol and _wording(row)]
    movements = [_movement_in(wording) for _, wording in wordings]
    known = [movement for movement in movements if movement is not Movement.UNKNOWN]
    has_trades = Movement.BOUGHT in known or Movement.SOLD in known
    has_dates = any(row.date for row in rows)
    # In a language that is not known, events still show as several wordings for one symbol.
    is_varied = len(set(wordings)) > len(dict(wordings))
    if any(_wording(row) and (row.side or row.action) for row in rows):
        return bool(known) or has_dates or is_varied
    if has_dates:
        return has_trades or is_varied or 0 < len(known) == len(movements)
    return has_trades and 2 * len(known) >= len(movements)


def _wording(row: ExportRow) -> str:
    wording = row.side or row.action or row.type
    return "" if wording.lower() in _NO_EVENT else wording


def movement_of(row: ExportRow) -> Movement:
    """For a row of a history. The first of its columns that says anything decides."""
    if not _wording(row):
        return Movement.HELD
    if row.type.lower() == "shares" and row.action.lower().startswith("distribution"):
        return Movement.RECEIVED  # how Fidelity books the new shares of a split
    action = _action(row)
    said = [_movement_in(text) for text in (row.side, action, row.type, row.note)]
    vague = (Movement.UNKNOWN, Movement.SIGNED)
    movement = next((each for each in said if each not in vague), None)
    is_reinvested = re.search(_REINVESTED, f"{action} {row.type} {row.name} {row.note}".lower())
    if is_reinvested and movement in (Movement.CASH, Movement.BOUGHT):
        return Movement.BOUGHT if row.quantity else Movement.CASH
    return movement or (Movement.SIGNED if Movement.SIGNED in said else Movement.UNKNOWN)


def may_repeat_holding(row: ExportRow) -> bool:
    """Whether its kind is a cash event or a dividend, though it may speak of shares."""
    kinds = (row.side, _action(row), row.type)
    said = set(map(_movement_in, kinds))
    is_dividend = "dividend" in " ".join(kinds).lower()
    return (Movement.CASH in said or is_dividend) and Movement.BOUGHT not in said


def _action(row: ExportRow) -> str:
    return row.action.replace(f" {row.name}", "") if row.name else row.action


@lru_cache(maxsize=1024)
def _movement_in(wording: str) -> Movement:
    text = normalize(wording[:100]).lower().replace("_", " ")
    found = [
        (match.start(), rank, movement)
        for rank, (movement, pattern) in enumerate(_PATTERNS)
        if (match := pattern.search(text))
    ]
    return min(found)[2] if found else Movement.UNKNOWN
