"""Slack, by an incoming webhook or a bot token. https://docs.slack.dev/reference/block-kit"""

import html
from collections.abc import Iterator, Mapping
from typing import Any

from yarl import URL

from newsd.alerts.channels.base import HttpChannel, utf16_length
from newsd.alerts.message import Line, Message
from newsd.core.text import shorten

MAX_SECTION_CHARS = 3000
MAX_HEADER_CHARS = 150
MAX_BLOCKS = 50
# Slack states no limit for the whole, but refuses far less than 50 full sections.
MAX_MESSAGE_CHARS = 12_000
_BAD_CONTENT = ("invalid_blocks", "msg_too_long", "msg_blocks_too_long")
_FORMATTING = frozenset("*_~`")


class Slack(HttpChannel):
    def fits(self, message: Message) -> bool:
        sizes = [utf16_length(text) for _, text in _sections(message)]
        return (
            len(sizes) < MAX_BLOCKS
            and max(sizes, default=0) <= MAX_SECTION_CHARS
            and sum(sizes) <= MAX_MESSAGE_CHARS
        )

    async def send(self, message: Message, message_id: str) -> str | None:
        if not self._destination.token:
            await self._call(self._destination.address, _payload(message))
            return None
        answer = await self._api("chat.postMessage", message, channel=self._destination.channel)
        return f"{answer.get('channel')} {answer['ts']}" if answer.get("ts") else None

    async def edit(self, reference: str, message: Message) -> None:
        channel, _, timestamp = reference.partition(" ")
        await self._api("chat.update", message, channel=channel, ts=timestamp)

    def _is_about_content(self, status: int, answer: Mapping[str, Any]) -> bool:
        return answer.get("error") in _BAD_CONTENT or super()._is_about_content(status, answer)

    async def _api(self, method: str, message: Message, **where: object) -> dict[str, Any]:
        root = URL(self._destination.address.removesuffix("/chat.postMessage"))
        return await self._call(root / method, _payload(message) | where, bearer=True)


def _payload(message: Message) -> dict[str, Any]:
    blocks = [{"type": "header", "text": _text("plain_text", _header(message.title))}]
    blocks += [{"type": "section", "text": _text(*section)} for section in _sections(message)]
    return {
        "text": _escape(message.subject),
        "blocks": blocks,
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _header(title: str) -> str:
    while utf16_length(_escape(title)) > MAX_HEADER_CHARS:
        title = shorten(title, len(title) - 1)
    return _escape(title)


def _text(kind: str, text: str) -> dict[str, object]:
    # `verbatim` keeps a bare @here from becoming a mention.
    literally = {"verbatim": True} if kind == "mrkdwn" else {"emoji": False}
    return {"type": kind, "text": text, **literally}


def _sections(message: Message) -> list[tuple[str, str]]:
    """Each is a kind of text and the text. Neighbouring lines share one while there is room."""
    sections = [("plain_text", _escape(message.headline))] if message.headline else []
    for line in message.lines:
        for kind, text in _pieces(line):
            last_kind, last_text = sections[-1] if sections else ("", "")
            together = last_text + "\n" * (1 + line.spaced) + text
            if kind == last_kind and utf16_length(together) <= MAX_SECTION_CHARS:
                sections[-1] = kind, together
            else:
                sections.append((kind, text))
    return sections


def _pieces(line: Line) -> Iterator[tuple[str, str]]:
    """Text with a formatting mark goes as plain text, as Slack cannot escape those."""
    if _FORMATTING.intersection(line.text):
        yield "plain_text", _escape(line.text)
        line = line.model_copy(update={"text": ""})
    label = "".join(" " if mark in _FORMATTING else mark for mark in line.label)
    if text := line.model_copy(update={"label": label}).render(_escape, _link):
        yield "mrkdwn", f"*{text}*" if line.heading else text


def _link(label: str, url: str) -> str:
    return f"<{_escape(url)}|{label}>"


def _escape(text: str) -> str:
    return html.escape(text, quote=False)
