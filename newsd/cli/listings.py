"""What newsd has seen, item by item: `newsd signals`, `items`, `why` and `retry`."""

from typing import Annotated

import typer

from newsd.cli.display import card, limited, local_time, out, print_json, say, say_if_cut, table
from newsd.cli.options import ConfigOption, JsonOption, LimitOption, open_database, read, start
from newsd.cli.stories import show_stories
from newsd.core.errors import InputError, NewsdError
from newsd.core.text import count_of, one_line, shorten
from newsd.ops.stories import find_story
from newsd.ops.why import MAX_FOUND, Explanation, explain, why_nothing_fits
from newsd.pipeline.context import AppContext
from newsd.pipeline.dead_letter import requeue
from newsd.store import item_lookup
from newsd.store import items as stored_items
from newsd.store import signals as stored_signals

_NOTHING_YET = "Nothing yet. Fetch some news with: newsd run --once"
_DECISIVE = ("interrupted", "turn")
_ALL = 10**9


def signals(
    limit: LimitOption = 20, config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show the newest signals, with each lane's opinion."""
    context = start(config)
    with limited(lambda count: read(context, stored_signals.newest, count), limit) as found:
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
    context = start(config)
    with limited(lambda count: read(context, stored_items.newest, count), limit) as found:
        if as_json:
            print_json(found)
            return
        rows = ((local_time(i.published_at), i.source, " ".join(i.touches), i.title) for i in found)
        grid = table("published", "source", "tickers", "title", rows=rows)
        out.print(grid if found else _NOTHING_YET)


def why(
    text: Annotated[
        list[str],
        typer.Argument(
            help="A link, a ticker, a piece of a title, or an id of an item or a story."
        ),
    ],
    limit: Annotated[
        int | None,
        typer.Option(min=0, max=_ALL, help=f"How many; 0 for all.  [default: {MAX_FOUND}]"),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what became of an item, and why it did or did not alert."""
    wanted = one_line(" ".join(text))
    if not wanted:
        raise InputError("give a link, a ticker, a piece of a title or an id")
    context = start(config)
    found = read(context, explain, context, wanted, _ALL if limit == 0 else limit)
    if as_json:
        print_json(found)
    if not found:
        raise NewsdError(read(context, why_nothing_fits, context, wanted))
    if not as_json:
        _show_explanations(found, wanted, context)
    say_if_cut(found)


def _show_explanations(found: list[Explanation], wanted: str, context: AppContext) -> None:
    if story := read(context, find_story, wanted):
        show_stories([story], context)
        # In full only the reports that decided something. The rest are listed.
        decisive = [e for e in found if e.part in _DECISIVE or e.item.id == story.lead_id]
        if len(found) > 1:
            out.print(table("published", "part", "title", rows=map(_report_row, found)), "")
        found = decisive
    for each in found:
        say(each.item.title, "bold")
        for step in each.steps:
            say(f"  {step}")
        print()
    if len(found) == 1 and found[0].signal:
        out.print(card(found[0].signal))


def _report_row(report: Explanation) -> tuple[str, ...]:
    part = (report.part or report.outcome).replace("_", " ")
    return local_time(report.item.published_at), part, report.item.title


def retry(
    text: Annotated[
        str | None, typer.Argument(help="An id, a link or a piece of a title. Else all of them.")
    ] = None,
    only_list: Annotated[bool, typer.Option("--list", help="Show them; retry none.")] = False,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put items that were set aside back in the inbox."""
    with open_database(start(config)) as database:
        found = database.read(item_lookup.set_aside, text)
        if text is not None and not found:
            typed = shorten(one_line(text), 60)
            raise InputError(f"no item like {typed!r} is set aside; see: newsd retry --list")
        if not only_list:
            database.write(requeue, [stored.item.id for stored in found])
    if as_json:
        print_json([{"id": s.item.id, "title": s.item.title, "error": s.note} for s in found])
        return
    for stored in found:
        print(f"{stored.item.id}  {one_line(stored.item.title)}\n    {one_line(stored.note or '')}")
    if not found:
        print("No item is set aside.")
    elif not only_list:
        print(f"{count_of(len(found), 'item')} back in the inbox, for `newsd run` to score.")
