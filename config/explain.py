"""A validation failure, in words that name the key and the cause."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

Place = tuple[str | int, ...]

# TOML files a key under the last table above it, which catches out people who append one.
_TOP_LEVEL_KEYS = ("database", "watchlist", "contact")
_PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "must be a table, written as [name]",
    "dict_type": "must be a table, written as [name]",
    "list_type": 'must be a list, written as ["a", "b"] or as [[name]] tables',
    "string_type": "must be text in quotes",
    "bool_type": "must be true or false",
    "bool_parsing": "must be true or false",
    "float_type": "must be a number",
    "float_parsing": "must be a number",
    "int_parsing": "must be a whole number",
}


def explain(
    failure: ValidationError,
    model: type[BaseModel],
    within: Place = (),
    other_keys: Iterable[str] = (),
) -> str:
    """Every problem, on one line. Values are never quoted unless they are a choice of words."""
    problems = sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    return "; ".join(
        f"{describe_place(within + error['loc'])}: {_cause(error, model, other_keys)}"
        for error in problems[:5]
    ).removeprefix(": ")


def describe_place(place: Place) -> str:
    """`("sources", 1, "url")` is `sources[2].url`: people count tables from one."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place)
    return "".join(steps).removeprefix(".")


def suggest(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" (did you mean {close[0]}?)" if close else ""


def _cause(error: Mapping[str, Any], model: type[BaseModel], other_keys: Iterable[str]) -> str:
    if error["type"] == "extra_forbidden":
        return _unknown_key(error["loc"], model, other_keys)
    if error["type"] in _PLAIN_WORDS:
        return _PLAIN_WORDS[error["type"]]
    message: str = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if error["type"] in ("literal_error", "enum"):
        return f"{message}, not {str(error['input'])[:30]!r}"
    return message


def _unknown_key(place: Place, root: type[BaseModel], other_keys: Iterable[str]) -> str:
    table, key = root, str(place[-1])
    for step in place[:-1]:
        if step in table.model_fields:
            table = _table_in(table.model_fields[str(step)].annotation) or table
    if key in _TOP_LEVEL_KEYS:
        return "unknown key here; it belongs at the top of the file, above every [table]"
    return "unknown key" + suggest(key, [*table.model_fields, *other_keys])


def _table_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
