"""Untrusted text, made safe to store and show."""

import re

# Controls can drive a terminal, direction overrides can disguise a headline, and a lone
# surrogate cannot be stored.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|"  # a colour code goes whole
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ufeff\ufffe\uffff\ud800-\udfff]"
)


def one_line(text: str) -> str:
    """Drop control characters and make each run of white space one space."""
    visible = text if text.isascii() and text.isprintable() else _INVISIBLE.sub("", text)
    return " ".join(visible.split())


def shorten(text: str, max_chars: int) -> str:
    """Cut to at most `max_chars`, between words where there are any."""
    if len(text) <= max_chars:
        return text
    kept = text[: max_chars - 1]
    last_space = text.rfind(" ", max_chars * 3 // 4, max_chars)
    return (kept[:last_space] if last_space > 0 else kept) + "…"


def without_code_fences(text: str) -> str:
    """Blank the code fences that a pasted file may have. Line numbers do not change."""
    return re.sub(r"^```\w*\r?$", "", text, flags=re.MULTILINE)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
