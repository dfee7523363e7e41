"""Recognises a chat service by its address."""

import re

# Each is matched against the host and the path. Where a path alone tells, any host will do, as a
# service may be self-hosted or behind a relay.
_PATTERNS = {
    "slack": r"hooks\.slack(-gov)?\.com/|.*/services/T[A-Z0-9]+/B[A-Z0-9]+/\w",
    "discord": r"(\w+\.)?discord(app)?\.com/api/|.*/api/(v\d+/)?webhooks/\d+/[\w-]+/?$",
    "telegram": r"(api\.telegram\.org|t\.me)/|.*/bot\d+(:|%3[Aa])[\w-]",
    "ntfy": r"ntfy\.",
}
_ADDRESS = re.compile(r"\s*https?://(?:[^/@]*@)?([^/:?#\s]+)(?::\d+)?/?([^?#\s]*)", re.IGNORECASE)
_BOT_TOKEN = re.compile(r"\s*\d+:[\w-]+\s*")


def is_bot_token(text: str) -> bool:
    """Whether it is what Telegram's @BotFather gives, which is no address."""
    return bool(_BOT_TOKEN.fullmatch(text))


def kind_of_address(address: str) -> str:
    """The kind of destination that the address belongs to; a plain webhook if it is not known."""
    if is_bot_token(address):
        return "telegram"
    parts = _ADDRESS.match(address)
    place = f"{parts[1].lower()}/{parts[2]}" if parts else ""
    return next((kind for kind, shape in _PATTERNS.items() if re.match(shape, place)), "webhook")
