"""`newsd sources`."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.display import say
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.cli.status import show_sources
from newsd.config.editing import add_sources
from newsd.config.paths import usual_config_path
from newsd.core.errors import InputError
from newsd.core.files import parse_file, read_stream
from newsd.core.text import count_of
from newsd.ops.status import status_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.sources.catalogue import default_sources_toml
from newsd.sources.kind import Source
from newsd.sources.opml import MAX_OPML_BYTES, Feed, plan_import, read_opml
from newsd.store import sources

app = typer.Typer(no_args_is_help=True, help="List, pause, resume, try and import sources.")

Names = Annotated[list[str], typer.Argument(metavar="NAME...")]


@app.command("list")
def list_sources(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each source and its health."""
    context = start(config)
    with open_database(context) as database:
        found = database.read(status_of, context).sources
    print_json(found) if as_json else show_sources(found, context.now())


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
    # Imported here so that the other subcommands do not load aiohttp.
    from newsd.cli.doctor import report_checks
    from newsd.ops.doctor import try_sources

    context = start(config)
    with open_database(context) as database:
        companies = database.read(watched_companies, context.tickers)
        states = database.read(sources.states)
    active = [source for source in context.sources if source.is_active(states.get(source.name))]
    chosen = _named(names, context) if names else active
    report_checks(asyncio.run(try_sources(context, chosen, companies)), [], as_json=as_json)


@app.command("import")
def import_feeds(
    file: Annotated[Path, typer.Argument(help="A feed reader's OPML export; - for stdin.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Change nothing.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the feeds in an OPML file to the config."""
    context = start(config)
    names, urls = [each.name for each in context.sources], [each.url for each in context.sources]
    plan = plan_import(_feeds_in(file), names, urls)
    path = context.config_path or usual_config_path()
    if plan.tables and not dry_run:
        add_sources(path, plan.tables, default_sources_toml())
    if as_json:
        # A private feed's address holds its token, so addresses go only into the config.
        added = [{"name": table["name"], "kind": table["kind"]} for table in plan.tables]
        print_json({"added": added, "skipped": plan.skipped})
        return
    for table in plan.tables:
        say(f"{'Would add' if dry_run else 'Added'} {table['name']} ({table['kind']})")
    for feed in plan.skipped:
        say(f"Skipped {feed['title']}: {feed['reason']}")
    if plan.tables and not dry_run:
        say(f"Wrote {count_of(len(plan.tables), 'source')} to {path}; restart newsd to poll them.")


@app.command()
def defaults(config: ConfigOption = None) -> None:
    """Print the default sources as TOML, to copy into a config and add to."""
    print(f"\n{default_sources_toml()}", end="")


def _feeds_in(file: Path) -> list[Feed]:
    if str(file) != "-":
        return parse_file(file, MAX_OPML_BYTES, read_opml)
    data = read_stream(sys.stdin.buffer, MAX_OPML_BYTES, "the input")
    try:
        return read_opml(data)
    except InputError as error:
        raise InputError(f"standard input: {error}") from None


def _set_paused(names: Sequence[str], config: Path | None, *, paused: bool) -> None:
    context = start(config)
    chosen = _named(names, context)
    with open_database(context) as database:
        for source in chosen:
            database.write(sources.set_paused, source.name, paused)
            still_off = f", but it {source.off}" if source.off and not paused else ""
            print(f"{'Paused' if paused else 'Resumed'} {source.name}{still_off}")


def _named(names: Sequence[str], context: AppContext) -> list[Source]:
    known = {source.name: source for source in context.sources}
    for name in names:
        if name not in known:
            raise InputError(f"no source is named {name!r}; there are {', '.join(known) or 'none'}")
    return [known[name] for name in names]
