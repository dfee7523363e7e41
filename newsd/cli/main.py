"""The `newsd` command. A subcommand's module is imported only when that subcommand runs."""

import gc
import os
import signal
import sys
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from newsd import __version__
from newsd.core.errors import NewsdError, is_out_of_memory

# In the order of `newsd --help`: where in this package each command is, and the first sentence
# of its help. The sentence is repeated here so that listing the commands imports none of them.
COMMANDS = {
    "demo": ("demo:demo", "Run the real pipeline on invented news."),
    "init": ("installation:init", "Write a commented config, asking for what the flags leave out."),
    "run": ("run:run", "Watch the news, and serve the dashboard, until stopped."),
    "worker": ("run:worker", "Share the work with other machines, on PostgreSQL."),
    "analyze": ("analyze:analyze", "Score the headlines in a file."),
    "stories": (
        "stories:stories",
        "List the newest stories: one for each event, with its reports.",
    ),
    "signals": ("listings:signals", "Show the newest signals, with each lane's opinion."),
    "items": ("listings:items", "List the newest items that passed the watchlist."),
    "why": ("listings:why", "Say what became of an item, and why it did or did not alert."),
    "retry": ("listings:retry", "Put items that were set aside back in the inbox."),
    "earnings": ("earnings:earnings", "Show who reports results next, and when."),
    "ask": ("research:ask", "Ask about the news, prices, or a company's figures and filings."),
    "brief": (
        "research:brief",
        "Report what happened to your money and why, and what is coming.",
    ),
    "mcp": ("mcp:mcp", "Let an assistant read your news, as an MCP server."),
    "playbook": (
        "feedback:show_playbook",
        "Show what your feedback has taught, for each ticker and kind of news.",
    ),
    "status": ("status:status", "Show the sources, the queues and the spend."),
    "doctor": (
        "doctor:doctor",
        "Try the config, the database, each source, the prices and the model.",
    ),
    "replay": (
        "replay:replay",
        "Check whether skipping unpicked lanes would have lowered an alert.",
    ),
    "compare": (
        "compare:compare",
        "Score the stored news again under another config, and show what would change.",
    ),
    "traces": ("reports:traces", "Show the newest model calls, and each lane's latency."),
    "cost": ("reports:cost", "Show tokens and spend, by lane and by day."),
    "scorecard": (
        "reports:scorecard",
        "Show how often prices moved after signals, beside the base rate.",
    ),
    "drift": ("reports:drift", "Warn if scores, errors or input have departed from their past."),
    "systemd": ("installation:systemd", "Print a systemd unit for this installation."),
    "eval": ("evaluate:app", "Measure newsd against known answers."),
    "alerts": ("alerts:app", "See, retry, test, preview and snooze alerts."),
    "watch": ("watch:app", "Change or show the watchlist."),
    "portfolio": ("portfolio:app", "Show or change your accounts and positions."),
    "undo": (
        "portfolio:undo",
        "Take back the last change to your holdings, views, rules or watchlist.",
    ),
    "topics": ("rules:topics_app", "Follow a subject, a product or a person."),
    "tickers": ("rules:tickers_app", "Set rules for one ticker."),
    "facts": ("research:facts_app", "Load or show what companies have filed."),
    "views": ("views:app", "Your holdings, goals, risk stance and theses."),
    "feedback": ("feedback:app", "Tell newsd which stories were worth it."),
    "sources": ("status:sources_app", "List, pause, resume, try and import sources."),
    "db": ("installation:db_app", "Look after the database."),
}

_OUT_OF_MEMORY = (
    "newsd: ran out of memory before finishing; what was printed or stored is kept. "
    "Give it more memory, or less to read"
)


class _LazyGroup(TyperGroup):
    """Holds a placeholder for each command, and loads the real one once it is chosen."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.add_command(load_command(args[0]))
        return super().resolve_command(ctx, args)


def load_command(name: str) -> Any:
    """Import a command's function, or its group of subcommands, and build the command."""
    target = resolve_name(f"newsd.cli.{COMMANDS[name][0]}")
    parent = typer.Typer(rich_markup_mode=None)
    if isinstance(target, typer.Typer):
        parent.add_typer(target, name=name)
    else:
        parent.command(name)(target)
    return get_group(parent).commands[name]


app = typer.Typer(
    name="newsd",
    cls=_LazyGroup,
    no_args_is_help=True,
    add_completion=False,
    # Plain help needs no import of rich, and plain tracebacks show no local variables.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"newsd {__version__}")
        raise typer.Exit


@app.callback()
def _newsd(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Watches the news for your stocks and interrupts you only when it matters."""


def main() -> None:
    # Until a command has work to drain there is nothing to lose by leaving at once.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    # A reload that comes while a daemon is starting waits until the daemon can handle it.
    is_daemon = sys.argv[1:2] in (["run"], ["worker"]) and "--once" not in sys.argv
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP] if is_daemon else [])
    if is_daemon:
        from newsd.core.memory import share_one_heap

        share_one_heap()
    # At Python's default of 700, a quarter of a busy run goes on collecting garbage.
    gc.set_threshold(20_000, 5, 5)
    # Headlines and summaries hold characters that the locale's encoding may lack.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except NewsdError as error:
        from newsd.cli.logs import masked
        from newsd.core.text import one_line

        print(f"newsd: {masked(one_line(str(error)))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print(_OUT_OF_MEMORY, file=sys.stderr)
        sys.exit(1)
