"""One request to an OpenAI-compatible server, and its reply. It alone imports `openai`."""

import json
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

import httpx2
import openai
from pydantic_core import to_json

from newsd.config.llm import LlmSettings
from newsd.core.clock import system_clock
from newsd.core.errors import FetchError, TimedOutError, TlsError, TooLargeError
from newsd.core.reply import Reply
from newsd.core.secrets import Redactor
from newsd.core.text import one_line, shorten
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Question
from newsd.net.hosts import HostPolicy
from newsd.net.httpx_adapter import httpx_client
from newsd.net.response import retry_after_s

_CAUSES: dict[type, Cause] = {
    TimedOutError: Cause.TIMEOUT,
    TlsError: Cause.TLS,
    TooLargeError: Cause.BAD_ANSWER,
}
_NO_SECRETS = Redactor()
_MAX_DETAIL_CHARS = 300
# Words by which a server may refer to a parameter that it does not take.
_ALSO_CALLED = {
    "response_format": (
        "json_schema",
        "json_object",
        "response format",
        "json mode",
        "format.schema",
        "response_schema",
    ),
    "reasoning_effort": (
        "effort",
        "reasoning value",
        "think value",
        "support thinking",
        "thinking level",
    ),
}


class OpenAiTransport:
    def __init__(self, settings: LlmSettings, hosts: HostPolicy, redact: Redactor) -> None:
        self._settings, self._hosts, self._redact = settings, hosts, redact
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        self._client = openai.AsyncOpenAI(
            base_url=settings.base_url,
            # Always given, or the library would send $OPENAI_API_KEY to whichever server this is.
            api_key=key or "none",
            max_retries=0,
            timeout=None,
            http_client=httpx_client(hosts, settings.timeout_s),
        )
        self._host: str | None = None

    async def close(self) -> None:
        await self._client.close()

    async def send(
        self, model: str, question: Question, options: Mapping[str, Any], optional: Collection[str]
    ) -> Reply:
        """If the server refuses one of the options named in `optional`, the error says which."""
        try:
            self._host = self._host or self._hosts.check(self._settings.base_url).host
        except FetchError as error:
            raise ModelError(Cause.NO_ACCESS, str(error)) from None
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ]
        started = time.monotonic()
        request = {"model": model, "messages": messages, **options}
        status, body, retry_after = await self._exchange(request)
        reply = read_completion(
            status,
            body,
            model=model,
            optional_parameters=optional,
            retry_after_s=retry_after_s(retry_after, system_clock()),
            redact=self._redact,
        )
        return replace(reply, latency_ms=round((time.monotonic() - started) * 1000))

    async def _exchange(self, request: dict[str, Any]) -> tuple[int, bytes, str | None]:
        """The status, the body and, with a refusal, any Retry-After header."""
        # The raw body is read, not the library's parsed one: a paid answer is saved even when it
        # is malformed. `post` also skips the slow walk that `create` makes over its arguments.
        try:
            response = await self._client.post(
                "/chat/completions",
                cast_to=httpx2.Response,
                content=to_json(request),
                options={"security": {"bearer_auth": True}},  # never $OPENAI_ADMIN_KEY
            )
            return response.status_code, response.content, None
        except openai.APIStatusError as error:
            refusal = error.response
            return error.status_code, refusal.content, refusal.headers.get("retry-after")
        except (openai.APIError, FetchError) as error:
            failure = error if isinstance(error, FetchError) else error.__cause__
            if not isinstance(failure, FetchError):
                failure = FetchError(f"no answer from {self._host} ({type(failure).__name__})")
            raise ModelError(_CAUSES.get(type(failure), Cause.UNREACHABLE), str(failure)) from None


