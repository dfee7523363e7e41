"""Finding the JSON object in a model's text, when that takes no guessing."""

import json
import re
from collections.abc import Iterator
from typing import Any

from newsd.core.reply import Reply
from newsd.llm.errors import Cause, ModelError

MAX_ANSWER_CHARS = 50_000
_MAX_FALSE_STARTS = 50

_THINKING_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_THINKING_STARTS = re.compile(r"<(?:think|thinking|thought|reasoning)>", re.IGNORECASE)
_OBJECT_STARTS = re.compile(r'\{\s*"')
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*[}\]])', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)  # allows a raw line break inside a string


def answer_in(reply: Reply, key: str) -> dict[str, Any]:
    """The one object in the reply that has `key`."""
    if reply.failure:
        why = "cut off by the token limit" if reply.failure == Cause.TRUNCATED else "declined"
        raise ModelError(Cause(reply.failure), f"the answer was {why}")
    if not reply.text.strip():
        raise ModelError(Cause.EMPTY, "the answer was blank")

    whole = _whole_object(reply.text)
    objects = [whole] if whole else list(_objects(_after_thinking(reply.text)))
    if not objects:
        raise ModelError(Cause.NOT_JSON, "the answer holds no complete JSON object")
    answers = [found for found in map(_unwrapped, objects) if key in found]
    if not answers:
        raise ModelError(Cause.BAD_ANSWER, f"the answer has no {key}")
    if any(answer[key] != answers[0][key] for answer in answers[1:]):
        raise ModelError(Cause.BAD_ANSWER, f"the answer gives more than one {key}")
    return answers[0]


def _after_thinking(text: str) -> str:
    """The text outside think blocks, closed or not, since a draft in one is not the answer."""
    text = _THINKING_STARTS.split(_THINKING_ENDS.split(text)[-1])[0]
    if len(text) > MAX_ANSWER_CHARS:
        raise ModelError(Cause.BAD_ANSWER, f"the answer is over {MAX_ANSWER_CHARS:,} characters")
    return text


def _whole_object(text: str) -> dict[str, Any] | None:
    """The text as one JSON object, if it is one. A think tag within it is only text."""
    try:
        found = _DECODER.decode(text) if len(text) <= MAX_ANSWER_CHARS else None
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """The top-level objects. Nested ones are skipped, as a ticker link has a score of its own."""
    for _ in range(_MAX_FALSE_STARTS):
        start = _OBJECT_STARTS.search(text)
        if not start:
            return
        text = text[start.start() :]
        end = _end_of_object(text)
        candidate, text = text[:end], text[end:]
        try:
            yield _DECODER.decode(_STRING_OR_TRAILING_COMMA.sub(r"\1", candidate))
        except (ValueError, RecursionError):
            continue


def _end_of_object(text: str) -> int:
    depth = 0
    for token in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[{}]', text, re.DOTALL):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return len(text)


def _unwrapped(found: dict[str, Any]) -> dict[str, Any]:
    inner = next(iter(found.values()))
    return inner if len(found) == 1 and isinstance(inner, dict) else found
