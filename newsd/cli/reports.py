"""Reports on the last days: `newsd traces`, `cost`, `scorecard` and `drift`."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

import typer

from newsd.cli.display import local_time, out, print_json, say, say_if_cut, table, warn
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, read, start
from newsd.core.errors import InputError
from newsd.core.lanes import lane_name
from newsd.core.money import format_money
from newsd.core.paging import Excerpt, Window
from newsd.core.reply import Call
from newsd.core.text import count_of, one_line
from newsd.learning.drift import MIN_SIGNALS, DriftReport, read_drift
from newsd.learning.scorecard import (
    HIT_FROM_PCT,
    HorizonCard,
    Scorecard,
    ScorecardRow,
    read_scorecard,
)
from newsd.llm.usage import Usage, usage_by, usage_of
from newsd.pipeline.context import AppContext
from newsd.store import ledger
from newsd.store.outcomes import Horizon

DaysOption = Annotated[
    int, typer.Option(min=1, max=3650, help="How many UTC days, today included.")
]
_NO_CALLS = "No model was called in that time."
_HORIZON_TITLES = {"hour": "After an hour of trading", "close": "At the next close"}
_DRIFT_FORMATS = {"score": ".2f", "share": ".1%", "per_day": ",.1f"}


def traces(
    days: DaysOption = 7,
    limit: LimitOption = 20,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the newest model calls, and each lane's latency."""
    calls = _calls(start(config), days)
    by_lane = usage_by(calls, lambda call: call.caller)
    newest = Excerpt(calls[::-1][: limit or None], Window(limit or None), len(calls))
    say_if_cut(newest)
    if as_json:
        print_json({"by_lane": by_lane, "calls": [_as_trace(call) for call in newest]})
        return
    grid = table("time", "item", "lane", "model", "ms", "tokens in/out", "cost")
    for call in newest:
        reply = call.reply
        tokens = f"{reply.input_tokens or '?'}/{reply.output_tokens or '?'}"
        where = (local_time(call.at), call.item_id, call.caller, reply.model)
        grid.add_row(*where, f"{reply.latency_ms:,}", tokens, _cost(reply.cost_usd))
    out.print(grid if calls else _NO_CALLS)
    _show_usage("lane", by_lane)


def cost(days: DaysOption = 7, config: ConfigOption = None, as_json: JsonOption = False) -> None:
    """Show tokens and spend, by lane and by day."""
    context = start(config)
    calls = _calls(context, days)
    total = usage_of([call.reply for call in calls])
    by_lane = usage_by(calls, lambda call: call.caller)
    by_day = usage_by(calls, lambda call: str(call.at.date()))
    budget = context.settings.llm.daily_budget_usd if context.settings.llm else None
    if as_json:
        spent = {"total": total, "by_lane": by_lane, "by_day": by_day}
        print_json(spent | {"daily_budget_usd": budget})
        return
    say(f"Spent {_cost(total.cost_usd)} in {days} days." if calls else _NO_CALLS)
    if budget is not None:
        say(f"The budget is {format_money(budget)} a day.")
    _show_usage("lane", by_lane)
    _show_usage("day", by_day)
    if total.unpriced_calls:
        warn(f"{total.unpriced_calls:,} calls have no price; give one under [llm.prices]")


def _calls(context: AppContext, days: int) -> list[Call]:
    midnight = context.now().replace(hour=0, minute=0, second=0, microsecond=0)
    return read(context, ledger.calls_since, midnight - timedelta(days=days - 1))


def _as_trace(call: Call) -> dict[str, object]:
    about = {"at": call.at, "item_id": call.item_id, "lane": call.caller}
    return about | {name: value for name, value in asdict(call.reply).items() if name != "text"}


def _show_usage(heading: str, groups: Mapping[str, Usage]) -> None:
    grid = table(heading, "calls", "p50 ms", "p95 ms", "tokens in", "cached", "tokens out", "cost")
    for name, used in sorted(groups.items()):
        tokens = (used.input_tokens, used.cached_tokens, used.output_tokens)
        counts = (f"{count:,}" for count in (used.calls, used.p50_ms, used.p95_ms, *tokens))
        priced = used.unpriced_calls < used.calls
        grid.add_row(name, *counts, _cost(used.cost_usd if priced else None))
    if groups:
        out.print("", grid)


def _cost(amount: float | None) -> str:
    return "?" if amount is None else format_money(amount)


