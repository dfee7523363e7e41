"""`newsd traces` and `newsd cost`."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

import typer

from newsd.cli.display import local_time, out, say, table, warn
from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    LimitOption,
    open_database,
    print_json,
    start,
)
from newsd.core.reply import Call
from newsd.llm.usage import Usage, usage_by, usage_of
from newsd.pipeline.context import AppContext
from newsd.store import ledger

DaysOption = Annotated[
    int, typer.Option(min=1, max=3650, help="How many UTC days, today included.")
]
_NO_CALLS = "No model was called in that time."


def traces(
    days: DaysOption = 7,
    limit: LimitOption = 20,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the newest model calls, and each lane's latency."""
    calls = _calls(start(config), days)
    by_lane, newest = usage_by(calls, lambda call: call.caller), calls[::-1][: limit or None]
    if as_json:
        print_json({"by_lane": by_lane, "calls": [_as_trace(call) for call in newest]})
        return
    grid = table("time", "item", "lane", "model", "ms", "tokens in/out", "cost")
    for call in newest:
        reply = call.reply
        tokens = f"{reply.input_tokens or '?'}/{reply.output_tokens or '?'}"
        where = (local_time(call.at), call.item_id, call.caller, reply.model)
        grid.add_row(*where, f"{reply.latency_ms:,}", tokens, _dollars(reply.cost_usd))
    out.print(grid if calls else _NO_CALLS)
    _show("lane", by_lane)


def cost(days: DaysOption = 7, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show tokens and spend, by lane and by day."""
    context = start(config)
    calls = _calls(context, days)
    total = usage_of([call.reply for call in calls])
    by_lane = usage_by(calls, lambda call: call.caller)
    by_day = usage_by(calls, lambda call: str(call.at.date()))
    budget = context.settings.llm.daily_budget_usd if context.settings.llm else None
    if as_json:
        print_json(
            {"total": total, "by_lane": by_lane, "by_day": by_day, "daily_budget_usd": budget}
        )
        return
    say(f"Spent {_dollars(total.cost_usd)} in {days} days." if calls else _NO_CALLS)
    if budget is not None:
        say(f"The budget is ${budget:,.2f} a day.")
    _show("lane", by_lane)
    _show("day", by_day)
    if total.unpriced_calls:
        warn(f"{total.unpriced_calls:,} calls have no price; give one under [llm.prices]")


def _calls(context: AppContext, days: int) -> list[Call]:
    midnight = context.now().replace(hour=0, minute=0, second=0, microsecond=0)
    with open_database(context) as database:
        return database.read(ledger.calls_since, midnight - timedelta(days=days - 1))


def _as_trace(call: Call) -> dict[str, object]:
    about = {"at": call.at, "item_id": call.item_id, "lane": call.caller}
    return about | {name: value for name, value in asdict(call.reply).items() if name != "text"}


def _show(heading: str, groups: Mapping[str, Usage]) -> None:
    grid = table(heading, "calls", "p50 ms", "p95 ms", "tokens in", "cached", "tokens out", "cost")
    for name, used in sorted(groups.items()):
        tokens = (used.input_tokens, used.cached_tokens, used.output_tokens)
        counts = (f"{count:,}" for count in (used.calls, used.p50_ms, used.p95_ms, *tokens))
        priced = used.unpriced_calls < used.calls
        grid.add_row(name, *counts, _dollars(used.cost_usd if priced else None))
    if groups:
        out.print()
        out.print(grid)


def _dollars(amount: float | None) -> str:
    return "?" if amount is None else f"${amount:,.4f}"
