"""Every other service, through the optional Apprise library.

It runs in a process of its own: its senders block, and choose their own hosts, so only there can
they be held to a deadline and to `allow_hosts`.
"""

import asyncio
import contextlib
import json
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from newsd.alerts.channels.base import Channel
from newsd.alerts.message import Message, plain_text
from newsd.config.destinations import DestinationSettings
from newsd.core.errors import FetchError

MAX_BODY_CHARS = 4000
_START_UP_S = 10
# Some plugins turn a mention in the text into a ping, whatever they are told.
_MENTION = re.compile(r"(?<![A-Za-z0-9/])@(?=\S)|@(?=everyone|here)|<(?=[!#])")


class Apprise(Channel):
    def __init__(self, destination: DestinationSettings, allow_hosts: Sequence[str] | None) -> None:
        super().__init__(destination)
        self._allow_hosts = allow_hosts

    def fits(self, message: Message) -> bool:
        return len(plain_text(message)) <= MAX_BODY_CHARS

    async def send(self, message: Message, message_id: str) -> None:
        if find_spec("apprise") is None:
            raise FetchError("Apprise is not installed; add it with: pip install 'newsd[apprise]'")
        # On standard input, as a command line is open to every user of the machine.
        request = {
            "url": self._destination.address,
            "allow_hosts": self._allow_hosts,
            "title": _without_mentions(message.title),
            "body": _without_mentions(plain_text(message) or message.title),
            "loud": not message.silent,
        }
        sender = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "newsd.alerts.channels.apprise_sender"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,  # so that Ctrl-C lets it finish
        )
        try:
            async with asyncio.timeout(self._destination.timeout_s + _START_UP_S):
                detail, _ = await sender.communicate(json.dumps(request).encode())
        except TimeoutError:
            raise FetchError("Apprise timed out") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                sender.kill()
            await sender.wait()
        if sender.returncode:
            cause = self._redacted(detail.decode(errors="replace")) or "it gave no reason"
            raise FetchError(f"Apprise failed: {cause}")


def _without_mentions(text: str) -> str:
    return _MENTION.sub("\\g<0>\u200b", text)
