"""One daemon to a database."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from newsd.core.errors import InputError, NewsdError


@contextmanager
def daemon_lock(database: Path) -> Iterator[None]:
    """The kernel lets go when the process ends, so a crash leaves nothing to clean up."""
    path = _lock_path(database)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+")
    except OSError as error:
        raise InputError(f"database {database}: {error.strerror}") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise NewsdError(
                f"another newsd (process {path.read_text().strip() or 'unknown'}) is already "
                f"running on {database}; stop it first"
            ) from None
        file.truncate(0)
        print(os.getpid(), file=file, flush=True)
        try:
            yield
        finally:
            file.truncate(0)


def daemon_pid(database: Path) -> int | None:
    """The running daemon's process id. Testing the lock itself could trip one that is starting."""
    try:
        pid = int(_lock_path(database).read_text())
    except (OSError, ValueError):
        return None
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return None
    except PermissionError:
        pass
    return pid


def _lock_path(database: Path) -> Path:
    return Path(f"{database.resolve()}.lock")
