"""The files of an installation: `newsd init`, `systemd` and `db`."""

import asyncio
import getpass
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from newsd.cli.display import print_json
from newsd.cli.options import ConfigOption, JsonOption, open_database, parse_tickers, start
from newsd.config.addresses import is_bot_token, kind_of_address
from newsd.config.editing import starter_config
from newsd.config.load import parse_settings
from newsd.config.paths import chosen_config_path, database_location, state_home, usual_config_path
from newsd.config.providers import catalogue
from newsd.config.settings import Settings
from newsd.config.unit import render_unit
from newsd.core.errors import FetchError, InputError, NewsdError
from newsd.core.money import format_money
from newsd.core.text import count_of
from newsd.pipeline.context import STARTER_WATCHLIST, AppContext
from newsd.store.engine.backup import back_up, check_backup, restore
from newsd.store.engine.copying import copy_database
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.lock import daemon_lock

_NO_PROVIDER = ("none", "no", "n", "local")
_TO_FIND_THE_CHAT = "write to your bot, then open https://api.telegram.org/bot<token>/getUpdates"

db_app = typer.Typer(no_args_is_help=True, help="Look after the database.")


def init(
    watchlist: Annotated[str | None, typer.Option(help="Tickers, like NVDA,AAPL.")] = None,
    contact: Annotated[str | None, typer.Option(help="Your name and e-mail, for SEC.")] = None,
    webhook: Annotated[
        str | None,
        typer.Option(
            "--webhook",
            "--destination",
            help="Where alerts go: a Slack, Discord, ntfy or other URL, or a Telegram bot's token.",
        ),
    ] = None,
    chat_id: Annotated[str | None, typer.Option(help="The chat, for Telegram.")] = None,
    secret: Annotated[
        str | None, typer.Option(help="Signs the webhook: whsec_..., or '${NAME}'.")
    ] = None,
    provider: Annotated[
        str | None, typer.Option(help=f"Use a model from: {', '.join(catalogue().providers)}.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Another of that provider's models.")] = None,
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
    asking = not yes and (sys.stdin.isatty() or not any((watchlist, contact, webhook, provider)))
    if asking:
        watchlist = watchlist or _ask("Tickers to watch", ", ".join(STARTER_WATCHLIST))
        contact = contact or _ask("Your name and e-mail, which SEC requires (blank: no filings)")
        webhook = webhook or _ask(
            "Address for alerts: Slack, Discord, ntfy or a webhook, or a Telegram bot's token "
            "(blank: terminal only)"
        )
        if _lacks_chat(webhook):
            chat_id = chat_id or _ask(f"Telegram chat id ({_TO_FIND_THE_CHAT})")
        if webhook and test_alert is None:
            test_alert = _ask("Send a test alert? (y/n)", "y", at_end="n").lower().startswith("y")
        provider = provider or _ask_for_provider()

    tickers = parse_tickers(watchlist.split()) if watchlist else list(STARTER_WATCHLIST)
    llm = _preset(provider, model)
    destination = _destination(webhook, secret, chat_id) if webhook else {}
    text = starter_config(tickers, contact, destination, llm)
    key_variable = llm.get("api_key", "").strip("${}")
    settings = parse_settings(text, {**os.environ, key_variable: "may-be-set-later"})
    _write_privately(path, text)
    print(f"Wrote {path}")
    if destination:
        print(f'Alerts go to a destination with kind = "{destination["kind"]}".')
    if budget := llm.get("daily_budget_usd"):
        most = format_money(budget, zero_cents=False)
        print(f"It uses {llm['model']}, and spends at most {most} a day.")
    if key_variable and not os.environ.get(key_variable):
        print(f"Put your key in the environment first: export {key_variable}=...")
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


def _destination(address: str, secret: str | None, chat_id: str | None) -> dict[str, str]:
    """The `[[destinations]]` table to write. A `${NAME}` stays, but its value decides the kind."""
    if _lacks_chat(address) and not chat_id:
        raise InputError(f"Telegram needs --chat-id: {_TO_FIND_THE_CHAT}")
    expanded = os.path.expandvars(address)
    kind, key = kind_of_address(expanded), "token" if is_bot_token(expanded) else "url"
    keys = {"name": kind, "kind": kind, key: address, "secret": secret, "chat_id": chat_id}
    return {key: value.strip() for key, value in keys.items() if value}


def _lacks_chat(address: str) -> bool:
    address = os.path.expandvars(address)
    return kind_of_address(address) == "telegram" and "chat_id=" not in address


def _ask_for_provider() -> str:
    names = catalogue().providers
    question = f"A model to score the news: {', '.join(names)} (blank: the free local analyst)"
    while (answer := _ask(question).lower()) not in (*names, "", *_NO_PROVIDER):
        print(f"There is no preset called {answer!r}.")
    return answer


def _preset(provider: str | None, model: str | None) -> dict[str, Any]:
    """The `[llm]` table to write, which is empty for the local analyst."""
    known, name = catalogue().providers, (provider or "").strip().lower()
    if name in known:
        return known[name].preset(model)
    if model or name not in ("", *_NO_PROVIDER):
        raise InputError(f"--provider must be one of {', '.join(known)}")
    return {}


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
        advice = asyncio.run(send_test(settings.destinations[0], settings.network.allow_hosts))
    except FetchError as error:
        raise NewsdError(f"the config is saved, but the test alert failed: {error}") from None
    print(f"The test alert was delivered{f', but {advice}' if advice else ''}.")


def systemd(config: ConfigOption = None) -> None:
    """Print a systemd unit for this installation."""
    context = start(config)
    command = [sys.executable, "-m", "newsd", "run"]
    if context.config_path:
        command += ["--config", str(context.config_path.resolve())]
    # The unit names this folder as writable, and systemd will not start it if it is missing.
    open_database(context).close()
    print(render_unit(command, getpass.getuser(), context.database, state_home()), end="")


@db_app.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A file or folder. By default, beside the database.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the database to one file. The daemon may be running."""
    context = start(config)
    database = _sqlite_file(context, "pg_dump")
    open_database(context).close()
    target = (file or database.parent).expanduser()
    if target.is_dir():
        target /= f"{database.stem}-{context.now():%Y%m%d-%H%M%S}.db"
    if target.resolve() == database:
        raise InputError(f"{target} is the database itself; name another file")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}")
    if target.exists() and target.stat().st_size:
        check_backup(target)  # nothing but an earlier backup is overwritten
    back_up(database, target)
    print_json({"backup": str(target)}) if as_json else print(f"Wrote {target}")


@db_app.command("restore")
def restore_backup(
    file: Annotated[Path, typer.Argument(help="A file written by `newsd db backup`.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a backup in the database's place. Stop the daemon first."""
    context = start(config)
    database = _sqlite_file(context, "pg_restore")
    check_backup(file)
    replaced = database.with_name(f"{database.name}.replaced-{context.now():%Y%m%d-%H%M%S}")
    with daemon_lock(database):
        restore(file, database, replaced)
        open_database(context).close()
    kept = str(replaced) if replaced.exists() else None
    if as_json:
        print_json({"restored": str(file), "previous": kept})
    else:
        print(f"Restored {file}." + (f" The previous database is kept as {kept}" if kept else ""))


@db_app.command()
def copy(
    target: Annotated[
        str,
        typer.Argument(metavar="URL", help="A new database, like postgresql://newsd@host/newsd"),
    ],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy everything from the config's database into another. Stop newsd first."""
    context, location = start(config), database_location(target, None)
    if location == context.database:
        raise InputError(f"the config already names {location}; copy first, then change it")
    if not database_exists(context.database):
        raise InputError(f"there is nothing to copy: {context.database} has not been used yet")
    with (
        daemon_lock(context.database),
        daemon_lock(location),
        open_database(context) as source,
        Database(location) as copied_to,
    ):
        rows = copy_database(source, copied_to)
    if as_json:
        print_json({"database": str(location), "rows": rows})
    else:
        print(f"Copied {count_of(sum(rows.values()), 'row')} to {location}.")
        print("Now set `database` in the config to that address. The old database is unchanged.")


def _sqlite_file(context: AppContext, instead: str) -> Path:
    if not isinstance(context.database, Path):
        raise InputError(f"this is for SQLite; on PostgreSQL use {instead}")
    return context.database
