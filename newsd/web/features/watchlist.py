"""The watchlist: look a company up, add it, group it, remove it, or import a broker's file."""

from itertools import islice
from typing import Annotated

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from newsd.core.errors import InputError
from newsd.core.record import Record
from newsd.market.listings import dashed_symbol
from newsd.ops.lookups import prices_by_ticker
from newsd.ops.rules import rule_sources, ticker_entries, topic_entries
from newsd.ops.symbol_check import refuse_unlisted
from newsd.ops.watchlist import (
    WatchlistEntry,
    current_watchlist,
    start_watching,
    stop_watching,
    watchlist_entries,
)
from newsd.pipeline.context import AppContext
from newsd.portfolio.formatting import resizing
from newsd.portfolio.imports import ImportPlan, import_file
from newsd.store import portfolio, rules, watchlist
from newsd.store.watchlist import Watch
from newsd.watchlist.company_search import Candidate, built_in_candidates, search_companies
from newsd.watchlist.importing import Skipped, read_watchlist_file
from newsd.watchlist.legal_names import display_name
from newsd.watchlist.symbols import normalise_symbol
from newsd.web.features.portfolio import holdings_changed, latest_change
from newsd.web.inputs import MAX_PAGE, GroupName, HttpError, Input, Limit, Page, Paged, Text, Ticker
from newsd.web.routing import Routes, View
from newsd.web.site import Site

routes = Routes()

MAX_MATCHES = 8
_TICKER = TypeAdapter[str](Text)
Groups = Annotated[list[GroupName], Field(max_length=50)]


class NewWatch(Input):
    ticker: Ticker
    name: Text | None = Field(None, description="Needed only if newsd does not know the company.")
    aliases: list[Text] = Field([], max_length=50, description="Other names or brands to match.")
    groups: Groups = Field([])


class GroupsBody(Input):
    groups: Groups = Field([])


class WatchlistQuery(Paged):
    limit: Limit = MAX_PAGE


class LookUpQuery(Input):
    q: Text = Field(description="A ticker, or the start of a word in a name.")


class CompanyMatch(Record):
    ticker: str
    name: str | None
    watched: bool


class ImportQuery(Input):
    preview: bool = Field(False, description="Say what would change, and change nothing.")
    account: Text | None = Field(None, description="The one it replaces. Else those it names.")
    plan: Text | None = Field(None, description="A preview's. Refuse if it no longer holds.")
    groups: Groups = Field([])


class ImportedHolding(CompanyMatch):
    """`watched` is as it was before the import."""

    shares: float | None


class ImportResult(ImportPlan):
    holdings: list[ImportedHolding]
    skipped: list[Skipped]
    plan: str
    """A digest of what changes."""


class WatchlistPageQuery(Input):
    find: Text | None = None


@routes.api("GET", "/watchlist")
async def list_watchlist(site: Site, query: WatchlistQuery) -> Page[WatchlistEntry]:
    """The watched companies, by ticker."""
    after = query.key(_TICKER) or ""
    entries = await site.read(watchlist_entries, site.context)
    return query.page_of(
        [each for each in entries if each.ticker > after], lambda last: last.ticker
    )


@routes.api("POST", "/watchlist", status=201)
async def watch(site: Site, body: NewWatch) -> WatchlistEntry:
    """Watch a company, or add to what is known about one that is watched."""
    watches = [Watch(**body.model_dump())]
    await refuse_unlisted(site.context, watches)
    await site.write(start_watching, watches, site.context.now())
    return await _changed(site, body.ticker)


@routes.api("PUT", "/watchlist/{ticker}/groups")
async def set_groups(site: Site, ticker: Ticker, body: GroupsBody) -> WatchlistEntry:
    """Put a watched company in these groups and no others."""
    await site.write(_regroup, site.context, ticker, body.groups)
    return await _changed(site, ticker)


@routes.api("DELETE", "/watchlist/{ticker}", status=204)
async def unwatch(site: Site, ticker: Ticker) -> None:
    """Stop watching a company. Its signals, and what is held of it, are kept."""
    if ticker in site.context.tickers:
        raise HttpError(409, f"ticker: {ticker} is in the config file; remove it there")
    if ticker not in await site.read(watchlist.watches):
        raise _not_watched(ticker)
    await site.write(stop_watching, [ticker], site.context.now())
    await site.daemon.watchlist_cache.refresh()


@routes.api("GET", "/companies")
async def look_up(site: Site, query: LookUpQuery) -> list[CompanyMatch]:
    """Companies by name or ticker, from the built-in table and SEC's list."""
    return await site.read(_matches, site.context, query.q)


