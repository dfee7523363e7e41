"""The process that sends one message through Apprise. If it fails, it prints why."""

import json
import logging
import os
import socket
import sys
from typing import Any

from yarl import URL

from newsd.core.errors import FetchError
from newsd.net.hosts import HostPolicy


class _Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.heard.append(record.getMessage())


def confine(hosts: HostPolicy, complaints: list[str]) -> None:
    """From here on, this process can look up and reach only the allowed hosts."""
    look_up, resolved = socket.getaddrinfo, set[object]()

    def check(host: object) -> None:
        try:
            if host not in resolved:
                hosts.check(str(URL.build(scheme="http", host=str(host))))
        except (FetchError, ValueError):
            complaints.insert(0, f"{host} is not in [network] allow_hosts")
            raise PermissionError(complaints[0]) from None

    def remembering(*args: Any, **kwargs: Any) -> Any:
        found = look_up(*args, **kwargs)
        resolved.update(address[0] for *_, address in found)
        return found

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in ("socket.getaddrinfo", "socket.gethostbyname"):
            check(args[0])
        elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
            check(args[1][0])

    os.environ["no_proxy"] = "*"  # a proxy would pass a request on to any host
    socket.getaddrinfo = remembering
    sys.addaudithook(audit)


def main() -> int:
    import apprise

    order, complaints = json.load(sys.stdin), _Complaints()
    logging.getLogger("apprise").addHandler(complaints)
    if order["allow_hosts"] is not None:
        confine(HostPolicy(order["allow_hosts"]), complaints.heard)
    sender = apprise.Apprise(asset=apprise.AppriseAsset(http_redirects=False))
    if not sender.add(order["url"]):
        print("it does not understand the url")
        return 1
    for service in sender:
        service.overflow_mode = apprise.OverflowMode.SPLIT
    if sender.notify(
        title=order["title"],
        body=order["body"],
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=apprise.NotifyType.WARNING if order["loud"] else apprise.NotifyType.INFO,
    ):
        return 0
    print(*complaints.heard[:1])
    return 1


if __name__ == "__main__":
    sys.exit(main())
