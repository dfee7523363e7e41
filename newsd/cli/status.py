"""How the daemon and its sources are doing: `newsd status` and `newsd sources`."""

import asyncio
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from newsd.cli.display import out, print_json, say, table, warn
from newsd.cli.options import ConfigOption, JsonOption, open_database, read, start
from newsd.config.editing import add_sources
from newsd.config.paths import usual_config_path
from newsd.core.clock import describe_duration
from newsd.core.errors import InputError
from newsd.core.files import parse_file, read_stream
from newsd.core.lanes import lane_name
from newsd.core.money import format_money
from newsd.core.text import count_of, one_line
from newsd.ops.status import SourceStatus, status_of
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import current_sources, watched_companies
from newsd.sources.catalogue import default_sources_toml
from newsd.sources.kind import Source
from newsd.sources.opml import MAX_OPML_BYTES, Feed, plan_import, read_opml
from newsd.store import sources
from newsd.store.engine.lock import DaemonProcess
from newsd.store.quotes import ServiceState

_HEALTH_STYLES = {
    "ok": "green",
    "waiting": "dim",
    "paused": "dim",
    "failing": "red",
    "blocked": "red",
}

sources_app = typer.Typer(no_args_is_help=True, help="List, pause, resume, try and import sources.")

Names = Annotated[list[str], typer.Argument(metavar="NAME...")]


def status(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show the sources, the queues and the spend."""
    context = start(config)
    found = read(context, status_of, context)
    if as_json:
        print_json(found)
        return
    spend = found.spend
    facts = {
        "Daemon": _describe_daemons(found.workers) + (", NOT WORKING" if found.problems else ""),
        "Database": found.database,
        "Watching": count_of(found.watching, "ticker")
        + (f", and the topics {', '.join(found.topics)}" if found.topics else ""),
        "Analyst": f"{found.analyst} ({', '.join(map(lane_name, found.lanes))})",
        "Skipping": f"{'on' if found.skipping.is_on else 'off'}, as {found.skipping.why}",
        "Waiting": f"{found.inbox} in the inbox, {found.outbox} in the outbox",
        "Today": f"{count_of(spend.calls, 'model call')}, "
        f"{count_of(spend.input_tokens + spend.output_tokens, 'token')}, "
        + format_money(spend.cost_usd)
        + ("" if found.daily_budget_usd is None else f" of {format_money(found.daily_budget_usd)}"),
    }
    if not context.settings.llm:
        del facts["Skipping"]  # it saves only a model's calls
    if found.quote_services:
        facts["Prices"] = "; ".join(
            _describe_service(s, context.now()) for s in found.quote_services
        )
    if spend.unpriced_calls:
        facts["Today"] += f", besides {count_of(spend.unpriced_calls, 'call')} of unknown price"
    for label, fact in facts.items():
        say(f"{label:10}{fact}")
    print()
    _show_sources(found.sources, context.now())
    print()
    for warning in found.warnings:
        warn(warning)


def _describe_daemons(running: Sequence[DaemonProcess]) -> str:
    if len(running) <= 1:
        return f"running (process {running[0].pid})" if running else "not running"
    names = (f"{each.host}:{each.pid}" + (" (owner)" if each.owner else "") for each in running)
    return f"{len(running)} workers: {', '.join(names)}"


def _describe_service(state: ServiceState, now: datetime) -> str:
    ago = describe_duration((now - state.asked_at).total_seconds())
    if not state.error:
        return f"{state.name} answered {ago} ago"
    return f"{state.name} {'blocked' if state.blocked else 'failed'} {ago} ago ({state.error})"


def _show_sources(sources: Sequence[SourceStatus], now: datetime) -> None:
    grid = table("source", "kind", "every", "last answer", "health")
    for source in sources:
        health = Text(source.health, style=_HEALTH_STYLES.get(source.health, "yellow"))
        health = Text.assemble(health, f": {source.detail}" if source.detail else "")
        every, answered = describe_duration(source.every_s), source.last_ok_at
        ago = f"{describe_duration((now - answered).total_seconds())} ago" if answered else "never"
        grid.add_row(source.name, source.kind, every, ago, health)
    out.print(grid)


@sources_app.command("list")
def list_sources(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show each source and its health."""
    context = start(config)
    found = read(context, status_of, context).sources
    print_json(found) if as_json else _show_sources(found, context.now())


@sources_app.command()
def pause(names: Names, config: ConfigOption = None) -> None:
    """Stop polling a source, now and after restarts."""
    _set_paused(names, config, paused=True)


@sources_app.command()
def resume(names: Names, config: ConfigOption = None) -> None:
    """Poll a paused source again."""
    _set_paused(names, config, paused=False)


@sources_app.command()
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
        states, polled = database.read(sources.states), database.read(current_sources, context)
    active = [source for source in polled if source.is_active(states.get(source.name))]
    chosen = _named(names, context) if names else active
    report_checks(asyncio.run(try_sources(context, chosen, companies)), [], as_json=as_json)


@sources_app.command("import")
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
        added = [{"name": each["name"], "kind": each["kind"]} for each in plan.tables]
        print_json({"added": added, "skipped": plan.skipped})
        return
    for each in plan.tables:
        say(f"{'Would add' if dry_run else 'Added'} {each['name']} ({each['kind']})")
    for feed in plan.skipped:
        say(f"Skipped {feed['title']}: {feed['reason']}")
    if plan.tables and not dry_run:
        say(f"Wrote {count_of(len(plan.tables), 'source')} to {path}; restart newsd to poll them.")


@sources_app.command()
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
    """A name with a no-break space can be typed with a plain one."""
    listed = read(context, current_sources, context)
    known = {one_line(each.name): each for each in listed} | {each.name: each for each in listed}
    for name in names:
        if name not in known:
            there = ", ".join(each.name for each in listed) or "none"
            raise InputError(f"no source is named {name!r}; there are {there}")
    return [known[name] for name in names]
