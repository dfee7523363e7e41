"""`newsd alerts`."""

import asyncio
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

import typer
from rich.text import Text

from newsd.cli.display import err, local_time, out, print_json, say, say_if_cut, tier
from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    LimitOption,
    Tickers,
    open_database,
    parse_tickers,
    read,
    start,
)
from newsd.config.destinations import DestinationSettings
from newsd.core.errors import InputError
from newsd.core.paging import Window
from newsd.core.text import count_of, one_line
from newsd.ops.deliveries import (
    PREVIEW_DAYS,
    DeliveryReport,
    Preview,
    deliver_now,
    destinations_named,
    previews,
    recent_deliveries,
    why_held,
)
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import watched_companies
from newsd.store import outbox, snoozes
from newsd.store.engine.lock import daemon_lock, daemons
from newsd.store.outbox import DeliveryState

app = typer.Typer(no_args_is_help=True, help="See, retry, test, preview and snooze alerts.")

LONGEST_SNOOZE = timedelta(days=366)
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)")
_STATE_STYLES = {"sent": "green", "failed": "bold red", "waiting": "yellow"}

Names = Annotated[
    list[str] | None, typer.Argument(metavar="[DESTINATION]...", help="All, if none is named.")
]
DestinationOption = Annotated[str | None, typer.Option(metavar="NAME", help="Only this one.")]


