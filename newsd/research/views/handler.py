"""Handles the messages to `newsd ask` that are about the investor rather than a company."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import structlog
from pydantic import ValidationError
from sqlalchemy import Connection

from newsd.llm.client import ModelClient
from newsd.llm.errors import ModelError
from newsd.llm.question import Ledger
from newsd.research.ask.answer import Answer, AnswerKind, Text, UnanswerableError
from newsd.research.ask.companies import Directory
from newsd.research.views import formatting, memory
from newsd.research.views.changes import Change
from newsd.research.views.intent import Intent, intent_of
from newsd.research.views.investor import Investor
from newsd.research.views.paraphrase import is_faithful, paraphrase
from newsd.research.views.portfolio import position_of
from newsd.research.views.questions import answer_question
from newsd.research.views.sectors import is_sector
from newsd.research.views.sentence import Sentence, read_sentence
from newsd.research.views.statements import StatementReader
from newsd.research.views.trades import PriceMove, steps_in
from newsd.research.views.what_if import CalculatedAnswer, simulate
from newsd.store.engine.writer import Store
from newsd.store.views import View, ViewKind
from newsd.text.normalize import has_chinese
from newsd.watchlist.supply_chain import SupplyChain

log = structlog.get_logger()

_NOT_KEPT = Text("Nothing was remembered.", "未记住任何内容。")
_NO_ADVICE = Text(
    'newsd gives no trading advice, but it can calculate: "What if I sold half my NVDA?"',
    "newsd 不提供买卖建议，但可以计算，例如“如果我卖掉一半英伟达会怎样？”",
)
_HOW_TO_STATE = Text(
    'To have a view kept, state it alone and as your own: "I want to cut my chip exposure".',
    "如需记住，请单独以自己的口吻陈述，例如“我想降低芯片仓位”。",
)


@dataclass(frozen=True)
class InvestorHandler:
    store: Store
    directory: Directory
    chain: SupplyChain
    now: datetime

    async def answer(self, message: str) -> Answer | None:
        """Answer by the rules alone, or return None if the message is not about the investor."""
        return await self._answer(message, message, await asyncio.to_thread(intent_of, message))

    async def answer_with_model(
        self, message: str, models: ModelClient, model: str | None, ledger: Ledger
    ) -> Answer | None:
        """Answer from a model's paraphrase. The intent still comes from the user's own words."""
        intent, original = intent_of(message), read_sentence(message, self.directory)
        is_personal = intent in (Intent.STATEMENT, Intent.WHAT_IF) or original.finds(
            "my, our, 我的"
        )
        if intent is Intent.QUOTATION or not is_personal or original.says("company_figure"):
            return None
        try:
            reworded = await paraphrase(models, model, ledger, message)
        except ModelError as error:
            log.warning("Answering without the model", error=str(error))
            return None
        if not reworded or not is_faithful(read_sentence(reworded, self.directory), original):
            return None
        # Either wording can bar remembering; neither can allow it alone.
        intent = intent_of(reworded) if intent is Intent.STATEMENT else intent
        return await self._answer(reworded, message, intent)

    async def _answer(self, wording: str, typed: str, intent: Intent) -> Answer | None:
        in_chinese = has_chinese(typed)
        try:
            parsed = await self.store.read(self._parse, wording, intent)
            if isinstance(parsed, CalculatedAnswer):
                return _as_answer(parsed, in_chinese)
            if not parsed or intent is not Intent.STATEMENT:
                return None
            if wording != typed:
                parsed = [
                    c.model_copy(update={"text": typed}) if isinstance(c, View) else c
                    for c in parsed
                ]
            said = await self.store.write(self._remember, parsed)
        except UnanswerableError as refusal:
            answer = refusal.answer(in_chinese)
            note = "" if intent is Intent.QUESTION else f" {_NOT_KEPT.said(in_chinese)}"
            return answer.model_copy(update={"answer": answer.answer + note})
        except ValidationError as error:
            raise memory.refusal_of(error) from None
        return Answer(answer=said.said(in_chinese), kind=AnswerKind.REMEMBERED)

    def _parse(
        self, connection: Connection, wording: str, intent: Intent
    ) -> CalculatedAnswer | list[Change]:
        investor, sentence = (
            Investor.load(connection, self.now),
            read_sentence(wording, self.directory),
        )
        reader = StatementReader(self.directory, investor.portfolio, investor.today.year)
        if intent is Intent.STATEMENT and (changes := reader.read(wording)):
            return changes
        is_command = intent is Intent.STATEMENT and sentence.finds("^(sell|buy|卖|买)")
        if intent in (Intent.WHAT_IF, Intent.QUESTION, Intent.OTHER) or is_command:
            if result := self._calculated(connection, sentence, investor, intent):
                return result
        elif intent is Intent.STATEMENT and sentence.finds("^(my|我的).{0,25}$"):  # "my exposure"
            return answer_question(sentence, investor, self.chain) or []
        if (
            intent in (Intent.WHAT_IF, Intent.QUOTATION)
            and sentence.finds("i, my, 我")
            and reader.read(wording)
        ):
            return CalculatedAnswer(formatting.joined([_NOT_KEPT, _HOW_TO_STATE]))
        return []

    def _calculated(
        self, connection: Connection, sentence: Sentence, investor: Investor, intent: Intent
    ) -> CalculatedAnswer | None:
        steps = [] if sentence.says("company_figure") else steps_in(sentence)
        # "Why did NVDA fall 5%?" and "Did Apple buy Intel?" suppose nothing.
        is_supposed = (
            intent is Intent.WHAT_IF or sentence.says("mine") or sentence.finds("effect of a")
        )
        is_news = sentence.says("not_a_position") or sentence.finds("why, 为什么")
        is_own = sentence.says("mine") or not sentence.finds("@.*(buy|bought|sell|sold|买|卖).*@")
        if not (steps and is_supposed and is_own) or is_news:
            return answer_question(sentence, investor, self.chain)
        if intent is Intent.QUESTION and sentence.says("asks_advice"):
            return CalculatedAnswer(_NO_ADVICE)
        quoted = (
            position_of(connection, View(kind=ViewKind.HOLDING, ticker=step.subject), self.now)
            for step in steps
            if not (
                isinstance(step, PriceMove)
                or is_sector(step.subject)
                or investor.portfolio.held(step.subject)
            )
        )
        investor = replace(investor, portfolio=investor.portfolio.with_positions(list(quoted)))
        result = simulate(investor, steps, self.chain)
        return result._replace(text=formatting.joined([result.text, _NOT_KEPT]))

    def _remember(self, connection: Connection, changes: Sequence[Change]) -> Text:
        update = memory.remember(connection, changes, self.now)
        investor, lines = Investor.load(connection, self.now), []
        for view in update.dropped:
            kind, said = formatting.kind_of(view), formatting.describe(view)
            lines.append(Text(f"Forgot the {kind.en}: {said.en}", f"已删除{kind.zh}：{said.zh}"))
        for view in {view.id: view for view in update.saved}.values():
            kind, said = formatting.kind_of(view), formatting.describe(view)
            line = Text(
                f"Remembered your {kind.en} (id {view.id}): {said.en.rstrip('.')}.",
                f"已记住{kind.zh}（编号 {view.id}）：{said.zh}。",
            )
            progress = formatting.progress(investor, view) if view.kind is ViewKind.GOAL else None
            lines.append(formatting.joined([line, progress]))
        if not lines:
            raise UnanswerableError(
                Text("No such view was kept.", "没有这样的记录。"), AnswerKind.TEXT
            )
        return formatting.joined(lines, "\n")


def _as_answer(result: CalculatedAnswer, in_chinese: bool) -> Answer:
    kind = AnswerKind.TEXT if result.value is None else AnswerKind.FIGURE
    return Answer(
        answer=result.text.said(in_chinese), value=result.value, unit=result.unit, kind=kind
    )