def read_completion(
    status: int,
    body: bytes,
    *,
    model: str,
    optional_parameters: Collection[str] = (),
    retry_after_s: float | None = None,
    redact: Redactor = _NO_SECRETS,
) -> Reply:
    """The reply, or a `ModelError` if the server produced none."""
    document = _parse(body)
    choice = _first_dict(document.get("choices"))
    error = document.get("error") or choice.get("error")
    if status != 200 or error or not choice:
        if isinstance(error, dict) and isinstance(error.get("code"), int) and status == 200:
            status = error["code"]
        raise _server_error(status, error or document, optional_parameters, retry_after_s, redact)

    message = _as_dict(choice.get("message"))
    usage = _as_dict(document.get("usage"))
    cached = _as_dict(usage.get("prompt_tokens_details")).get("cached_tokens")
    return Reply(
        model=model,
        text=redact.in_news(_text_of(message)),
        failure=_marked_failure(choice.get("finish_reason"), message.get("refusal")),
        input_tokens=_count(usage.get("prompt_tokens")),
        cached_tokens=_count(cached or usage.get("prompt_cache_hit_tokens")),
        output_tokens=_output_tokens(usage),
        cost_usd=_dollars(usage.get("cost")),
    )


def _output_tokens(usage: Mapping[str, Any]) -> int | None:
    """All that is billed as output. Gemini counts its thinking in the total alone."""
    prompt, total = _count(usage.get("prompt_tokens")), _count(usage.get("total_tokens"))
    completion = _count(usage.get("completion_tokens"))
    return max(total - prompt, completion or 0) if prompt and total else completion


def _marked_failure(finish_reason: object, refusal: object) -> Cause | None:
    if refusal or finish_reason == "content_filter":
        return Cause.REFUSAL
    return Cause.TRUNCATED if finish_reason == "length" else None


def _server_error(
    status: int,
    error: object,
    optional_parameters: Collection[str],
    retry_after_s: float | None,
    redact: Callable[[str], str],
) -> ModelError:
    fields = _as_dict(error)
    message = _message_of(error)
    # OpenRouter's own message says nothing. The provider's error is within it, as text.
    if raw := _as_dict(fields.get("metadata")).get("raw"):
        inner = _parse(raw) if isinstance(raw, str) else _as_dict(raw)
        cause = inner.get("error") or inner or raw
        fields, message = fields | _as_dict(cause), f"{message}: {_message_of(cause)}"
    said = shorten(one_line(redact(str(message or "no usable body"))), _MAX_DETAIL_CHARS)
    detail = f"HTTP {status}: {said}"
    everything = (
        f"{message} {fields.get('param')} {fields.get('code')} {fields.get('type')}".lower()
    )

    if status in (401, 402, 403) or "insufficient_quota" in everything:
        return ModelError(Cause.NO_ACCESS, detail)
    if status == 429 or "rate_limit" in everything:
        return ModelError(Cause.RATE_LIMITED, detail, retry_after_s=retry_after_s)
    if status in (400, 422, 500, 501):
        named = [name for name in optional_parameters if name in everything] or [
            name
            for name in optional_parameters
            if any(word in everything for word in _ALSO_CALLED.get(name, ()))
        ]
        if named:
            return ModelError(Cause.UNSUPPORTED_PARAMETER, detail, parameter=named[0])
    if 300 <= status < 500 and status not in (408, 409):
        return ModelError(Cause.BAD_REQUEST, detail)
    return ModelError(Cause.PROVIDER_ERROR, detail, retry_after_s=retry_after_s)


def _message_of(error: object) -> object:
    fields = _as_dict(error)
    return error if isinstance(error, str) else fields.get("message") or fields.get("detail")


def _text_of(message: Mapping[str, Any]) -> str:
    """The content, and then the arguments of the tool call, if there is exactly one."""
    content, calls = message.get("content"), message.get("tool_calls")
    if isinstance(content, list):
        parts = (_as_dict(part) for part in content)
        content = "".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")
    only_call = _first_dict(calls) if isinstance(calls, list) and len(calls) == 1 else {}
    arguments = _as_dict(only_call.get("function") or message.get("function_call")).get("arguments")
    if isinstance(arguments, dict):
        arguments = json.dumps(arguments, ensure_ascii=False)
    text = "\n".join(part for part in (content, arguments) if part and isinstance(part, str))
    # JSON can spell a NUL or half a surrogate pair; a database can store neither.
    return text.replace("\0", "").encode(errors="replace").decode()


def _parse(body: bytes | str) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    # Gemini wraps its errors in a list.
    return _first_dict(document) if isinstance(document, list) else _as_dict(document)


def _first_dict(value: object) -> dict[str, Any]:
    return _as_dict(value[0]) if isinstance(value, list) and value else {}


def _as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _dollars(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1000 else None


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**31 else None
