"""Speaking to systemd: https://www.freedesktop.org/software/systemd/man/sd_notify.html"""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress

from newsd.ops.health import Problem

# A restart cannot mend a full disk or a dead model, and would drop the entries held in memory.
_LONG_WATCHDOG_USEC = 24 * 3600 * 10**6


def notify(message: str) -> None:
    """Does nothing when systemd is not listening."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    """Feeds systemd's watchdog while there is no problem, and shows any in `systemctl status`."""

    def __init__(self) -> None:
        text = os.environ.get("WATCHDOG_USEC", "")
        self._usec = int(text) if text.isdecimal() else 0
        self._status, self._is_extended = "", False
        # Well within the time-out, so that one late message does no harm.
        self.every_s = min(self._usec / 3e6 or 3, 3)

    def update(self, problems: Sequence[Problem]) -> None:
        status = "; ".join(each.summary for each in problems)
        if status != self._status:
            self._status = status
            notify(f"STATUS={status and f'Not working: {status}'}")
        self.set_timeout(extended=bool(problems) and not any(p.restart_may_help for p in problems))
        if self._usec and not problems:
            notify("WATCHDOG=1")

    def set_timeout(self, *, extended: bool) -> None:
        if self._usec and extended != self._is_extended:
            self._is_extended = extended
            notify(f"WATCHDOG_USEC={_LONG_WATCHDOG_USEC if extended else self._usec}")
