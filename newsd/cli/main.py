"""The `newsd` command."""

import gc
import os
import signal
import sys
from typing import Annotated

import typer

from newsd import __version__
from newsd.cli import (
    alerts,
    analyze,
    ask,
    brief,
    db,
    demo,
    doctor,
    drift,
    evaluate,
    facts,
    feedback,
    init,
    listings,
    replay,
    retry,
    run,
    scorecard,
    sources,
    spend,
    status,
    systemd,
    views,
    watch,
    why,
    worker,
)
from newsd.core.errors import NewsdError

app = typer.Typer(
    name="newsd",
    no_args_is_help=True,
    add_completion=False,
    # Plain help needs no import of rich, and plain tracebacks show no local variables.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    demo.demo,
    init.init,
    run.run,
    worker.worker,
    analyze.analyze,
    listings.signals,
    listings.items,
    why.why,
    retry.retry,
    ask.ask,
    brief.brief,
    feedback.playbook,
    status.status,
    doctor.doctor,
    replay.replay,
    spend.traces,
    spend.cost,
    scorecard.scorecard,
    drift.drift,
    systemd.systemd,
):
    app.command()(command)
app.add_typer(evaluate.app, name="eval")
app.add_typer(alerts.app, name="alerts")
app.add_typer(watch.app, name="watch")
app.add_typer(facts.app, name="facts")
app.add_typer(views.app, name="views")
app.add_typer(feedback.app, name="feedback")
app.add_typer(sources.app, name="sources")
app.add_typer(db.app, name="db")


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
    # At Python's default of 700, a quarter of a busy run goes on collecting garbage.
    gc.set_threshold(20_000, 5, 5)
    # Headlines and summaries hold characters that the locale's encoding may lack.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except NewsdError as error:
        from newsd.core.text import one_line

        print(f"newsd: {one_line(str(error))}", file=sys.stderr)
        sys.exit(error.exit_status)
