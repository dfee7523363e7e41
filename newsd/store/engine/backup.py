"""Whole copies of a SQLite database, which is safe to take while a daemon writes."""

import os
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path

from newsd.core.errors import InputError, StoreError
from newsd.store.engine.schema import HEAD
from newsd.store.engine.sqlite import BUSY_TIMEOUT_S


def back_up(database: Path | sqlite3.Connection, target: Path) -> None:
    """Copy to a temporary name and then rename, so that a failure spoils no earlier copy."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        opened = closing(_open(database)) if isinstance(database, Path) else nullcontext(database)
        with opened as source, closing(_open(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
        partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        partial.unlink(missing_ok=True)
        cause = error.strerror if isinstance(error, OSError) else error
        name = database if isinstance(database, Path) else "the database"
        raise StoreError(f"cannot copy {name} to {target}: {cause}") from None


def check_backup(file: Path) -> None:
    """Raises `InputError` unless this release could open it, whole."""
    try:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            [verdict] = backup.execute("PRAGMA quick_check(1)").fetchone()
            [revision] = backup.execute("SELECT max(version_num) FROM alembic_version").fetchone()
            backup.execute("SELECT 1 FROM signals, outbox LIMIT 0")
    except sqlite3.Error as error:
        raise InputError(f"{file} is not a backup of newsd: {error}") from None
    if verdict != "ok":
        raise InputError(f"{file} is damaged: {verdict}")
    if revision > HEAD:
        raise InputError(f"{file} was written by a newer newsd (format {revision}); upgrade newsd")


def restore(source: Path | sqlite3.Connection, database: Path, set_aside_as: Path) -> None:
    """Put a copy of `source` in the database's place, and move aside whatever files are there."""
    staged = database.with_name(f"{database.name}.restoring")
    database.parent.mkdir(parents=True, exist_ok=True)
    back_up(source, staged)
    for suffix in ("", "-wal", "-shm"):
        if (present := Path(f"{database}{suffix}")).exists():
            present.replace(f"{set_aside_as}{suffix}")
    staged.replace(database)


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)
