"""`newsd db`."""

from typing import Annotated

import typer

from newsd.cli.backup import backup, restore
from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.config.paths import database_location
from newsd.core.errors import InputError
from newsd.core.text import count_of
from newsd.store.engine.copying import copy_database
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.lock import daemon_lock

app = typer.Typer(no_args_is_help=True, help="Look after the database.")
app.command()(backup)
app.command()(restore)


@app.command()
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