@routes.api("POST", "/imports")
async def import_holdings(site: Site, query: ImportQuery, body: bytes) -> ImportResult:
    """Watch the shares and funds in a file, and keep them as an account's positions.

    The body is the file itself. A refused file changes nothing.
    """
    found = await site.in_thread(lambda: read_watchlist_file(body, query.account))
    before, now = await site.read(current_watchlist, site.context), site.context.now()
    plan = await site.write(
        import_file, found, query.groups, now, preview=query.preview, expected=query.plan
    )
    if not query.preview:
        await holdings_changed(site)
    holdings = [
        ImportedHolding(
            ticker=each.ticker,
            name=each.readable_name or before.name_of(each.ticker),
            watched=each.ticker in before,
            shares=each.shares,
        )
        for each in found.holdings
    ]
    return ImportResult(holdings=holdings, skipped=found.skipped, plan=plan.digest, **dict(plan))


@routes.page("/watchlist", "watchlist.html", tab="Watchlist")
async def watchlist_page(site: Site, query: WatchlistPageQuery) -> View:
    def view(connection: Connection, context: AppContext) -> View:
        ruled, entries = ticker_entries(connection, context), watchlist_entries(connection, context)
        return {
            "entries": entries,
            "prices": prices_by_ticker(connection, [e.ticker for e in entries], context.now()),
            "topics": topic_entries(connection, context),
            "saved_topics": {name.lower() for name in rules.load(connection)["topic"]},
            "rules": [rule_sources(connection, context, each.ticker) for each in ruled],
            "accounts": list(
                dict.fromkeys(each.account for each in portfolio.holdings(connection))
            ),
        }

    return {
        **await site.read(view, site.context),
        "last_change": await latest_change(site),
        "in_config": site.context.tickers,
        "find": query.find or "",
        "matches": await look_up(site, LookUpQuery(q=query.find)) if query.find else [],
    }


@routes.plain("POST", "/watchlist/preview", template="import_preview.html")
async def preview_fragment(site: Site, query: ImportQuery, body: bytes) -> View:
    try:
        found = await import_holdings(site, query.model_copy(update={"preview": True}), body)
        return {"found": found, "why": None, "resizing": resizing}
    except InputError as error:
        return {"found": None, "why": str(error)}


async def _changed(site: Site, ticker: str) -> WatchlistEntry:
    await site.daemon.watchlist_cache.refresh()
    for entry in await site.read(watchlist_entries, site.context):
        if entry.ticker == ticker:
            return entry
    raise _not_watched(ticker)


def _regroup(connection: Connection, context: AppContext, ticker: str, groups: list[str]) -> None:
    before = watchlist.watches(connection).get(ticker)
    if before is None and ticker not in context.tickers:
        raise _not_watched(ticker)
    watchlist.add(connection, [Watch(ticker=ticker, groups=tuple(groups))])
    for dropped in set(before.groups if before else ()) - set(groups):
        watchlist.ungroup(connection, [ticker], dropped)


def _not_watched(ticker: str) -> HttpError:
    return HttpError(404, f"ticker: {ticker} is not on the watchlist")


def _matches(connection: Connection, context: AppContext, text: str) -> list[CompanyMatch]:
    """Its exact ticker first, then names. What is only shaped like a ticker comes last."""
    symbol, watched = _as_symbol(text), current_watchlist(connection, context)
    names = dict(watchlist.listed_names(connection))
    candidates = [
        *built_in_candidates(),
        *(Candidate(t, (name,)) for t in watched.tickers if (name := watched.name_of(t))),
        *(Candidate(ticker, (name,)) for ticker, name in names.items()),
    ]

    def name_of(ticker: str) -> str | None:
        listed = names.get(dashed_symbol(ticker))
        return watched.name_of(ticker) or (listed and display_name(listed))

    by_name = filter(None, map(_as_symbol, search_companies(text, candidates)))
    exact = [symbol] if symbol and name_of(symbol) else []
    best = list(dict.fromkeys([*exact, *islice(by_name, 2 * MAX_MATCHES)]))[:MAX_MATCHES]
    if symbol and symbol not in best and (text.isupper() or not best):
        best.append(symbol)
    return [CompanyMatch(ticker=t, name=name_of(t), watched=t in watched) for t in best]


def _as_symbol(text: str) -> str | None:
    try:
        return normalise_symbol(text)
    except InputError:
        return None
