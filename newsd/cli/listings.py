"""`newsd signals` and `newsd items`."""

from newsd.cli.options import (
    ConfigOption,
    JsonOption,
    LimitOption,
    open_database,
    print_json,
    start,
)

_NOTHING_YET = "Nothing yet. Fetch some news with: newsd run --once"


def signals(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show the newest signals, with each lane's opinion."""
    from newsd.store import signals as stored

    with open_database(start(config)) as database:
        found = database.read(stored.newest, limit or None)
    if as_json:
        print_json(found)
        return
    from newsd.cli.card import card
    from newsd.cli.display import out

    for signal in found:
        out.print(card(signal))
    if not found:
        out.print(_NOTHING_YET)


def items(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """List the newest items that passed the watchlist."""
    from newsd.store import items as stored

    with open_database(start(config)) as database:
        found = database.read(stored.newest, limit or None)
    if as_json:
        print_json(found)
        return
    from newsd.cli.display import local_time, out, table

    grid = table("published", "source", "tickers", "title")
    for item in found:
        grid.add_row(local_time(item.published_at), item.source, " ".join(item.touches), item.title)
    out.print(grid if found else _NOTHING_YET)
