"""What every command shares."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from newsd.pipeline.context import AppContext
    from newsd.store.engine.database import Database

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The config file. Else $NEWSD_CONFIG, else ~/.config/newsd/config.toml.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
LimitOption = Annotated[int, typer.Option(min=0, max=10**9, help="How many; 0 for all.")]


def start(config: Path | None, log_level: int = logging.WARNING) -> "AppContext":
    """Check the config, and route logs through its secrets' mask."""
    from newsd.cli.logs import configure_logs, under_systemd
    from newsd.pipeline.context import load_context

    context = load_context(config)
    configure_logs(context.redact, as_json=under_systemd(), level=log_level)
    return context


def start_again(running: "AppContext") -> "AppContext":
    """Read a daemon's config afresh. The log masks its secrets as well as the old ones."""
    from dataclasses import replace

    from newsd.pipeline.context import load_context

    context = replace(load_context(running.config_path), now=running.now)
    running.redact.learn(context.redact)
    return context


def open_database(context: "AppContext") -> "Database":
    from newsd.store.engine.database import Database

    return Database(context.database)


def print_json(value: object) -> None:
    """Takes our records and dataclasses as well as plain values."""
    from pydantic_core import to_json

    print(to_json(value).decode())
