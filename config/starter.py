"""The commented config that `newsd init` writes."""

import json
import re
from collections.abc import Sequence
from importlib import resources

_KIND_BY_ADDRESS = {
    "slack": r"https://hooks\.slack\.com/services/",
    "discord": r"https://(\w+\.)?discord(app)?\.com/api/",
    "telegram": r"https://api\.telegram\.org/",
    "ntfy": r"https://ntfy\.sh/",
}


def starter_config(
    watchlist: Sequence[str], contact: str | None, webhook: str | None, secret: str | None
) -> str:
    text = (resources.files("newsd.config") / "default.toml").read_text(encoding="utf-8")
    text = _set(text, "watchlist", list(watchlist))
    if contact:
        text = _set(text, "contact", contact)
    if webhook:
        kind = next(
            (k for k, start in _KIND_BY_ADDRESS.items() if re.match(start, webhook)), "webhook"
        )
        text = text.replace("# [[destinations]]", "[[destinations]]", 1)
        for key, value in {"name": kind, "kind": kind, "url": webhook}.items():
            text = _set(text, key, value)
        if secret:
            text = _set(text, "secret", secret)
    return text


def _set(text: str, key: str, value: object) -> str:
    """Fill in the key's first line. A JSON string or list is also valid TOML."""
    line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
    return re.sub(rf"^(?:# )?{key} = .*$", lambda _: line, text, count=1, flags=re.MULTILINE)
