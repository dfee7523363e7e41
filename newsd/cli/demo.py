"""`newsd demo`."""

import asyncio
import logging
import os
import sys
import tempfile
import threading
import webbrowser
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer
from sqlalchemy import Connection

from newsd.alerts.compose import alert_message
from newsd.alerts.delivery.pending import accounts_as_routed
from newsd.alerts.message import Message, plain_text
from newsd.cli.display import card, out, say
from newsd.cli.logs import configure_logs
from newsd.cli.options import ConfigOption
from newsd.cli.run import report, run_once
from newsd.config.load import Config, parse_settings
from newsd.core.clock import system_clock
from newsd.core.errors import NewsdError
from newsd.core.item import Item
from newsd.daemon.factory import open_daemon
from newsd.daemon.service import RunStats, Service
from newsd.demo.world import DemoWorld, demo_world
from newsd.pipeline.context import AppContext, context_from
from newsd.store import outbox, portfolio, signals, watchlist
from newsd.store.engine.database import Database
from newsd.store.portfolio import Holding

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
            held = [Holding(account="Demo", ticker=t, shares=n) for t, n in world.shares.items()]
            database.write(portfolio.save, held)
            _show(database, world, await run_once(context, database))
            await _show_filling_in(context, database, world)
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


async def _show_filling_in(context: AppContext, database: Database, world: DemoWorld) -> None:
    """Poll again, and show the phone's message of the move, the topic and the grown story."""
    now = context.now()
    before = database.read(_messages, now)
    world.is_second_poll = True
    await run_once(context, database)
    for id_, (item, message) in database.read(_messages, now).items():
        if item.facts.move:
            _print("On a phone, a large move names its likely cause:", message)
        elif item.topics:
            _print("A topic of your own needs no ticker:", message)
        elif id_ in before and before[id_][1] != message:
            _print("A story interrupts once:", before[id_][1])
            _print("Its figures and the move then fill in that message, in silence:", message)


def _messages(connection: Connection, now: datetime) -> dict[str, tuple[Item, Message]]:
    alerts = [each for each in outbox.newest(connection) if each.is_signal]
    return {
        each.signal.id: (each.signal.item, alert_message([each], "en", now, {}))
        for each in accounts_as_routed(connection, alerts)
    }


def _print(heading: str, message: Message) -> None:
    say(f"\n{heading}", "bold")
    say(indent(f"{message.title}\n{plain_text(message)}", "  "))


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
