"""What every command shares."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Concatenate, ParamSpec, TypeVar

import typer
from sqlalchemy import Connection

from newsd.cli.display import show_times_in
from newsd.cli.logs import configure_logs, under_systemd
from newsd.core.errors import InputError
from newsd.pipeline.context import AppContext, load_context
from newsd.store.engine.database import Database
from newsd.store.engine.lock import refuse_if_deleted_in_use
from newsd.store.engine.writer import Store
from newsd.watchlist.symbols import normalise_symbol

P = ParamSpec("P")
T = TypeVar("T")

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The config file. Else $NEWSD_CONFIG, else ~/.config/newsd/config.toml.",
    ),
]
Tickers = Annotated[list[str], typer.Argument(metavar="TICKER...")]
LocalOption = Annotated[bool, typer.Option("--local", help="Use no model, even if one is set.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LimitOption = Annotated[int, typer.Option(min=0, max=10**9, help="How many; 0 for all.")]


def start(config: Path | None, log_level: int = logging.WARNING) -> AppContext:
    """Check the config, route logs through its secrets' mask, and show times in its zone."""
    context = load_context(config)
    configure_logs(context.redact, as_json=under_systemd(), level=log_level)
    show_times_in(context.settings.alerts.zone)
    return context


def start_again(running: AppContext) -> AppContext:
    """Read a daemon's config afresh. The log masks its secrets as well as the old ones."""
    context = replace(load_context(running.config_path), now=running.now)
    running.redact.learn(context.redact)
    return context


def open_database(context: AppContext) -> Database:
    refuse_if_deleted_in_use(context.database)
    return Database(context.database)


def read(
    context: AppContext,
    work: Callable[Concatenate[Connection, P], T],
    *args: P.args,
    **kw: P.kwargs,
) -> T:
    """Open the database for one query."""
    with open_database(context) as database:
        return database.read(work, *args, **kw)


def run_on_store(context: AppContext, work: Callable[[Store], Awaitable[T]]) -> T:
    """Open the database for one coroutine, and run that to its end."""

    async def run() -> T:
        async with Store(database) as store:
            return await work(store)

    with open_database(context) as database:
        return asyncio.run(run())


def parse_tickers(
    typed: Iterable[str], parse: Callable[[str], str] = normalise_symbol
) -> list[str]:
    words = [word for text in typed for word in re.split("[,;，、]", text) if word.strip()]
    if not words:
        raise InputError("no ticker was given")
    return list(dict.fromkeys(map(parse, words)))
