"""Who may run on a database: one daemon alone or, on PostgreSQL, any number of workers."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, text

from newsd.config.paths import DatabaseLocation, PostgresUrl
from newsd.core.errors import InputError, NewsdError
from newsd.core.record import Record
from newsd.store.engine.database import require_driver

# PostgreSQL's advisory locks, which end with their session. Workers share the first.
NEWSD_LOCKS = 0x6E657773
PRESENCE, OWNERSHIP = (NEWSD_LOCKS, 1), (NEWSD_LOCKS, 2)

_HOLDERS = text("""
    SELECT application_name, bool_or(objid = :ownership), backend_start
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = :ours AND objsubid = 2
        AND datname = current_database()
    GROUP BY pid, application_name, backend_start ORDER BY 2 DESC, 1
""").bindparams(ours=NEWSD_LOCKS, ownership=OWNERSHIP[1])
_HELD: dict[Path, ExitStack] = {}


class DaemonProcess(Record):
    host: str
    pid: int
    owner: bool
    """Whether it is the one that polls and delivers."""
    since: datetime | None
    """When it took its lock. None if this database role may not see that."""


def daemon_lock(
    location: DatabaseLocation, *, as_worker: bool = False
) -> AbstractContextManager[None]:
    """Keep every other daemon off. Workers on PostgreSQL hold an election instead."""
    if isinstance(location, Path):
        return _held_file_lock(location)
    require_driver(location)
    return nullcontext() if as_worker else _server_lock(location)


def daemons(connection: Connection, location: DatabaseLocation) -> list[DaemonProcess]:
    """Those now running, the owner first."""
    if isinstance(location, Path):
        return list(filter(None, [_holder_of_lock_file(location)]))
    found = ((name.split(), owner, since) for name, owner, since in connection.execute(_HOLDERS))
    return [
        DaemonProcess(host=name[2], pid=name[1], owner=owner, since=since)
        for name, owner, since in found
        if name[2:]
    ]


def session_name() -> str:
    """The name that this process gives its session, from which `daemons` reads host and pid."""
    return f"newsd {os.getpid()} {socket.gethostname()}"


@contextmanager
def _server_lock(url: PostgresUrl) -> Iterator[None]:
    import psycopg

    from newsd.store.engine.postgres import conninfo

    try:
        session = psycopg.connect(conninfo(url, application_name=session_name()), autocommit=True)
    except psycopg.Error as error:
        raise InputError(f"database {url}: {str(error).splitlines()[0]}") from None
    with session:
        for key in (PRESENCE, OWNERSHIP):
            if session.execute("SELECT pg_try_advisory_lock(%s, %s)", key).fetchone() != (True,):
                raise NewsdError(f"another newsd is already running on {url}; stop it first")
        try:
            yield
        finally:
            # The server ends a session in its own time, and the next command may start at once.
            with suppress(psycopg.Error):
                session.execute("SELECT pg_advisory_unlock_all()")


def retake_file_lock(database: Path) -> None:
    """Lock again if the lock's file was deleted. Raises if another daemon has started since."""
    holder = _holder_of_lock_file(database)
    if database in _HELD and not (holder and holder.pid == os.getpid()):
        _HELD[database].enter_context(_file_lock(database))


@contextmanager
def _held_file_lock(database: Path) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(_file_lock(database))
        _HELD[database] = stack
        stack.callback(_HELD.pop, database)
        yield


@contextmanager
def _file_lock(database: Path) -> Iterator[None]:
    """Lock a file beside the database. The kernel frees it at exit, even after a crash."""
    path = _lock_path(database)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b", buffering=0)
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
        with suppress(OSError):  # on a full disk the lock still holds
            file.write(f"{os.getpid()}\n".encode())
        try:
            yield
        finally:
            file.truncate(0)


def refuse_if_deleted_in_use(location: DatabaseLocation) -> None:
    """A new file beside the log of a deleted one would corrupt the daemon's open copy."""
    if not isinstance(location, Path) or location.exists():
        return
    holder = _holder_of_lock_file(location)
    if holder and holder.pid != os.getpid() and Path(f"{location}-shm").exists():
        raise NewsdError(
            f"database {location}: its file was deleted while newsd (process {holder.pid}) had it "
            "open. That process will write it again within seconds; to start afresh, stop it first"
        )


def _holder_of_lock_file(database: Path) -> DaemonProcess | None:
    """Goes by the process id in the file, as testing the lock could trip a starting daemon."""
    path = _lock_path(database)
    try:
        pid, since = int(path.read_text()), datetime.fromtimestamp(path.stat().st_mtime, UTC)
    except (OSError, ValueError):
        return None
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return None
    except PermissionError:
        pass
    return DaemonProcess(host=socket.gethostname(), pid=pid, owner=True, since=since)


def _lock_path(database: Path) -> Path:
    return Path(f"{database.resolve()}.lock")
