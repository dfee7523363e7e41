"""`newsd sources`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.errors import InputError

if TYPE_CHECKING:
    from newsd.daemon.setup import Setup
    from newsd.sources.kind import Source

app = typer.Typer(no_args_is_help=True, help="List, pause, resume and try the sources.")

Names = Annotated[list[str], typer.Argument(metavar="NAME...")]


@app.command("list")
def list_sources(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each source and its health."""
    from newsd.cli.status import show_sources
    from newsd.daemon.status import status_of

    setup = start(config)
    with open_database(setup) as database:
        found = database.read(status_of, setup).sources
    print_json(found) if as_json else show_sources(found, setup.now())


@app.command()
def pause(names: Names, config: ConfigOption = None) -> None:
    """Stop polling a source, now and after restarts."""
    _set_paused(names, config, paused=True)


@app.command()
def resume(names: Names, config: ConfigOption = None) -> None:
    """Poll a paused source again."""
    _set_paused(names, config, paused=False)


@app.command()
def test(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Poll the named sources, or all active ones, and store nothing."""
    import asyncio

    from newsd.cli.doctor import conclude
    from newsd.daemon.doctor import try_sources
    from newsd.daemon.watching import watched_companies
    from newsd.store import sources

    setup = start(config)
    with open_database(setup) as database:
        companies = database.read(watched_companies, setup.tickers)
        states = database.read(sources.states)
    active = [source for source in setup.sources if source.is_active(states.get(source.name))]
    chosen = _named(names, setup) if names else active
    conclude(asyncio.run(try_sources(setup, chosen, companies)), [], as_json=as_json)


@app.command()
def defaults(config: ConfigOption = None) -> None:
    """Print the default sources as TOML, to copy into a config and add to."""
    from newsd.sources.catalogue import default_sources_toml

    print(f"\n{default_sources_toml()}", end="")


def _set_paused(names: Sequence[str], config: Path | None, *, paused: bool) -> None:
    from newsd.store import sources

    setup = start(config)
    chosen = _named(names, setup)
    with open_database(setup) as database:
        for source in chosen:
            database.write(sources.set_paused, source.name, paused)
            still_off = f", but it {source.off}" if source.off and not paused else ""
            print(f"{'Paused' if paused else 'Resumed'} {source.name}{still_off}")


def _named(names: Sequence[str], setup: "Setup") -> "list[Source]":
    known = {source.name: source for source in setup.sources}
    for name in names:
        if name not in known:
            raise InputError(f"no source is named {name!r}; there are {', '.join(known) or 'none'}")
    return [known[name] for name in names]
