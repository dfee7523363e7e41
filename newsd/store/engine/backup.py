"""Whole copies of a SQLite database, which is safe to take while a daemon writes."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from newsd.core.errors import InputError, StoreError
from newsd.store.engine.schema import HEAD
from newsd.store.engine.sqlite import BUSY_TIMEOUT_S


def back_up(database: Path, target: Path) -> None:
    """The copy gets its name only when it is whole, so a failure spoils no earlier one."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600)
        with closing(_open(database)) as source, closing(_open(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere
        partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        partial.unlink(missing_ok=True)
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(f"cannot copy {database} to {target}: {cause}") from None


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


def restore(file: Path, database: Path, set_aside_as: Path) -> None:
    """The present files are moved, not read: they may be the damage that is being mended."""
    staged = database.with_name(f"{database.name}.restoring")
    database.parent.mkdir(parents=True, exist_ok=True)
    back_up(file, staged)
    for suffix in ("", "-wal", "-shm"):
        if (present := Path(f"{database}{suffix}")).exists():
            present.replace(f"{set_aside_as}{suffix}")
    staged.replace(database)


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)
