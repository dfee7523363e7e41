"""`newsd portfolio` and `newsd undo`."""

from typing import Annotated

import typer

from newsd.cli.display import local_time, out, print_json, say, table
from newsd.cli.options import ConfigOption, JsonOption, open_database, read, run_on_store, start
from newsd.core.errors import InputError
from newsd.core.text import count_of
from newsd.ops.portfolio import fetch_prices, valued_portfolio
from newsd.pipeline.context import AppContext
from newsd.portfolio import accounts, formatting
from newsd.portfolio.accounts import PositionFields
from newsd.portfolio.formatting import change, count, size, unit_price
from newsd.portfolio.valuation import Portfolio, Position
from newsd.portfolio.views import validated
from newsd.store import undo as changes
from newsd.store.engine.writer import Store
from newsd.store.portfolio import holdings

TO_UNDO = "To take it back: newsd undo"

app = typer.Typer(invoke_without_command=True, help="Show or change your accounts and positions.")

AccountOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Else the one account that holds it, or default.")
]


@app.callback()
def show(
    command: typer.Context,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch every price first.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    if command.invoked_subcommand:
        return
    context = start(config)
    portfolio = priced(context, again=True) if refresh else read(context, valued_portfolio, context)
    if as_json:
        print_json(portfolio)
        return
    if not portfolio.accounts:
        say("Nothing is held yet. Try: newsd watch import positions.csv --account NAME")
        return
    for account in portfolio.accounts:
        say(f"{account.name}: {formatting.total(account, portfolio.currency)}", "bold")
        rows = [_row(each, portfolio.currency) for each in account.positions]
        out.print(table("holding", "shares", "price", "value", "day", "gain", "priced", rows=rows))
        print()
    say_total(portfolio)


@app.command("set")
def set_position(
    ticker: Annotated[str, typer.Argument(help="A ticker, a company's name, or cash.")],
    shares: Annotated[float | None, typer.Argument(help="How many the account holds.")] = None,
    account: AccountOption = None,
    amount: Annotated[float | None, typer.Option(help="Its value, in place of shares.")] = None,
    cost: Annotated[float | None, typer.Option(help="Paid for all of it.")] = None,
    price: Annotated[float | None, typer.Option(help="Until the market's is known.")] = None,
    currency: Annotated[str | None, typer.Option(help="Like EUR. Else its market's.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how much of something an account holds."""
    sums = {"shares": shares, "amount": amount, "cost": cost, "price": price}
    context, given = start(config), validated(PositionFields, sums | {"currency": currency})
    with open_database(context) as database:
        known = sorted({each.account for each in database.read(holdings)})
        held = database.write(accounts.set_position, account, ticker, given, context.now())
    portfolio = priced(context)
    if as_json:
        print_json(held)
        return
    say(f"Set {held.ticker} in {held.account} to {size(held)}. {TO_UNDO}")
    if known and held.account not in known:
        say(f"That is a new account. You also have: {'; '.join(known)}")
    say_total(portfolio)


@app.command()
def remove(
    tickers: Annotated[list[str] | None, typer.Argument(metavar="[TICKER]...")] = None,
    account: AccountOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove these positions, or with no ticker a whole account. The companies stay watched."""
    if not (tickers or account):
        raise InputError("name a ticker, or an account with --account")
    context = start(config)
    with open_database(context) as database:
        gone = database.write(accounts.remove, account, tickers or [], context.now())
    if as_json:
        print_json(gone)
        return
    for each in gone:
        say(f"Removed {each.ticker} from {each.account}: {size(each)}")
    say(TO_UNDO)


@app.command()
def rename(account: str, new_name: str, config: ConfigOption = None) -> None:
    """Give an account another name."""
    context = start(config)
    with open_database(context) as database:
        name = database.write(accounts.rename_account, account, new_name, context.now())
    say(f"Renamed it to {name}")


@app.command("currency")
def choose_currency(
    currency: Annotated[str, typer.Argument(help="Like EUR.")], config: ConfigOption = None
) -> None:
    """Give totals in this currency, and not in that of most of the money."""
    context = start(config)
    with open_database(context) as database:
        database.write(accounts.choose_currency, currency, context.now())
    say_total(priced(context))


def undo(
    only_list: Annotated[bool, typer.Option("--list", help="Show what can be undone.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the last change to your holdings, views, rules or watchlist."""
    with open_database(start(config)) as database:
        undone = None if only_list else database.write(changes.undo_latest)
        left = database.read(changes.history)
    if as_json:
        print_json(undone or left)
    elif undone:
        say(f"Undid: {undone.summary} ({local_time(undone.at)})")
        say(f"{count_of(len(left), 'earlier change')} can be undone.")
    else:
        rows = [(local_time(each.at), each.summary) for each in left]
        out.print(table("when", "change", rows=rows) if rows else "There is nothing to undo.")


def priced(context: AppContext, *, again: bool = False) -> Portfolio:
    """The portfolio, once its new holdings have been priced."""

    async def work(store: Store) -> Portfolio:
        await fetch_prices(context, store, again=again)
        return await store.read(valued_portfolio, context)

    return run_on_store(context, work)


def say_total(portfolio: Portfolio) -> None:
    say(f"Total: {formatting.total(portfolio, portfolio.currency)}", "bold")
    if portfolio.day_change is not None:
        say(f"Day: {change(portfolio.day_change, portfolio.currency, portfolio.day_change_pct)}")
    if rates := formatting.rates(portfolio):
        say(rates)


def _row(held: Position, currency: str) -> tuple[str, ...]:
    return (
        held.ticker,
        count(held.shares) if held.shares else "",
        unit_price(held.price, held.currency) if held.price else "",
        formatting.value(held, currency),
        "" if held.day_change is None else change(held.day_change, currency),
        "" if held.gain is None else change(held.gain, currency),
        formatting.priced(held),
    )
