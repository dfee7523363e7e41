"""`newsd db`."""

from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.config.paths import database_location
from newsd.core.errors import InputError
from newsd.core.text import count_of
from newsd.pipeline.context import AppContext
from newsd.store.engine.backup import back_up, check_backup, restore
from newsd.store.engine.copying import copy_database
from newsd.store.engine.database import Database, database_exists
from newsd.store.engine.lock import daemon_lock

app = typer.Typer(no_args_is_help=True, help="Look after the database.")


@app.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="A file or folder. By default, beside the database.")
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the database to one file. The daemon may be running."""
    context = start(config)
    database = _sqlite_file(context, "pg_dump")
    open_database(context).close()
    target = (file or database.parent).expanduser()
    if target.is_dir():
        target /= f"{database.stem}-{context.now():%Y%m%d-%H%M%S}.db"
    if target.resolve() == database:
        raise InputError(f"{target} is the database itself; name another file")
    if not target.parent.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}")
    if target.exists() and target.stat().st_size:
        check_backup(target)  # nothing but an earlier backup is overwritten
    back_up(database, target)
    print_json({"backup": str(target)}) if as_json else print(f"Wrote {target}")


@app.command("restore")
def restore_backup(
    file: Annotated[Path, typer.Argument(help="A file written by `newsd db backup`.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a backup in the database's place. Stop the daemon first."""
    context = start(config)
    database = _sqlite_file(context, "pg_restore")
    check_backup(file)
    replaced = database.with_name(f"{database.name}.replaced-{context.now():%Y%m%d-%H%M%S}")
    with daemon_lock(database):
        restore(file, database, replaced)
        open_database(context).close()
    kept = str(replaced) if replaced.exists() else None
    if as_json:
        print_json({"restored": str(file), "previous": kept})
    else:
        print(f"Restored {file}." + (f" The previous database is kept as {kept}" if kept else ""))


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


def _sqlite_file(context: AppContext, instead: str) -> Path:
    if not isinstance(context.database, Path):
        raise InputError(f"this is for SQLite; on PostgreSQL use {instead}")
    return context.database
