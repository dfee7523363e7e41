"""Accounts and their positions, and the history of changes."""

from aiohttp import web
from pydantic import Field

from newsd.core.errors import InputError
from newsd.ops.portfolio import fetch_prices, valued_portfolio
from newsd.portfolio import accounts
from newsd.portfolio.accounts import PositionFields
from newsd.portfolio.valuation import Account, Portfolio
from newsd.store import undo
from newsd.store.portfolio import Holding
from newsd.store.undo import Change
from newsd.web.inputs import HttpError, Input, Text, refuse_if_newer
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()


class PortfolioBody(Input):
    currency: Text


class AccountBody(Input):
    name: Text


class NewPosition(PositionFields):
    account: Text
    ticker: Text


class UndoQuery(Input):
    id: int | None = Field(None, description="Refuse unless this is still the latest change.")


@routes.api("GET", "/portfolio")
async def get_portfolio(site: Site) -> Portfolio:
    """Every account and position at its latest price, with the total and the day's change."""
    return await site.read(valued_portfolio, site.context)


@routes.api("PATCH", "/portfolio")
async def choose_currency(site: Site, body: PortfolioBody) -> Portfolio:
    """Give totals in this currency."""
    await site.write(accounts.choose_currency, body.currency, site.context.now())
    await holdings_changed(site)
    return await get_portfolio(site)


@routes.api("GET", "/accounts")
async def list_accounts(site: Site) -> list[Account]:
    """The accounts, valued in the portfolio's currency."""
    return list((await get_portfolio(site)).accounts)


@routes.api("PATCH", "/accounts/{account}")
async def rename_account(site: Site, account: Text, body: AccountBody) -> Account:
    """Give an account another name."""
    await list_positions(site, account)
    name = await site.write(accounts.rename_account, account, body.name, site.context.now())
    return next(each for each in await list_accounts(site) if each.name == name)


@routes.api("DELETE", "/accounts/{account}", status=204)
async def remove_account(site: Site, account: Text, request: web.Request) -> None:
    """Remove an account and its positions. Their companies stay watched."""
    held = await list_positions(site, account)
    refuse_if_newer(request, "this account", (each.noted_at for each in held))
    await _remove(site, account, [])


@routes.api("GET", "/accounts/{account}/positions")
async def list_positions(site: Site, account: Text) -> list[Holding]:
    """An account's positions as they were given, for editing."""
    try:
        return await site.read(accounts.holdings_in, account)
    except InputError as error:
        raise HttpError(404, f"account: {error}") from None


@routes.api("PUT", "/accounts/{account}/positions/{ticker}")
async def set_position(site: Site, account: Text, ticker: Text, body: PositionFields) -> Holding:
    """Say how much of a ticker, or of cash, an account holds. A new account is made."""
    held = await site.write(accounts.set_position, account, ticker, body, site.context.now())
    await holdings_changed(site)
    return held


@routes.api("POST", "/positions", status=201)
async def add_position(site: Site, body: NewPosition) -> Holding:
    """Add a position that the account does not have yet. A new account is made."""
    given = PositionFields(**body.model_dump(exclude={"account", "ticker"}))
    now = site.context.now()
    held = await site.write(accounts.add_position, body.account, body.ticker, given, now)
    await holdings_changed(site)
    return held


@routes.api("PATCH", "/accounts/{account}/positions/{ticker}")
async def edit_position(
    site: Site, account: Text, ticker: Text, body: PositionFields, request: web.Request
) -> Holding:
    """Change the fields that are given. A null empties one."""
    await _require_as_shown(site, account, ticker, request)
    return await site.write(accounts.edit_position, account, ticker, body, site.context.now())


@routes.api("DELETE", "/accounts/{account}/positions/{ticker}", status=204)
async def remove_position(site: Site, account: Text, ticker: Text, request: web.Request) -> None:
    """Remove a position. Its company stays watched."""
    await _require_as_shown(site, account, ticker, request)
    await _remove(site, account, [ticker])


@routes.api("GET", "/changes")
async def list_changes(site: Site) -> list[Change]:
    """What can be undone of holdings, views, rules and the watchlist, the latest first."""
    return await site.read(undo.history)


@routes.api("POST", "/undo")
async def undo_change(site: Site, query: UndoQuery, request: web.Request) -> Change:
    """Take back the latest change."""
    latest = await latest_change(site)
    refuse_if_newer(request, "the latest change", [latest.at] if latest else [])
    if query.id is not None and query.id != (latest and latest.id):
        raise HttpError(409, "Nothing was undone: that is no longer the latest change.")
    undone = await site.write(undo.undo_latest)
    await site.daemon.watchlist_cache.refresh()
    return undone


async def latest_change(site: Site) -> Change | None:
    return next(iter(await list_changes(site)), None)


async def holdings_changed(site: Site) -> None:
    """Watch and price whatever is new."""
    await site.daemon.watchlist_cache.refresh()
    await fetch_prices(site.context, site.daemon.store)


async def _require_as_shown(site: Site, account: str, ticker: str, request: web.Request) -> None:
    held = (each for each in await list_positions(site, account) if each.ticker == ticker)
    refuse_if_newer(request, "this position", (each.noted_at for each in held))


async def _remove(site: Site, account: str, tickers: list[str]) -> None:
    try:
        await site.write(accounts.remove, account, tickers, site.context.now())
    except InputError as error:
        raise HttpError(404, str(error)) from None
