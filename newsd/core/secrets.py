"""Keeping secrets out of text that is logged, shown or stored."""

from collections.abc import Iterable

MASK = "[secret]"
# Shorter values are placeholders such as "none", and masking them would garble ordinary words.
MIN_SECRET_CHARS = 6


class Redactor:
    """Masks known secrets, which servers like to quote back in their error messages."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        worth_hiding = {secret for secret in secrets if len(secret) >= MIN_SECRET_CHARS}
        self._secrets = sorted(worth_hiding, key=len, reverse=True)

    def learn(self, other: "Redactor") -> None:
        self._secrets = sorted({*self._secrets, *other._secrets}, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text
