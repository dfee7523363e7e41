"""`newsd scorecard`."""

import math
from typing import Annotated

import typer

from newsd.cli.display import local_time, out, say, table, warn
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.errors import InputError
from newsd.core.lanes import lane_name
from newsd.learning.scorecard import (
    HIT_FROM_PCT,
    HorizonCard,
    Scorecard,
    ScorecardRow,
    read_scorecard,
)
from newsd.store.outcomes import Horizon

_TITLES = {"hour": "After an hour of trading", "close": "At the next close"}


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
    with open_database(context) as database:
        found = database.read(read_scorecard, context.now(), days, hit_from_pct)
    print_json(found) if as_json else _show(found, prices_on=context.settings.prices.enabled)


def _show(found: Scorecard, *, prices_on: bool) -> None:
    cards = [card for card in found.horizons if card.overall.signals or card.without_prices]
    for card in cards:
        _show_horizon(card, found.benchmark)
    if cards:
        say("Hits count each stock once a day. A lane's row is what it rated ALERT or higher.")
        say("Base rate: the same stocks, over the same hours of the 20 trading days before.")
    else:
        say("No outcomes yet. `newsd run` records each one an hour of trading after its signal.")
    last = found.last_price_request
    if not prices_on:
        warn("[prices] is disabled, so no outcomes are being recorded.")
    elif last and last.quiet_until:
        warn(f"no prices: {last.error}. The next try is after {local_time(last.quiet_until)}.")


def _show_horizon(card: HorizonCard, benchmark: str) -> None:
    hit = f"a hit is {card.hit_from_pct:g}% or more against {benchmark}, either way"
    say(f"{_TITLES[card.horizon]}: {hit}", "bold")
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
