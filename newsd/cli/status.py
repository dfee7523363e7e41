"""`newsd status`."""

from collections.abc import Sequence
from datetime import datetime

from rich.text import Text

from newsd.cli.display import ago, out, say, table, warn
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.clock import describe_duration
from newsd.core.lanes import lane_name
from newsd.core.text import count_of
from newsd.ops.status import SourceStatus, status_of
from newsd.store.engine.lock import DaemonProcess

_HEALTH_STYLES = {
    "ok": "green",
    "waiting": "dim",
    "paused": "dim",
    "failing": "red",
    "blocked": "red",
}


def status(config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show the sources, the queues and the spend."""
    context = start(config)
    with open_database(context) as database:
        found = database.read(status_of, context)
    if as_json:
        print_json(found)
        return
    spend = found.spend
    facts = {
        "Daemon": _describe_daemons(found.workers) + (", NOT WORKING" if found.problems else ""),
        "Database": found.database,
        "Watching": count_of(found.watching, "ticker"),
        "Analyst": f"{found.analyst} ({', '.join(map(lane_name, found.lanes))})",
        "Waiting": f"{found.inbox} in the inbox, {found.outbox} in the outbox",
        "Today": f"{count_of(spend.calls, 'model call')}, "
        f"{count_of(spend.input_tokens + spend.output_tokens, 'token')}, ${spend.cost_usd:,.2f}"
        + (f" of ${found.daily_budget_usd:,.2f}" if found.daily_budget_usd is not None else ""),
    }
    for label, fact in facts.items():
        say(f"{label:10}{fact}")
    print()
    show_sources(found.sources, context.now())
    print()
    for warning in found.warnings:
        warn(warning)


def _describe_daemons(running: Sequence[DaemonProcess]) -> str:
    if len(running) <= 1:
        return f"running (process {running[0].pid})" if running else "not running"
    names = (f"{each.host}:{each.pid}" + (" (owner)" if each.owner else "") for each in running)
    return f"{len(running)} workers: {', '.join(names)}"


def show_sources(sources: Sequence[SourceStatus], now: datetime) -> None:
    grid = table("source", "kind", "every", "last answer", "health")
    for source in sources:
        health = Text(source.health, style=_HEALTH_STYLES.get(source.health, "yellow"))
        grid.add_row(
            source.name,
            source.kind,
            describe_duration(source.every_s),
            ago(source.last_ok_at, now),
            Text.assemble(health, f": {source.detail}" if source.detail else ""),
        )
    out.print(grid)
