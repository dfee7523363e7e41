"""Changes to accounts and their positions. Each runs inside its caller's transaction."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field
from sqlalchemy import Connection

from newsd.core.errors import InputError
from newsd.core.exchange_rates import roughly_in_dollars
from newsd.core.record import Record
from newsd.core.text import one_line, shorten
from newsd.market.listings import quoted_currency
from newsd.portfolio.valuation import load_portfolio
from newsd.store import portfolio as stored
from newsd.store import watchlist
from newsd.store.portfolio import CASH, DEFAULT_ACCOUNT, Holding
from newsd.store.undo import undoable
from newsd.store.views import Currency, Positive
from newsd.store.watchlist import Watch
from newsd.watchlist.importing import ticker_for_name
from newsd.watchlist.symbols import normalise_symbol

MAX_NAME_CHARS = 80


class PositionFields(Record):
    """A position as it is typed: shares or an amount, and whatever else is known."""

    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    shares: Annotated[float, Field(ge=-1e13, le=1e13)] | None = None
    amount: Positive | None = None
    price: Positive | None = None
    cost: Positive | None = None
    currency: Currency | None = None


def account_named(holdings: Sequence[Holding], typed: str) -> str:
    """As it is already spelt, whatever the case."""
    name = one_line(typed)
    if not 0 < len(name) <= MAX_NAME_CHARS:
        raise InputError(f"an account needs a name of 1 to {MAX_NAME_CHARS} characters")
    return next((h.account for h in holdings if h.account.casefold() == name.casefold()), name)


def ticker_named(connection: Connection, typed: str, *, has_shares: bool = False) -> str:
    """A ticker, also for a company's name, or `cash`. Only CASH with shares is the bank."""
    name = one_line(typed)
    if name.casefold() == CASH and not (has_shares and name.isupper()):
        return CASH
    # COKE and HP are tickers of their own, though Coke and Hp name other companies.
    if name.isupper() or any(each.ticker == name.upper() for each in stored.holdings(connection)):
        return normalise_symbol(name)
    return ticker_for_name(name) or ticker_for_name(name.title()) or normalise_symbol(name)


def holding_of(connection: Connection, ticker: str, account: str | None = None) -> Holding:
    """An empty one if there is none. With no account named, only one may hold the ticker."""
    holdings = stored.holdings(connection)
    name = None if account is None else account_named(holdings, account)
    found = [h for h in holdings if h.ticker == ticker and name in (None, h.account)]
    if len(found) > 1:
        raise InputError(
            f"{ticker} is in several accounts ({', '.join(h.account for h in found)}); "
            f"name one: newsd portfolio set {ticker} "
            f"{'--amount SUM' if ticker == CASH else 'SHARES'} --account NAME"
        )
    return found[0] if found else Holding(account=name or DEFAULT_ACCOUNT, ticker=ticker)


def updated(old: Holding, given: PositionFields) -> Holding:
    """With a new size. The price stays, and so does the average cost of a position that shrank."""
    if bool(given.shares) == bool(given.amount) or (old.ticker == CASH and given.shares):
        size = "an amount" if old.ticker == CASH else "either a number of shares or an amount"
        raise InputError(f"a position in {old.ticker} needs {size}")
    if given.currency not in (None, quoted_currency(old.ticker, old.currency)):
        old = Holding(account=old.account, ticker=old.ticker, note=old.note)
    kept = (given.shares or 0) / old.shares if old.shares else 0
    cost = old.cost * kept if old.cost and 0 < kept <= 1 else None
    unsized = {"shares": None, "amount": None, "cost": cost}
    return old.model_copy(update=unsized | given.model_dump(exclude_none=True))


def save(connection: Connection, holding: Holding, now: datetime) -> Holding:
    """Store it and watch its company. An amount with no currency takes the portfolio's."""
    if holding.amount and not holding.currency:
        holding = holding.model_copy(update={"currency": load_portfolio(connection, now).currency})
    holding = holding.model_copy(update={"noted_at": now})
    stored.save(connection, [holding])
    if holding.ticker != CASH:
        watchlist.add(connection, [Watch(ticker=holding.ticker)])
    return holding


def set_position(
    connection: Connection, account: str | None, typed: str, given: PositionFields, now: datetime
) -> Holding:
    old = holding_of(
        connection, ticker_named(connection, typed, has_shares=bool(given.shares)), account
    )
    with undoable(connection, f"set {old.ticker} in {old.account}", now):
        return save(connection, updated(old, given), now)


def add_position(
    connection: Connection, account: str, typed: str, given: PositionFields, now: datetime
) -> Holding:
    ticker = ticker_named(connection, typed, has_shares=bool(given.shares))
    if (old := holding_of(connection, ticker, account)).shares or old.amount:
        raise InputError(f"{old.account} already holds {ticker}; change that position")
    return set_position(connection, account, typed, given, now)


def edit_position(
    connection: Connection, account: str, typed: str, changes: PositionFields, now: datetime
) -> Holding:
    """Change the fields that were given. None empties one."""
    old, given = held_in(connection, account, typed), changes.model_dump(exclude_unset=True)
    size = {"shares": old.shares} if old.shares else {"amount": old.amount}
    sized = changes if given.keys() & {"shares", "amount"} else changes.model_copy(update=size)
    with undoable(connection, f"change {old.ticker} in {old.account}", now):
        return save(connection, updated(old, sized).model_copy(update=given), now)


def held_in(connection: Connection, account: str | None, typed: str) -> Holding:
    ticker = ticker_named(connection, typed, has_shares=typed in stored.shares_held(connection))
    held = holding_of(connection, ticker, account)
    if not (held.shares or held.amount):
        raise InputError(f"{ticker} is not held" + (f" in {held.account}" if account else ""))
    return held


def remove(
    connection: Connection, account: str | None, tickers: Sequence[str], now: datetime
) -> list[Holding]:
    """These positions, or with none the whole account. The companies stay watched."""
    gone = [held_in(connection, account, typed) for typed in tickers]
    gone = gone or holdings_in(connection, account or "")
    what = ", ".join(each.ticker for each in gone) if tickers else f"the account {gone[0].account}"
    with undoable(connection, f"remove {what}", now):
        stored.remove(connection, gone)
    return gone


def rename_account(connection: Connection, account: str, new_name: str, now: datetime) -> str:
    held = holdings_in(connection, account)
    others = [each for each in stored.holdings(connection) if each not in held]
    name = account_named(others, new_name)
    if any(each.account == name for each in others):
        raise InputError(f"there is already an account named {name!r}")
    with undoable(connection, f"rename the account {held[0].account} to {name}", now):
        stored.remove(connection, held)
        stored.save(connection, [each.model_copy(update={"account": name}) for each in held])
    return name


def holdings_in(connection: Connection, account: str) -> list[Holding]:
    holdings = stored.holdings(connection)
    name = account_named(holdings, account)
    if held := [each for each in holdings if each.account == name]:
        return held
    raise InputError(f"no account is named {name!r}; see: newsd portfolio")


def choose_currency(connection: Connection, typed: str, now: datetime) -> str:
    currency = one_line(typed).upper()
    if roughly_in_dollars(1, currency) is None:
        raise InputError(f"{shorten(currency, 20)!r} is not a known currency, such as USD or EUR")
    with undoable(connection, f"give totals in {currency}", now):
        for each in stored.holdings(connection):
            if each.amount and not each.currency:
                save(connection, each, now)  # so that it keeps the currency it had
        stored.choose_currency(connection, currency)
    return currency
