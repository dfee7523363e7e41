"""Sorting more lines than fit in memory, through a temporary SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from newsd.core.errors import StoreError


@contextmanager
def sorted_on_disk(lines: Iterable[tuple[str, float, str]]) -> Iterator[Iterator[str]]:
    """From (key, time, text), the texts in order of time, with only the first of each key."""
    try:
        # With no name, SQLite makes a temporary file and deletes it on closing.
        with closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE lines (key TEXT UNIQUE, at REAL, text TEXT)")
            spool.execute("CREATE INDEX by_time ON lines (at)")
            spool.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?, ?)", lines)
            yield (text for (text,) in spool.execute("SELECT text FROM lines ORDER BY at, rowid"))
    except sqlite3.Error as error:
        raise StoreError(f"cannot use a temporary file: {error}") from None
