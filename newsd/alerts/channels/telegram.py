"""Telegram, by a bot. https://core.telegram.org/bots/api"""

import hashlib
import html
import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import structlog
from yarl import URL

from newsd.alerts.channels.base import HttpChannel, RejectedError, SendRate, utf16_length
from newsd.alerts.channels.telegram_updates import Press, Update, read_updates
from newsd.alerts.message import ButtonRows, Line, Message, joined
from newsd.alerts.phrases import describe_chat_move
from newsd.config.destinations import DestinationSettings
from newsd.core.errors import BlockedError, FetchError
from newsd.core.text import shorten
from newsd.net.client import HttpClient
from newsd.net.response import Response

log = structlog.get_logger()

MAX_TEXT_UNITS = 4096
# Formatting past this many entities is dropped, links included.
MAX_ENTITIES = 100
MAX_BUTTONS = 100
MAX_ANSWER_CHARS = 200
# Twenty a minute, with room for a server that counts both ends of the minute.
GROUP_RATE = SendRate(timedelta(seconds=3.1))
# Few enough updates that the longest fit in one answer.
_PAGE = 20
_METHOD = re.compile(r"/(sendMessage|getUpdates|getMe)$", re.IGNORECASE)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@\w+", re.ASCII)


class ChatMovedError(RejectedError):
    """The group has become a supergroup, which has another id."""

    def __init__(self, chat_id: int) -> None:
        super().__init__(describe_chat_move(str(chat_id)), status=400)
        self.chat_id = str(chat_id)


class Telegram(HttpChannel):
    def __init__(self, destination: DestinationSettings, http: HttpClient) -> None:
        super().__init__(destination, http)
        self._bot = _bot_address(destination)
        if destination.chat.startswith(("-", "@")):
            self.rate = GROUP_RATE

    def fits(self, message: Message) -> bool:
        text = _html(message)
        return (
            utf16_length(text) <= MAX_TEXT_UNITS
            and text.count("</") <= MAX_ENTITIES
            and sum(map(len, message.buttons)) <= MAX_BUTTONS
        )

    async def send(self, message: Message, message_id: str) -> str | None:
        try:
            return await self._send_to(self.moved_to or self._destination.chat, message)
        except ChatMovedError as move:
            log.warning("The chat has moved", destination=self._destination.name, why=str(move))
            self.moved_to = move.chat_id
            return await self._send_to(move.chat_id, message)

    async def edit(self, reference: str, message: Message) -> None:
        # A reference from an earlier release names no chat.
        number, _, chat_id = reference.partition(" ")
        payload = _payload(chat_id or self._destination.chat, message)
        try:
            await self._call(self._bot / "editMessageText", payload | {"message_id": int(number)})
        except RejectedError as error:
            # An earlier try went through, though its answer was lost.
            if "message is not modified" not in str(error):
                raise

    async def updates(self, offset: int, wait_s: int) -> list[Update]:
        """Those from `offset` on, waiting for one if need be. Telegram forgets all before it."""
        # The bot keeps its last `allowed_updates`. An empty list is the default, presses included.
        payload = {"offset": offset, "timeout": wait_s, "limit": _PAGE, "allowed_updates": []}
        return read_updates(await self._call(self._bot / "getUpdates", payload, held_s=wait_s))

    async def acknowledge(self, press: Press, text: str) -> None:
        """Stop the button's spinner, and show the text to whoever pressed it."""
        payload = {"callback_query_id": press.id, "text": shorten(text, MAX_ANSWER_CHARS)}
        await self._call(self._bot / "answerCallbackQuery", payload)

    async def set_buttons(self, chat_id: int, message_id: int, rows: ButtonRows) -> None:
        payload = {"chat_id": chat_id, "message_id": message_id, **_keyboard(rows)}
        await self._call(self._bot / "editMessageReplyMarkup", payload)

    async def is_administrator(self, chat_id: int, user_id: int | None) -> bool:
        payload = {"chat_id": chat_id, "user_id": user_id}
        try:
            answer = await self._call(self._bot / "getChatMember", payload)
        except (RejectedError, BlockedError):
            return False
        return _field(answer, "result", "status") in ("creator", "administrator")

    async def _send_to(self, chat_id: str, message: Message) -> str | None:
        """The reference names the chat, as in another chat the same number is another message."""
        payload = _payload(chat_id, message) | {"disable_notification": message.silent}
        answer = await self._call(self._bot / "sendMessage", payload)
        number = _field(answer, "result", "message_id")
        return f"{number} {chat_id}" if isinstance(number, int) else None

    def _wait_asked_s(self, status: int, answer: Mapping[str, Any]) -> object:
        return _field(answer, "parameters", "retry_after")

    def _error_from(
        self, response: Response, answer: Mapping[str, Any], what: str, wait_s: float | None
    ) -> FetchError:
        if isinstance(chat_id := _field(answer, "parameters", "migrate_to_chat_id"), int):
            return ChatMovedError(chat_id)
        return super()._error_from(response, answer, what, wait_s)


def bot_key(destination: DestinationSettings) -> str:
    """The same for all of a bot's destinations, and safe to store."""
    return hashlib.sha256(str(_bot_address(destination)).encode()).hexdigest()[:16]


def _bot_address(destination: DestinationSettings) -> URL:
    url = URL(destination.address)
    url = url.with_path(_METHOD.sub("", url.path.rstrip("/")))
    if not destination.token:
        return url
    bot = f"bot{destination.token.get_secret_value().removeprefix('bot')}"
    return url if url.name == bot else url / bot


def _field(answer: Mapping[str, Any], part: str, name: str) -> object:
    found = answer.get(part)
    return found.get(name) if isinstance(found, dict) else None


def _payload(chat_id: str, message: Message) -> dict[str, Any]:
    """The same for an edit, which would remove any buttons that it did not repeat."""
    return {
        "chat_id": chat_id,
        "text": _html(message),
        "parse_mode": "HTML",
        "link_preview_options": {"is_disabled": True},
        **_keyboard(message.buttons),
    }


def _keyboard(rows: ButtonRows) -> dict[str, Any]:
    keys = [[{"text": each.label, "callback_data": each.data} for each in row] for row in rows]
    return {"reply_markup": {"inline_keyboard": keys}} if keys else {}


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
