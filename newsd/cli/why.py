"""`newsd why`."""

from typing import Annotated

import typer

from newsd.cli.card import card
from newsd.cli.display import out, say
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.errors import InputError, NewsdError
from newsd.core.text import one_line
from newsd.ops.why import explain


def why(
    text: Annotated[list[str], typer.Argument(help="An id, a link, or a piece of the title.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what became of an item, and why it did or did not alert."""
    wanted = one_line(" ".join(text))
    if not wanted:
        raise InputError("give an id, a link, or a piece of the title")
    context = start(config)
    with open_database(context) as database:
        found = database.read(explain, context, wanted)
    if as_json:
        print_json(found)
    if not found:
        raise NewsdError(
            f"nothing seen fits {wanted!r}. Either no source carried it (check: newsd status), "
            "or it named no watched company and is over a week old"
        )
    if as_json:
        return
    for each in found:
        say(each.item.title, "bold")
        for step in each.steps:
            say(f"  {step}")
        print()
    if len(found) == 1 and found[0].signal:
        out.print(card(found[0].signal))
