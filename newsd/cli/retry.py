"""`newsd retry`."""

from typing import Annotated

import typer

from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.errors import InputError
from newsd.core.text import count_of, one_line, shorten
from newsd.pipeline.dead_letter import requeue
from newsd.store import item_queries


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
        found = database.read(item_queries.set_aside, text)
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