@app.command("list")
def list_deliveries(
    state: Annotated[
        list[DeliveryState] | None, typer.Option(help="Only these. Repeatable.")
    ] = None,
    failed: Annotated[bool, typer.Option("--failed", help="Only what was refused.")] = False,
    destination: DestinationOption = None,
    limit: LimitOption = 20,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show deliveries, newest first, and why any is waiting."""
    context = start(config)
    found = read(
        context,
        recent_deliveries,
        context,
        Window(limit or None),
        destination=destination,
        states=state or (),
        is_refused=failed or None,
    )
    print_json(found) if as_json else _show_deliveries(found)
    say_if_cut(found)


@app.command()
def retry(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="All, if none is given.")
    ] = None,
    destination: DestinationOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Try refused deliveries again: now, or through the daemon if it is running."""
    context = start(config)
    destinations = destinations_named(context, [destination] if destination else [])
    with open_database(context) as database:
        for id_ in ids or ():
            if not database.read(outbox.newest, destination=destination, ids=[id_]):
                raise InputError(f"no delivery has the id {id_[:60]!r}; see: newsd alerts list")
        retried = database.write(outbox.retry, context.now(), destination, ids or ())
        by_daemon = bool(database.read(daemons, context.database))
        if retried and not by_daemon:
            with daemon_lock(context.database):
                asyncio.run(deliver_now(context, database, destinations))
        left = database.read(outbox.newest, destination=destination, ids=ids or (), is_refused=True)
        held = database.read(why_held, context, destination, ids or ())
    undelivered = None if by_daemon else len(left)
    if as_json:
        print_json(
            {"retried": retried, "undelivered": undelivered} | ({"held": held} if held else {})
        )
    elif not retried:
        print("Nothing has been refused, so there is nothing to retry.")
    elif by_daemon:
        print(f"The running daemon will try {retried} again{'' if held else ' now'}.")
        for line in held:
            print(line)
    else:
        print(f"Delivered {max(retried - len(left), 0)} of {retried}.")
        errors = dict.fromkeys(f"{each.destination}: {each.last_error}" for each in left)
        for line in (*errors, *held):
            print(line)
    if undelivered:
        raise typer.Exit(1)


@app.command()
def test(names: Names = None, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Send a test message now, whatever the routing and the quiet hours say."""
    # Imported here so that the other subcommands do not load aiohttp.
    from newsd.cli.doctor import report_checks
    from newsd.ops.doctor import try_destinations

    context = start(config)
    destinations = destinations_named(context, names or ())
    report_checks(asyncio.run(try_destinations(context, destinations)), [], as_json=as_json)


@app.command()
def preview(
    names: Names = None,
    days: Annotated[int, typer.Option(min=1, max=366, help="How far to look back.")] = PREVIEW_DAYS,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what this config and these rules would have sent over the last days. Sends nothing."""
    context = start(config)
    destinations = destinations_named(context, names or ())
    found = read(context, previews, context, destinations, days)
    print_json(found) if as_json else show_previews(found, destinations, days)
    if otherwise := found[0].scored_otherwise:
        err.print(
            f"Warning: another model or prompt than this config's scored "
            f"{count_of(otherwise, 'signal')} of these days. A preview calls no model, so it shows "
            f"the recorded answers. To score the news again: "
            f"newsd compare {context.config_path} --config THE_CONFIG_THAT_RAN.toml",
            soft_wrap=True,
        )


@app.command()
def snooze(
    tickers: Annotated[list[str] | None, typer.Argument(metavar="[TICKER]...")] = None,
    duration: Annotated[str, typer.Option("--for", help="Like 90m, 4h, 2d or 1w.")] = "1d",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Send these tickers' alerts to the digest for a while. With none, show what is snoozed."""
    context, length = start(config), _parse_duration(duration)
    if tickers:
        symbols = parse_tickers(tickers)
        with open_database(context) as database:
            watched = {each.ticker for each in database.read(watched_companies, context.tickers)}
            if unknown := [ticker for ticker in symbols if ticker not in watched]:
                raise InputError(f"{unknown[0]} is not on the watchlist")
            database.write(snoozes.start, symbols, context.now() + length)
    _show_snoozes(context, as_json=as_json)


@app.command()
def unsnooze(tickers: Tickers, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """End a snooze early."""
    context, symbols = start(config), parse_tickers(tickers)
    with open_database(context) as database:
        database.write(snoozes.end, symbols)
    _show_snoozes(context, as_json=as_json)


def _parse_duration(text: str) -> timedelta:
    found = _DURATION.fullmatch(text.strip().lower())
    length = timedelta(**{_UNITS[found[2][0]]: float(found[1])}) if found else timedelta()
    if not timedelta() < length <= LONGEST_SNOOZE:
        raise InputError("--for must be a length of time up to a year, like 90m, 4h, 2d or 1w")
    return length


def _show_snoozes(context: AppContext, *, as_json: bool) -> None:
    active = sorted(read(context, snoozes.active, context.now()).items())
    if as_json:
        print_json([{"ticker": ticker, "until": until} for ticker, until in active])
    else:
        lines = (f"{ticker} is snoozed until {local_time(until)}" for ticker, until in active)
        print("\n".join(lines) or "Nothing is snoozed.")


def _show_deliveries(deliveries: list[DeliveryReport]) -> None:
    for each in deliveries:
        state = Text(each.state.replace("_", " "), style=_STATE_STYLES.get(each.state, "dim"))
        what = tier(each.urgency) if each.kind == "signal" else each.kind
        where = f"{local_time(each.queued_at)}  {each.destination}  "
        out.print(Text.assemble(where, state, "  ", what, " ", one_line(each.title)))
        details = [
            each.id,
            each.due_at and f"due {local_time(each.due_at)}",
            each.why,
            each.sent_in not in (None, each.id) and f"with {each.sent_in}",
            each.last_error and f"{count_of(each.attempts, 'attempt')}: {each.last_error}",
        ]
        say(f"  {' · '.join(detail for detail in details if isinstance(detail, str))}", "dim")
    if not deliveries:
        say("No deliveries.")


def show_previews(
    found: Sequence[Preview], destinations: Sequence[DestinationSettings], days: int
) -> None:
    for destination, each in zip(destinations, found, strict=True):
        _show_preview(each, destination, days)


def _show_preview(found: Preview, destination: DestinationSettings, days: int) -> None:
    say(
        f"{found.destination}: {count_of(found.interruptions, 'alert message')} and "
        f"{count_of(found.digests, 'digest')} in {count_of(days, 'day')} "
        f"({found.interruptions_sent} really sent)",
        "bold",
    )
    for message in found.messages:
        when = f"  {message.at.astimezone(destination.zone):%a %m-%d %H:%M}  "
        if message.kind == "digest":
            say(f"{when}digest of {count_of(len(message.signals), 'signal')}", "dim")
            when = " " * len(when)
        for signal in message.signals:
            if message.kind == "digest" and not (signal.topics or signal.rules):
                continue
            topics = "".join(f" [topic {name}]" for name in signal.topics)
            held = signal.rules if message.kind == "digest" else []
            about = one_line(f"{','.join(signal.tickers)} {signal.title}{topics} {' '.join(held)}")
            out.print(Text.assemble(when, tier(signal.urgency), " ", about), soft_wrap=True)
            when = "+ ".rjust(len(when))
