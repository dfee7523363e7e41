"""`newsd signals` and `newsd items`."""

from newsd.cli.card import card
from newsd.cli.display import local_time, out, table
from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    LimitOption,
    open_database,
    print_json,
    start,
)
from newsd.store import items as stored_items
from newsd.store import signals as stored_signals

_NOTHING_YET = "Nothing yet. Fetch some news with: newsd run --once"


def signals(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show the newest signals, with each lane's opinion."""
    with open_database(start(config)) as database:
        found = database.read(stored_signals.newest, limit or None)
    if as_json:
        print_json(found)
        return
    for signal in found:
        out.print(card(signal))
    if not found:
        out.print(_NOTHING_YET)


def items(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the newest items that passed the watchlist."""
    with open_database(start(config)) as database:
        found = database.read(stored_items.newest, limit or None)
    if as_json:
        print_json(found)
        return
    grid = table("published", "source", "tickers", "title")
    for item in found:
        grid.add_row(local_time(item.published_at), item.source, " ".join(item.touches), item.title)
    out.print(grid if found else _NOTHING_YET)
