"""`newsd init`."""

import asyncio
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.options import ConfigOption, parse_tickers
from newsd.config.editing import starter_config
from newsd.config.load import parse_settings
from newsd.config.paths import chosen_config_path, usual_config_path
from newsd.config.settings import Settings
from newsd.core.errors import FetchError, InputError, NewsdError
from newsd.pipeline.context import STARTER_WATCHLIST


def init(
    watchlist: Annotated[str | None, typer.Option(help="Tickers, like NVDA,AAPL.")] = None,
    contact: Annotated[str | None, typer.Option(help="Your name and e-mail, for SEC.")] = None,
    webhook: Annotated[
        str | None, typer.Option("--webhook", "--destination", help="The URL to send alerts to.")
    ] = None,
    secret: Annotated[
        str | None, typer.Option(help="Signs the webhook: whsec_..., or '${NAME}'.")
    ] = None,
    test_alert: Annotated[
        bool | None, typer.Option("--test-alert/--no-test-alert", help="Send a test alert.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing config.")] = False,
    config: ConfigOption = None,
) -> None:
    """Write a commented config, asking for what the flags leave out."""
    path = chosen_config_path(config) or usual_config_path()
    if path.exists() and not force:
        raise InputError(f"{path} already exists; edit it, or replace it with --force")
    # A script that gives flags is not kept waiting for the rest.
    asking = not yes and (sys.stdin.isatty() or not any((watchlist, contact, webhook)))
    if asking:
        watchlist = watchlist or _ask("Tickers to watch", ", ".join(STARTER_WATCHLIST))
        contact = contact or _ask("Your name and e-mail, which SEC requires (blank: no filings)")
        webhook = webhook or _ask("Webhook URL for alerts (blank: terminal only)")

    tickers = parse_tickers(watchlist.split()) if watchlist else list(STARTER_WATCHLIST)
    text = starter_config(tickers, contact, webhook, secret)
    settings = parse_settings(text, os.environ)
    _write_privately(path, text)
    print(f"Wrote {path}")
    if webhook and test_alert is None and asking:
        test_alert = _ask("Send a test alert now? (y/n)", "y", at_end="n").lower().startswith("y")
    if webhook and test_alert:
        _send_test_alert(settings)
    where = "" if path == usual_config_path() else f" --config {path}"
    print(f"Next: newsd doctor{where}, then newsd run{where}")


def _ask(question: str, default: str = "", at_end: str | None = None) -> str:
    try:
        return input(f"{question}{f' [{default}]' if default else ''}: ").strip() or default
    except EOFError:
        print()
        return at_end or default


def _write_privately(path: Path, text: str) -> None:
    """Write the file for its owner alone, as a webhook's address is a secret."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.chmod(0o600)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def _send_test_alert(settings: Settings) -> None:
    # Imported here so that aiohttp is loaded only if there is something to send.
    from newsd.alerts.channels.catalogue import send_test

    try:
        asyncio.run(send_test(settings.destinations[0], settings.network.allow_hosts))
    except FetchError as error:
        raise NewsdError(f"the config is saved, but the test alert failed: {error}") from None
    print("The test alert was delivered.")
