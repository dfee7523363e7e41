"""`newsd demo`."""

import asyncio
import logging
import os
import sys
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.display import card, out, say
from newsd.cli.logs import configure_logs
from newsd.cli.options import ConfigOption
from newsd.cli.run import report, run_once
from newsd.config.load import Config, parse_settings
from newsd.core.clock import system_clock
from newsd.core.errors import NewsdError
from newsd.daemon.factory import open_daemon
from newsd.daemon.service import RunStats, Service
from newsd.demo.world import DemoWorld, demo_world
from newsd.pipeline.context import context_from
from newsd.store import signals, watchlist
from newsd.store.engine.database import Database

_BANNER = "This is a demo. Every company, headline and price is invented."
_NEXT_STEPS = "\nFor your own stocks: newsd init, then newsd run"


def demo(
    serve: Annotated[
        bool | None,
        typer.Option(
            "--serve/--no-serve",
            help="Stay up and serve the dashboard.  [default: only in a terminal]",
            show_default=False,
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 for any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="In a terminal, open the dashboard.")] = True,
    config: ConfigOption = None,
) -> None:
    """Run the real pipeline on invented news. Needs no network, and uses no config."""
    in_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    dashboard_port = port if serve or (serve is None and in_terminal) else None
    with tempfile.TemporaryDirectory(prefix="newsd-demo-") as folder:
        path = Path(folder) / "demo.db"
        asyncio.run(_demo(path, dashboard_port, opens_browser=browser and in_terminal))


async def _demo(database_path: Path, dashboard_port: int | None, *, opens_browser: bool) -> None:
    say("Demo: every company and headline below is invented, and served from this machine.\n")
    async with demo_world(system_clock, dashboard_port) as world:
        context = context_from(Config(parse_settings(world.config_toml, {}), None, database_path))
        configure_logs(context.redact, as_json=False, level=logging.WARNING)
        with Database(database_path) as database:
            watches = [watchlist.Watch(ticker=t, name=name) for t, name in world.companies.items()]
            database.write(watchlist.add, watches)
            _show(database, world, await run_once(context, database))
            if dashboard_port is None:
                say("\nTo see the dashboard: newsd demo --serve")
            else:
                async with open_daemon(context, database) as service:
                    await _stay_up(service, opens_browser=opens_browser)
    say(_NEXT_STEPS)


def _show(database: Database, world: DemoWorld, stats: RunStats) -> None:
    for signal in sorted(database.read(signals.newest, None), key=lambda each: each.urgency.rank):
        if signal.timing.may_alert:
            out.print(card(signal))
    if not world.webhooks:
        raise NewsdError("the demo's webhook received nothing")
    for headers in world.webhooks:
        signature = headers["webhook-signature"][:14]
        say(
            f"Webhook delivered: POST /hook  id {headers['webhook-id']}  signed {signature}…",
            "green",
        )
    report(stats)


async def _stay_up(service: Service, *, opens_browser: bool) -> None:
    # Imported here so that a run with no dashboard does not load it.
    from newsd.web.server import serving

    async with serving(service.controls, _BANNER) as address:
        say(f"\nThe dashboard is at {address} (Ctrl-C ends the demo)", "bold")
        if opens_browser and _has_a_desktop():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await service.run_forever()


def _has_a_desktop() -> bool:
    """Without one, a text browser would take the terminal over."""
    return sys.platform != "linux" or bool(os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"))
