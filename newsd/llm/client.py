"""Asking a model: the ledger, the one retry layer, the circuit breaker and the backup model."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

from newsd.config.llm import LlmSettings
from newsd.core.clock import system_clock
from newsd.core.quota import MemoryQuota
from newsd.core.reply import Reply
from newsd.core.secrets import Redactor
from newsd.llm.budget import Budget, cost_of
from newsd.llm.errors import Cause, ModelError
from newsd.llm.parameters import ModelParameters
from newsd.llm.question import USUAL_OUTPUT_TOKENS, Ledger, NullLedger, Question
from newsd.llm.semaphore import Limiter, Permit, PrioritySemaphore
from newsd.net.hosts import HostPolicy

if TYPE_CHECKING:
    from newsd.llm.transport import OpenAiTransport

FAILURES_TO_OPEN = 3
OPEN_FOR_S = 30.0

T = TypeVar("T")

PAID_TRIES_PER_MODEL = 2
RETRY_WAITS_S = (0.3, 1.0)
# All the waiting one question may do, so that a failing lane falls back within ten seconds.
MAX_WAIT_S = 8.0


class CircuitBreaker:
    """Refuses calls for a while after repeated failures. Times are monotonic seconds, passed in."""

    def __init__(self) -> None:
        self._failures = 0
        self._open_until = 0.0
        self._last_error = ""

    def check(self, now: float) -> None:
        if self._failures >= FAILURES_TO_OPEN and now < self._open_until:
            raise ModelError(Cause.CIRCUIT_OPEN, f"resting after failures ({self._last_error})")

    def start(self, now: float, may_take_s: float) -> None:
        """After the rest one call goes through as a probe; the others wait for its result."""
        self.check(now)
        if self._failures >= FAILURES_TO_OPEN:
            self._open_until = now + may_take_s

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, error: ModelError, now: float) -> None:
        self._failures += 1
        self._open_until = now + OPEN_FOR_S
        self._last_error = str(error)


@dataclass
class _Request:
    """A question, its ledger, and how much longer it may wait between tries."""

    question: Question
    ledger: Ledger
    wait_left_s: float = MAX_WAIT_S

    async def wait(self, seconds: float, otherwise: ModelError) -> None:
        if seconds > self.wait_left_s:
            raise otherwise
        self.wait_left_s -= seconds
        await asyncio.sleep(seconds)


class ModelClient:
    def __init__(
        self,
        settings: LlmSettings,
        transport: "OpenAiTransport",
        budget: Budget | None = None,
        semaphore: Limiter | None = None,
    ) -> None:
        self.settings = settings
        self._transport = transport
        self._semaphore = semaphore or PrioritySemaphore(
            settings.max_in_flight, settings.requests_per_minute, settings.tokens_per_minute
        )
        self._budget = budget or Budget(settings, MemoryQuota(), system_clock)
        self._parameters = cache(partial(ModelParameters, settings))
        self._throttled_until: defaultdict[str, float] = defaultdict(float)
        # Per caller too, so that one prompt the server chokes on does not stop the other lanes.
        self._breakers: defaultdict[tuple[str, str], CircuitBreaker] = defaultdict(CircuitBreaker)

    async def ask(
        self, question: Question, ledger: Ledger, read: Callable[[Reply], T]
    ) -> tuple[T, Reply, ModelError | None]:
        """The first reply that `read` accepts, and why the backup model gave it, if it did."""
        model, backup = question.model or self.settings.model, self.settings.backup_model
        for reply in ledger.saved(question.caller):
            try:
                answer = read(reply)
            except ModelError:
                continue
            by_backup = reply.model == backup != model
            earlier = ModelError(Cause.PROVIDER_ERROR, f"{model} failed before a restart")
            return answer, reply, earlier if by_backup else None

        request = _Request(question, ledger)
        try:
            return *await self._ask_model(model, request, read), None
        except ModelError as failure:
            if backup is None or backup == model:
                raise
            try:
                return *await self._ask_model(backup, request, read), failure
            except ModelError:
                raise failure from None

    async def answers(self, trial: Question) -> bool:
        """Try the model, then its backup, even if a breaker is open. An answer closes them."""
        for model in filter(None, (trial.model or self.settings.model, self.settings.backup_model)):
            self._breakers.pop((model, trial.caller), None)
            with suppress(ModelError):
                await self._paid_call(model, _Request(trial, NullLedger(), wait_left_s=0))
                for (resting, _), breaker in self._breakers.items():
                    if resting == model:
                        breaker.succeeded()
                return True
        return False

    def changed_parameters(self, model: str) -> list[str]:
        """How its requests have come to differ from the config, in words."""
        return self._parameters(model).changes

    async def _ask_model(
        self, model: str, request: _Request, read: Callable[[Reply], T]
    ) -> tuple[T, Reply]:
        for _ in range(PAID_TRIES_PER_MODEL - 1):
            reply = await self._paid_call(model, request)
            with suppress(ModelError):
                return read(reply), reply
        reply = await self._paid_call(model, request)
        return read(reply), reply

    async def _paid_call(self, model: str, request: _Request) -> Reply:
        question = request.question
        breaker = self._breakers[model, question.caller]
        breaker.check(time.monotonic())
        async with self._budget.hold(model, question) as reservation:
            try:
                reply = await self._send_with_retries(model, request, breaker)
            except ModelError as error:
                if error.cause is Cause.TIMEOUT:
                    reservation.timed_out()
                raise
            reply = replace(reply, cost_usd=cost_of(reply, reservation.price))
            reservation.answered(reply)
            await request.ledger.save(question.caller, reply)
        return reply

    async def _send_with_retries(
        self, model: str, request: _Request, breaker: CircuitBreaker
    ) -> Reply:
        waits, first = iter(RETRY_WAITS_S), True
        while True:
            try:
                reply = await self._send(model, request, breaker if first else None)
            except ModelError as error:
                first = False
                if error.cause is Cause.UNSUPPORTED_PARAMETER:
                    continue
                if error.is_transient and (wait := next(waits, None)):
                    await request.wait(wait, error)
                    continue
                # One over-long or filtered article says nothing about the server's health.
                if error.cause not in (Cause.CIRCUIT_OPEN, Cause.BAD_REQUEST):
                    breaker.failed(error, time.monotonic())
                raise
            breaker.succeeded()
            return reply

    async def _send(self, model: str, request: _Request, breaker: CircuitBreaker | None) -> Reply:
        question = request.question
        most = question.input_tokens + (self.settings.output_limit or USUAL_OUTPUT_TOKENS)
        while True:
            async with self._semaphore.hold(question.priority, most) as permit:
                # Both are checked with the slot in hand, as the wait for it can be long.
                throttled_s = self._throttled_until[model] - time.monotonic()
                if throttled_s <= 0:
                    if breaker:
                        breaker.start(time.monotonic(), self.settings.timeout_s)
                    return await self._send_now(model, question, permit)
            detail = f"the server asked for a wait, of which {throttled_s:.0f} s remain"
            await request.wait(throttled_s, ModelError(Cause.RATE_LIMITED, detail))

    async def _send_now(self, model: str, question: Question, permit: Permit) -> Reply:
        parameters = self._parameters(model)
        sent, options = parameters.choices, parameters.options(question)
        try:
            reply = await self._transport.send(model, question, options, sent.keys())
        except ModelError as error:
            if error.cause is Cause.TIMEOUT:
                permit.used = permit.reserved
            if error.parameter:
                parameters.learn_from_refusal(error, sent)
            if error.retry_after_s:
                self._throttled_until[model] = time.monotonic() + error.retry_after_s
            raise
        parameters.learn_from_reply(reply, sent)
        permit.used = reply.tokens or permit.reserved
        return reply


@asynccontextmanager
async def open_model_client(
    llm_settings: LlmSettings,
    hosts: HostPolicy,
    redact: Redactor,
    budget: Budget | None = None,
    semaphore: Limiter | None = None,
) -> AsyncIterator[ModelClient]:
    """A client of the configured server, whose connections are closed on exit."""
    # Imported here so that only a command that uses a model waits for `openai` to load.
    from newsd.llm.transport import OpenAiTransport

    transport = OpenAiTransport(llm_settings, hosts, redact)
    try:
        yield ModelClient(llm_settings, transport, budget, semaphore)
    finally:
        await transport.close()
