"""The entry point of `newsd ask`: answers one question, within its conversation."""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import timedelta

import structlog

from newsd.config.settings import AskSettings
from newsd.core.clock import Clock
from newsd.core.errors import InputError
from newsd.core.text import one_line
from newsd.llm.client import ModelClient
from newsd.llm.errors import ModelError
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.ask.embeddings import Embeddings, Encoder
from newsd.research.ask.query import Query
from newsd.research.ask.reasoning import MAX_LOOK_UPS, TokenLedger, reason
from newsd.research.ask.rules import Attempt, RuleAnswerer, Subject, directory_of
from newsd.research.views.handler import InvestorHandler
from newsd.store import conversations
from newsd.store.engine.writer import Store
from newsd.text.normalize import has_chinese
from newsd.watchlist.supply_chain import SupplyChain

log = structlog.get_logger()

MAX_QUESTION_CHARS = 500
RESUMES_WITHIN = timedelta(minutes=30)


class Asker:
    def __init__(
        self,
        store: Store,
        now: Clock,
        *,
        watched: Sequence[str] = (),
        models: ModelClient | None = None,
        settings: AskSettings | None = None,
        chain: SupplyChain | None = None,
        encoder: Encoder | None = None,
    ) -> None:
        self._store, self._now, self._watched, self._models = store, now, watched, models
        self._settings, self._chain = settings or AskSettings(), chain or SupplyChain()
        self._embeddings = Embeddings(encoder) if encoder else None

    async def ask(
        self, question: str, conversation: str | None = None, *, resume: bool = False
    ) -> Answer:
        """Answer, as a follow-up if `conversation` is an earlier answer's.

        With `resume`, a fragment such as "And in 2023?" follows the latest conversation.
        """
        question = one_line(question)
        if not question:
            raise InputError("the question is empty")
        if len(question) > MAX_QUESTION_CHARS:
            raise InputError(f"the question is over the limit of {MAX_QUESTION_CHARS} characters")
        directory = await self._store.read(directory_of, self._watched)
        rules = RuleAnswerer(directory, self._now().astimezone().date(), self._embeddings)
        if resume and not conversation and await asyncio.to_thread(rules.is_fragment, question):
            conversation = await self._store.read(
                conversations.latest, self._now() - RESUMES_WITHIN
            )

        answer, subject = await self._answer(rules, question, await self._recall(conversation))

        if self._embeddings:
            await self._embeddings.save(self._store)
        conversation = conversation or secrets.token_hex(8)
        remembered = subject.model_dump_json(exclude_defaults=True)
        await self._store.write(conversations.save, conversation, remembered, self._now())
        return answer.model_copy(update={"conversation": conversation})

    async def _answer(
        self, rules: RuleAnswerer, question: str, before: Subject | None
    ) -> tuple[Answer, Subject]:
        """Try each way of answering, cheapest first."""
        handler = InvestorHandler(self._store, rules.directory, self._chain, self._now())
        if handled := await handler.answer(question):
            return handled, before or Subject(query=Query())
        attempt = await self._store.read(rules.attempt, question, before, has_chinese(question))
        ledger = TokenLedger()
        if self._models and attempt.answer.kind is not AnswerKind.FIGURE:
            model = self._settings.model
            if handled := await handler.answer_with_model(question, self._models, model, ledger):
                return handled.model_copy(update={"tokens": ledger.tokens}), attempt.subject
        if self._models and (attempt.needs_a_model or attempt.answer.kind is AnswerKind.TEXT):
            return await self._with_model(self._models, rules, question, attempt, ledger)
        return attempt.answer.model_copy(update={"tokens": ledger.tokens}), attempt.subject

    async def _with_model(
        self,
        models: ModelClient,
        rules: RuleAnswerer,
        question: str,
        first: Attempt,
        ledger: TokenLedger,
    ) -> tuple[Answer, Subject]:
        attempts = [first]

        async def look_up(text: str) -> Answer:
            text = text[:MAX_QUESTION_CHARS]
            attempts.append(
                await self._store.read(rules.attempt, text, None, has_chinese(question))
            )
            return attempts[-1].answer

        try:
            answer = await reason(
                models,
                self._settings.model,
                ledger,
                question,
                first.subject.query.tickers,
                first.answer,
                look_up,
                MAX_LOOK_UPS if first.needs_a_model else 0,
            )
        except ModelError as error:
            log.warning("Answering without the model", error=str(error))
            answer = first.answer
        subject = next((each for each in attempts if each.answer is answer), first).subject
        return answer.model_copy(update={"tokens": ledger.tokens}), subject

    async def _recall(self, conversation: str | None) -> Subject | None:
        if not conversation:
            return None
        remembered = await self._store.read(conversations.subject_of, one_line(conversation))
        if remembered is None:
            raise InputError("there is no such conversation; they are kept for a week")
        return Subject.model_validate_json(remembered)
