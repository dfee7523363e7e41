"""`newsd db backup` and `newsd db restore`."""

from pathlib import Path
from typing import Annotated

import typer

from newsd.cli.options import ConfigOption, JsonOption, open_database, print_json, start
from newsd.core.errors import InputError
from newsd.pipeline.context import AppContext
from newsd.store.engine import backup as backups
from newsd.store.engine.backup import back_up, check_backup
from newsd.store.engine.lock import daemon_lock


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


def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `newsd db backup`.")],
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Put a backup in the database's place. Stop the daemon first."""
    context = start(config)
    database = _sqlite_file(context, "pg_restore")
    backups.check_backup(file)
    replaced = database.with_name(f"{database.name}.replaced-{context.now():%Y%m%d-%H%M%S}")
    with daemon_lock(database):
        backups.restore(file, database, replaced)
        open_database(context).close()
    kept = str(replaced) if replaced.exists() else None
    if as_json:
        print_json({"restored": str(file), "previous": kept})
    else:
        print(f"Restored {file}." + (f" The previous database is kept as {kept}" if kept else ""))


def _sqlite_file(context: AppContext, instead: str) -> Path:
    if not isinstance(context.database, Path):
        raise InputError(f"this is for SQLite; on PostgreSQL use {instead}")
    return context.database
