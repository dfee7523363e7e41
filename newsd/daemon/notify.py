"""Speaking to systemd: https://www.freedesktop.org/software/systemd/man/sd_notify.html"""

import contextlib
import os
import socket


def notify(message: str) -> None:
    """Does nothing when systemd is not listening."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(message.encode(), "\0" + address[1:] if address[0] == "@" else address)


def watchdog_interval_s() -> float | None:
    """A third of the time after which systemd would restart us, so one late beat is no harm."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    return int(microseconds) / 3e6 if microseconds.isdecimal() and int(microseconds) else None
