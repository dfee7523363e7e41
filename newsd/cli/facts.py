"""`newsd facts`."""

import asyncio
import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.display import out, table
from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    open_database,
    parse_tickers,
    print_json,
    start,
)
from newsd.core.errors import BlockedError, ConfigError, FetchError, InputError, NewsdError
from newsd.core.files import parse_file
from newsd.core.text import count_of
from newsd.net.limiter import RateLimiter
from newsd.pipeline.context import AppContext
from newsd.research.ask.phrasing import amount
from newsd.research.facts.financials import Figure
from newsd.research.facts.key_facts import key_facts
from newsd.research.facts.loading import MAX_FILE_BYTES, LoadResult, load, read_report
from newsd.store import facts
from newsd.store.engine.database import Database
from newsd.store.engine.writer import Store
from newsd.watchlist.companies import known_company
from newsd.watchlist.symbols import normalise_symbol

app = typer.Typer(no_args_is_help=True, help="Load or show what companies have filed.")


@app.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(help="A companyfacts file or an inline-XBRL filing.")],
    ticker: Annotated[str, typer.Option(help="The company it is about.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the facts and text in a file. A refused file changes nothing."""
    context, ticker = start(config), normalise_symbol(ticker)
    report = parse_file(file, MAX_FILE_BYTES, read_report)

    async def stored() -> LoadResult:
        async with Store(database) as store:
            return await load(store, ticker, report)

    with open_database(context) as database:
        loaded = asyncio.run(stored())
    known = known_company(ticker)
    if known and known.cik and report.cik and known.cik != report.cik:
        print(
            f"Warning: {ticker} is {known.name}, but this file is {loaded.name}'s", file=sys.stderr
        )
    print_json(loaded) if as_json else print(_in_words(loaded))


@app.command()
def sync(
    tickers: Annotated[
        list[str] | None, typer.Argument(metavar="[TICKER]...", help="Else the watchlist.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fetch facts and the latest reports from SEC. The daemon does this by itself."""
    context, named = start(config), parse_tickers(tickers) if tickers else None
    with open_database(context) as database:
        loaded, failed = asyncio.run(_sync(context, database, named, quiet=as_json))
    if as_json:
        print_json(loaded)
    if failed:
        raise NewsdError(f"no facts were fetched for {', '.join(failed)}")


@app.command()
def show(
    ticker: Annotated[str | None, typer.Argument(help="Else list the companies loaded.")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a company's latest year and quarter."""
    with open_database(start(config)) as database:
        filers = database.read(facts.filers).values()
        found = database.read(key_facts, normalise_symbol(ticker)) if ticker else None
    if not ticker:
        rows = [each.model_dump(include={"ticker", "name", "last_filed"}) for each in filers]
        grid = table("ticker", "name", "last filed")
        for row in rows:
            grid.add_row(*map(str, row.values()))
        print_json(rows) if as_json else out.print(grid if rows else "Load some: newsd facts sync")
    elif not found:
        raise NewsdError(f"no facts are loaded for {ticker}; run: newsd facts sync {ticker}")
    elif as_json:
        print_json(found)
    else:
        for period in filter(None, (found.year, found.quarter)):
            name = (
                f"{f'Q{period.quarter} of ' if period.quarter else ''}fiscal {period.fiscal_year}"
            )
            grid = table(f"{found.name}, {name}", f"ended {period.ended}", "on a year before")
            for each in period.figures:
                growth = "" if each.growth_percent is None else f"{each.growth_percent:+.1f}%"
                grid.add_row(each.label, amount(Figure(each.value, each.unit)).en, growth)
            out.print(grid, "")


@app.command()
def remove(ticker: str, config: ConfigOption = None) -> None:
    """Forget a company's facts and filings."""
    context, ticker = start(config), normalise_symbol(ticker)
    with open_database(context) as database:
        if not database.read(facts.filer, ticker):
            raise InputError(f"no facts are loaded for {ticker}")
        database.write(facts.remove, ticker)
    print(f"Removed the facts of {ticker}")


async def _sync(
    context: AppContext, database: Database, named: list[str] | None, *, quiet: bool
) -> tuple[list[LoadResult], list[str]]:
    # Imported here so that the other subcommands do not load aiohttp.
    from newsd.daemon.jobs.facts import FactsJob
    from newsd.net.client import HttpClient

    loaded, failed = [], []
    async with Store(database) as store, HttpClient(context.hosts) as http:
        job = FactsJob(context, store, http, defaultdict(RateLimiter))
        tickers = named or await job.watched()
        if not tickers:
            raise InputError("the watchlist is empty; name a ticker")
        for ticker in tickers:
            try:
                loaded.append(await job.sync_now(ticker))
            except (BlockedError, ConfigError):
                raise
            except (FetchError, InputError) as error:
                print(f"{ticker}: {error}", file=sys.stderr)
                # Funds and foreign listings have no facts, which is no fault in a watchlist.
                if named or not isinstance(error, FetchError) or error.status != 404:
                    failed.append(ticker)
            else:
                if not quiet:
                    print(_in_words(loaded[-1]))
    return loaded, failed


def _in_words(loaded: LoadResult) -> str:
    counts = [f"{count_of(loaded.facts, 'fact')} ({loaded.new_facts:,} new)"]
    counts += [f"{count_of(loaded.passages, 'passage')} of text"] if loaded.passages else []
    counts += [f"{loaded.unreadable:,} unreadable and left out"] if loaded.unreadable else []
    return f"{loaded.ticker} ({loaded.name}): {', '.join(counts)}"
