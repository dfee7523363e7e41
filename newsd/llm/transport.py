"""One request to an OpenAI-compatible server. The only module that imports `openai`."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import openai

from newsd.config.llm import LlmSettings
from newsd.core.clock import system_clock
from newsd.core.errors import FetchError
from newsd.core.files import MEGABYTE
from newsd.core.reply import Reply
from newsd.core.secrets import Redactor
from newsd.llm.completion import read_completion
from newsd.llm.errors import Cause, ModelError
from newsd.llm.question import Question
from newsd.net.hosts import HostPolicy
from newsd.net.response import retry_after_s

MAX_REPLY_BYTES = 2 * MEGABYTE


class _Response(NamedTuple):
    status: int
    body: bytes
    retry_after: str | None = None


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
            http_client=openai.DefaultAioHttpClient(
                follow_redirects=False, trust_env=hosts.allows_proxies
            ),
        )
        self._completions = self._client.chat.completions.with_streaming_response
        self._host: str | None = None

    async def close(self) -> None:
        await self._client.close()

    async def send(self, model: str, question: Question, options: Mapping[str, Any]) -> Reply:
        try:
            self._host = self._host or self._hosts.check(self._settings.base_url).host
        except FetchError as error:
            raise ModelError(Cause.NO_ACCESS, str(error)) from None
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ]
        started = time.monotonic()
        answer = await self._exchange({"model": model, "messages": messages, **options})
        reply = read_completion(
            answer.status,
            answer.body,
            model=model,
            optional_parameters=options.keys(),
            retry_after_s=retry_after_s(answer.retry_after, system_clock()),
            redact=self._redact,
        )
        return replace(reply, latency_ms=round((time.monotonic() - started) * 1000))

    async def _exchange(self, request: dict[str, Any]) -> _Response:
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                return await self._post(request)
        except TimeoutError:
            detail = f"timed out after {self._settings.timeout_s:g} s"
            raise ModelError(Cause.TIMEOUT, detail) from None
        except ModelError:
            raise
        except Exception as error:
            # Three HTTP libraries lie beneath, and a body cut short can raise from any of them.
            detail = f"no answer from {self._host} ({type(error).__name__})"
            raise ModelError(Cause.UNREACHABLE, detail) from None

    async def _post(self, request: dict[str, Any]) -> _Response:
        # The raw body is read, not the library's parsed one: a paid answer is saved even when it
        # is malformed. `extra_body` skips the library's slow walk over the arguments.
        try:
            async with self._completions.create(
                model=request["model"], messages=[], extra_body=request
            ) as response:
                return _Response(response.status_code, await _read(response.iter_bytes()))
        except openai.APIStatusError as error:
            refusal = error.response
            return _Response(error.status_code, refusal.content, refusal.headers.get("retry-after"))


async def _read(chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ModelError(Cause.BAD_ANSWER, "the reply is over 2 MB")
    return bytes(body)
