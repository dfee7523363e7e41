"""Reads the answer to `getUpdates`. https://core.telegram.org/bots/api#update"""

from typing import Any, NamedTuple

from pydantic import AliasPath, Field, ValidationError

from newsd.alerts.message import Button, ButtonRows
from newsd.core.errors import expecting
from newsd.core.record import Record


class Chat(Record):
    id: int
    type: str = ""
    username: str = ""

    def is_named(self, chat_id: str) -> bool:
        """Whether a config's `chat_id`, which is a number or an @name, means this chat."""
        return chat_id == str(self.id) or chat_id.lower() == f"@{self.username.lower()}"


class _Key(Record):
    text: str = ""
    callback_data: str = ""


class Press(Record):
    """A press of a button, which Telegram calls a callback query."""

    id: str
    data: str = ""
    user_id: int | None = Field(default=None, validation_alias=AliasPath("from", "id"))
    chat: Chat | None = Field(default=None, validation_alias=AliasPath("message", "chat"))
    message_id: int = Field(default=0, validation_alias=AliasPath("message", "message_id"))
    keyboard: tuple[tuple[_Key, ...], ...] = Field(
        default=(), validation_alias=AliasPath("message", "reply_markup", "inline_keyboard")
    )

    @property
    def buttons(self) -> ButtonRows:
        """Those of the pressed message. Empty if the bot can no longer read that message."""
        rows = self.keyboard
        return tuple(tuple(Button(label=k.text, data=k.callback_data) for k in row) for row in rows)


class Update(NamedTuple):
    id: int
    press: Press | None
    """None for any other update, such as a message to the bot."""


def read_updates(answer: Any) -> list[Update]:
    with expecting("a list of Telegram updates"):
        return [Update(int(each["update_id"]), _press_in(each)) for each in answer["result"]]


def _press_in(update: Any) -> Press | None:
    try:
        return Press.model_validate(update.get("callback_query"))
    except ValidationError:
        return None