def scorecard(
    days: Annotated[int, typer.Option(min=1, max=36500, help="How far back to look.")] = 90,
    hour_move: Annotated[
        float | None, typer.Option(metavar="PCT", help="A hit after an hour.  [default: 1]")
    ] = None,
    close_move: Annotated[
        float | None, typer.Option(metavar="PCT", help="A hit at the next close.  [default: 2]")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show how often prices moved after signals, beside the base rate."""
    hit_from_pct = dict(HIT_FROM_PCT)
    for horizon, given in ((Horizon.HOUR, hour_move), (Horizon.CLOSE, close_move)):
        if given is not None:
            if not 0 < given < math.inf:
                raise InputError(f"--{horizon}-move must be a percentage above 0, such as 1.5")
            hit_from_pct[horizon] = given
    context = start(config)
    found = read(context, read_scorecard, context.now(), days, hit_from_pct)
    print_json(found) if as_json else _show_scorecard(found, context)


def _show_scorecard(found: Scorecard, context: AppContext) -> None:
    cards = [card for card in found.horizons if card.overall.signals or card.without_prices]
    for card in cards:
        _show_horizon(card, found.benchmark)
    if cards:
        say("Hits count each stock once a day. A lane's row is what it rated ALERT or higher.")
        say("Base rate: the same stocks, over the same hours of the 20 trading days before.")
    else:
        say("No outcomes yet. `newsd run` records each one an hour of trading after its signal.")
    last = found.last_price_request
    if not context.settings.prices.enabled:
        warn("[prices] is disabled, so no outcomes are being recorded.")
    elif last and last.quiet_until:
        warn(f"no prices: {last.error}. The next try is after {local_time(last.quiet_until)}.")


def _show_horizon(card: HorizonCard, benchmark: str) -> None:
    against = f"against {benchmark} (abroad, the local index)"
    hit = f"a hit is {card.hit_from_pct:g}% or more {against}, either way"
    say(f"{_HORIZON_TITLES[card.horizon]}: {hit}", "bold")
    grid = table("", "signals", "hit rate", "95% range", "base rate", "median")
    grid.add_row("all", *_cells(card.overall))
    for rows in (card.by_tier, card.by_lane, card.by_source):
        grid.add_section()
        for row in rows:
            grid.add_row(lane_name(row.name) if rows is card.by_lane else row.name, *_cells(row))
    out.print(grid)
    if card.without_prices:
        say(f"Left out for want of prices: {card.without_prices:,}")
    print()


def _cells(row: ScorecardRow) -> tuple[str, ...]:
    return (
        f"{row.signals:,}",
        row.hits.in_words,
        row.hits.interval,
        "–" if row.base_rate is None else f"{row.base_rate:.0%}",
        "–" if row.median_move_pct is None else f"{row.median_move_pct:.1f}%",
    )


def drift(
    days: Annotated[int, typer.Option(min=1, max=365, help="The recent days to examine.")] = 7,
    against: Annotated[
        int, typer.Option(min=1, max=3650, help="The days before those, to compare with.")
    ] = 28,
    show_all: Annotated[bool, typer.Option("--all", help="Show what held steady too.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Warn if scores, errors or input have departed from their past."""
    context = start(config)
    report = read(context, read_drift, context.now(), days, against)
    print_json(report) if as_json else _show_drift(report, days, against, show_all=show_all)
    if report.status == "drifted":
        raise typer.Exit(1)


def _show_drift(report: DriftReport, days: int, against: int, *, show_all: bool) -> None:
    say(
        f"{count_of(report.recent.signals, 'signal')} in the last {count_of(days, 'day')}, "
        f"against {report.before.signals:,} in the {count_of(against, 'day')} before."
    )
    grid = table("area", "measure", "before", "recent", "")
    for each in report.comparisons:
        if each.drifted or show_all:
            figures = (format(n, _DRIFT_FORMATS[each.unit]) for n in (each.before, each.recent))
            grid.add_row(each.area, one_line(each.measure), *figures, "drifted" * each.drifted)
    if grid.rows:
        out.print("", grid, "")
    measures = count_of(len(report.comparisons), "measure")
    if report.status == "drifted":
        warn(f"{sum(each.drifted for each in report.comparisons)} of {measures} drifted.")
    elif report.status == "steady":
        say(f"No drift in {measures}.", "green")
    else:
        say(f"Too few to compare: each period needs {MIN_SIGNALS} signals.")
