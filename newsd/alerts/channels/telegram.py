"""Telegram, by a bot. https://core.telegram.org/bots/api#sendmessage"""

import html
import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from yarl import URL

from newsd.alerts.channels.base import HttpChannel, RejectedError, SendRate, utf16_length
from newsd.alerts.message import Line, Message, joined
from newsd.config.destinations import DestinationSettings
from newsd.net.client import HttpClient

MAX_TEXT_UNITS = 4096
# Formatting past this many entities is dropped, links included.
MAX_ENTITIES = 100
# Twenty a minute, with room for a server that counts both ends of the minute.
GROUP_RATE = SendRate(timedelta(seconds=3.1))
_MENTION = re.compile(r"(?<![A-Za-z0-9])@\w+", re.ASCII)


class Telegram(HttpChannel):
    def __init__(self, destination: DestinationSettings, http: HttpClient) -> None:
        super().__init__(destination, http)
        url = URL(destination.address)
        self._chat_id = destination.chat_id or url.query["chat_id"]
        self._bot = url.with_path(url.path.rstrip("/").removesuffix("/sendMessage"))
        if destination.token:
            bot = f"bot{destination.token.get_secret_value().removeprefix('bot')}".lstrip("/")
            self._bot = self._bot if self._bot.name == bot else self._bot / bot
        if self._chat_id.startswith(("-", "@")):
            self.rate = GROUP_RATE

    def fits(self, message: Message) -> bool:
        text = _html(message)
        return utf16_length(text) <= MAX_TEXT_UNITS and text.count("</") <= MAX_ENTITIES

    async def send(self, message: Message, message_id: str) -> str | None:
        payload = self._payload(message) | {"disable_notification": message.silent}
        result = (await self._call(self._bot / "sendMessage", payload)).get("result")
        reference = result.get("message_id") if isinstance(result, dict) else None
        return str(reference) if isinstance(reference, int) else None

    async def edit(self, reference: str, message: Message) -> None:
        payload = self._payload(message) | {"message_id": int(reference)}
        try:
            await self._call(self._bot / "editMessageText", payload)
        except RejectedError as error:
            # An earlier try went through, though its answer was lost.
            if "message is not modified" not in str(error):
                raise

    def _payload(self, message: Message) -> dict[str, Any]:
        return {
            "chat_id": self._chat_id,
            "text": _html(message),
            "parse_mode": "HTML",
            "link_preview_options": {"is_disabled": True},
        }

    def _wait_asked_s(self, status: int, answer: Mapping[str, Any]) -> object:
        parameters = answer.get("parameters")
        return parameters.get("retry_after") if isinstance(parameters, dict) else None


def _html(message: Message) -> str:
    top = [Line(text=message.title, heading=True), Line(text=message.headline)]
    return joined([*(line for line in top if line.text), *message.lines], _render)


def _render(line: Line) -> str:
    text = line.render(_escape, _link)
    return f"<b>{text}</b>" if line.heading and "<code>" not in text else text


def _link(label: str, url: str) -> str:
    return f'<a href="{html.escape(url)}">{re.sub("</?code>", "", label)}</a>'


def _escape(text: str) -> str:
    """Escape HTML, and wrap each @mention in <code>, where Telegram does not ping it."""
    return _MENTION.sub(r"<code>\g<0></code>", html.escape(text, quote=False))
