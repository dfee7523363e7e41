"""The optional parameters of a request, adjusted to what a model's server refuses or ignores."""

import re
from collections.abc import Mapping
from typing import Any

import structlog

from newsd.config.llm import LlmSettings
from newsd.config.providers import output_limit_parameter
from newsd.core.reply import Reply
from newsd.llm.errors import ModelError
from newsd.llm.question import Question

log = structlog.get_logger()

_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_OTHER_NAME = {"max_completion_tokens": "max_tokens", "max_tokens": "max_completion_tokens"}
# Schema keywords that some servers refuse. Answers are checked anyway, so they can be left out.
_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_UNBOUNDED = "json_schema without bounds"
_ABOUT_THE_SCHEMA = re.compile(rf"(?<!json.)schema|{'|'.join(_BOUNDS)}", re.IGNORECASE)

Choices = Mapping[str, Any]
"""Each parameter's value. That of `response_format` is only the name of the format."""


class ModelParameters:
    """What one model is sent. It is learned afresh after a restart, as servers change."""

    def __init__(self, settings: LlmSettings, model: str) -> None:
        self._model, self._extra = model, settings.extra_body
        wanted = {
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort,
            "response_format": None if settings.output == "text" else settings.output,
            output_limit_parameter(settings, model): settings.output_limit,
        }
        self.choices: Choices = {
            name: value
            for name, value in wanted.items()
            if value is not None and name not in self._extra
        }
        self._given_up: set[tuple[str, Any]] = set()
        self.changes: list[str] = []
        """Each departure from the config, in words."""

    def options(self, question: Question) -> dict[str, Any]:
        """The request's fields. `extra_body` is the user's own, so it is never adjusted."""
        options = dict(self.choices)
        if name := options.get("response_format"):
            options["response_format"] = _response_format(name, question.schema)
        return options | self._extra

    def learn_from_refusal(self, refusal: ModelError, sent: Choices) -> None:
        name = refusal.parameter or ""
        if name == "response_format":
            instead = [(name, each) for each in _other_formats(sent[name], refusal.detail)]
        elif name == "reasoning_effort":
            instead = [(name, each) for each in _other_efforts(sent[name], refusal.detail)]
        else:
            instead = [(_OTHER_NAME[name], sent[name])] if name in _OTHER_NAME else []
        self._replace((name, sent[name]), instead, "refuses")

    def learn_from_reply(self, reply: Reply, sent: Choices) -> None:
        """An answer past the output limit shows that the server reads only its older name."""
        limit = sent.get("max_completion_tokens")
        older = ("max_tokens", limit)
        if limit and (reply.output_tokens or 0) > limit and older not in self._given_up:
            self._replace(("max_completion_tokens", limit), [older], "ignores", for_good=False)

    def _replace(
        self,
        old: tuple[str, Any],
        candidates: list[tuple[str, Any]],
        verb: str,
        *,
        for_good: bool = True,
    ) -> None:
        if old not in self.choices.items():
            return  # another call in flight has already made this change
        if for_good:
            self._given_up.add(old)
        new = next((each for each in candidates if each not in self._given_up), None)
        kept = {name: value for name, value in self.choices.items() if name != old[0]}
        self.choices = kept | dict([new] if new else [])
        outcome = f"{new[0]} = {new[1]} is sent instead" if new else "it is dropped"
        self.changes.append(f"{self._model} {verb} {old[0]} = {old[1]}, so {outcome}")
        log.warning(self.changes[-1])


def _other_formats(refused: str, complaint: str) -> list[str]:
    """The formats worth trying next, best first. With none left, the prompt alone asks for JSON."""
    if refused == "json_object":
        return ["json_schema"] if "json_schema" in complaint else []
    if _ABOUT_THE_SCHEMA.search(complaint):
        return [_UNBOUNDED, "json_object"]
    return ["json_object"] if re.search("json.(schema|object)|type", complaint) else []


def _other_efforts(refused: str, complaint: str) -> list[str]:
    """The levels to try next, nearest first. Dropping the parameter would mean thinking more."""
    named = set(re.findall(r"\b[a-z]+\b", complaint)) & set(_EFFORTS)
    if refused not in _EFFORTS or not named:
        return []
    at = _EFFORTS.index(refused)
    allowed = named - {refused} or set(_EFFORTS[: at + 3])
    in_order = [effort for effort in _EFFORTS if effort in allowed]
    return sorted(in_order, key=lambda effort: abs(_EFFORTS.index(effort) - at))


def _response_format(name: str, schema: Mapping[str, Any]) -> dict[str, Any]:
    if name == "json_object":
        return {"type": name}
    schema = _without_bounds(schema) if name == _UNBOUNDED else schema
    return {
        "type": "json_schema",
        "json_schema": {"name": "answer", "strict": True, "schema": schema},
    }


def _without_bounds(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_without_bounds(each) for each in schema]
    if not isinstance(schema, Mapping):
        return schema
    return {
        key: _without_bounds(value)
        for key, value in schema.items()
        if not (key in _BOUNDS and isinstance(value, int | float))
    }
