"""Standard output and error for a daemon, which no slow reader or closed pipe can stop."""

import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO, cast

MAX_UNWRITTEN_BYTES = 4_000_000
LAST_LINES_S = 1


class _BackgroundStream(io.TextIOBase):
    """Writes to a file descriptor from a thread of its own, and drops what does not fit."""

    encoding = "utf-8"

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._unwritten, self._dropped = descriptor, bytearray(), 0
        self._changed = threading.Condition()
        threading.Thread(target=self._keep_writing, name="console", daemon=True).start()

    def fileno(self) -> int:
        return self._descriptor

    def isatty(self) -> bool:
        return os.isatty(self._descriptor)

    def write(self, text: str) -> int:
        with self._changed:
            if len(self._unwritten) >= MAX_UNWRITTEN_BYTES:
                self._dropped += text.count("\n")
                return len(text)
            if self._dropped:
                self._unwritten += f"\n[{self._dropped} lines dropped: nobody read them]\n".encode()
            self._dropped = 0
            self._unwritten += text.encode(errors="replace")
            self._changed.notify_all()
        return len(text)

    def wait_until_written(self, timeout_s: float | None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._unwritten, timeout_s)

    def _keep_writing(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unwritten)
                chunk = bytes(self._unwritten[: io.DEFAULT_BUFFER_SIZE])
            written = len(chunk)
            with suppress(OSError):  # a closed pipe or a full disk loses the chunk, and no more
                written = os.write(self._descriptor, chunk)
            with self._changed:
                del self._unwritten[:written]
                self._changed.notify_all()


@contextmanager
def non_blocking_console(*, patience_s: float | None) -> Iterator[None]:
    """Inside, printing never waits or fails. At the end, a slow reader gets `patience_s`."""
    with ExitStack() as stack:
        with suppress(AttributeError, OSError, ValueError):  # closed, or not real files
            out, err = sys.stdout.fileno(), sys.stderr.fileno()
            to_out = _BackgroundStream(out)
            # One thread for one file, so that cards and log lines stay in order.
            to_err = to_out if os.path.sameopenfile(out, err) else _BackgroundStream(err)
            for redirect, stream in ((redirect_stdout, to_out), (redirect_stderr, to_err)):
                stack.callback(stream.wait_until_written, patience_s)
                stack.enter_context(redirect(cast(TextIO, stream)))
        yield
