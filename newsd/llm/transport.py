"""One request to an OpenAI-compatible server. The only module that imports `openai`."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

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

    async def close(self) -> None:
        await self._client.close()

    async def send(self, model: str, question: Question, options: Mapping[str, Any]) -> Reply:
        try:
            host = self._hosts.check(self._settings.base_url).host
        except FetchError as error:
            raise ModelError(Cause.NO_ACCESS, str(error)) from None
        started, wait = time.monotonic(), None
        try:
            async with asyncio.timeout(self._settings.timeout_s):
                status, body = 200, await self._post(model, question, options)
        except openai.APIStatusError as error:
            status, body = error.status_code, error.response.content
            wait = retry_after_s(error.response.headers.get("retry-after"), system_clock())
        except TimeoutError:
            detail = f"timed out after {self._settings.timeout_s:g} s"
            raise ModelError(Cause.TIMEOUT, detail) from None
        except ModelError:
            raise
        except Exception as error:
            # Three HTTP libraries lie beneath, and a body cut short can raise from any of them.
            detail = f"no answer from {host} ({type(error).__name__})"
            raise ModelError(Cause.UNREACHABLE, detail) from None
        reply = read_completion(
            status,
            body,
            model=model,
            optional_parameters=options.keys(),
            retry_after_s=wait,
            redact=self._redact,
        )
        return replace(reply, latency_ms=round((time.monotonic() - started) * 1000))

    async def _post(self, model: str, question: Question, options: Mapping[str, Any]) -> bytes:
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ]
        # The raw body is read, not the library's parsed one: a paid answer is saved even when it
        # is malformed. `extra_body` skips the library's slow walk over the arguments.
        body = bytearray()
        async with self._completions.create(
            model=model, messages=[], extra_body={"messages": messages, **options}
        ) as response:
            async for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ModelError(Cause.BAD_ANSWER, "the reply is over 2 MB")
        return bytes(body)
