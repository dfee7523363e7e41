"""Recordings as JSON Lines, to be replayed on another machine."""

import io
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import BinaryIO, TextIO, cast

from pydantic import ValidationError

from newsd.config.explain import describe_place
from newsd.core.errors import InputError, StoreError
from newsd.core.files import decode_text, wide_encoding
from newsd.core.recording import Recording
from newsd.core.text import shorten

MAX_LINE_CHARS = 1_000_000


def export_recordings(recordings: Iterable[Recording], file: TextIO) -> Iterator[Recording]:
    """Writes each recording as it passes."""
    for recording in recordings:
        file.write(recording.model_dump_json(exclude_defaults=True) + "\n")
        yield recording


@contextmanager
def import_recordings(
    stream: BinaryIO, name: str, since: datetime | None, until: datetime | None
) -> Iterator[Iterator[Recording]]:
    """A file's recordings, oldest first and each once, so that exports may overlap.

    One bad line refuses the whole file, as it might be the very alert that fell.
    """
    in_period = (
        (recording.id, recording.created_at.timestamp(), line)
        for recording, line in _read(stream, name)
        if not (since and recording.created_at < since)
        and not (until and recording.created_at >= until)
    )
    try:
        # The file may not fit in memory. Given no name, SQLite sorts it in a temporary file.
        with closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE lines (key TEXT UNIQUE, at REAL, text TEXT)")
            spool.execute("CREATE INDEX by_time ON lines (at)")
            spool.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?, ?)", in_period)
            lines = spool.execute("SELECT text FROM lines ORDER BY at, rowid")
            yield (Recording.model_validate_json(line) for (line,) in lines)
    except sqlite3.Error as error:
        raise StoreError(f"cannot use a temporary file: {error}") from None


def _read(stream: BinaryIO, name: str) -> Iterator[tuple[Recording, str]]:
    number = 0
    try:
        buffered = io.BufferedReader(cast(io.RawIOBase, stream))
        head = buffered.peek(200)[:200]
        decode_text(head, allow_nul=True)  # names the format if it is not text at all
        text = io.TextIOWrapper(buffered, wide_encoding(head) or "utf-8", errors="replace")
        while line := text.readline(MAX_LINE_CHARS + 1):
            number += 1
            if len(line) > MAX_LINE_CHARS:
                raise InputError(f"line {number} is longer than {MAX_LINE_CHARS:,} characters")
            if line := line.lstrip("\ufeff").strip():
                yield Recording.model_validate_json(line), line
    except ValidationError as failure:
        error = failure.errors()[0]
        cause = shorten(f"{describe_place(error['loc'])}: {error['msg']}".removeprefix(": "), 200)
        raise InputError(
            f"{name}: line {number} is not a recording from `newsd replay --export`: {cause}"
        ) from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
