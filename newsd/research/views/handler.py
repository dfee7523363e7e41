"""Where `newsd ask` hands over whatever is about the investor rather than a company."""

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
from newsd.research.ask.answer import Answer, AnswerKind, NoAnswerError, Text
from newsd.research.ask.companies import Directory
from newsd.research.views import formatting, memory
from newsd.research.views.changes import Change
from newsd.research.views.intent import Mood, mood_of
from newsd.research.views.investor import Investor
from newsd.research.views.paraphrase import is_faithful, restate
from newsd.research.views.portfolio import position_of
from newsd.research.views.questions import answer_question
from newsd.research.views.sectors import is_sector
from newsd.research.views.sentence import Sentence, read_sentence
from newsd.research.views.statements import StatementReader
from newsd.research.views.trades import Move, steps_in
from newsd.research.views.what_if import Result, work_through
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
class Listener:
    store: Store
    directory: Directory
    chain: SupplyChain
    now: datetime

    async def answer(self, message: str) -> Answer | None:
        """By the rules alone. None if they find nothing of the investor's in it."""
        return await self._answer(message, message, await asyncio.to_thread(mood_of, message))

    async def answer_with_model(
        self, message: str, models: ModelClient, model: str | None, tab: Ledger
    ) -> Answer | None:
        """The mood is still the one that the rules found in the user's own words."""
        mood, original = mood_of(message), read_sentence(message, self.directory)
        is_personal = mood in (Mood.STATEMENT, Mood.WHAT_IF) or original.finds("my, our, 我的")
        if mood is Mood.QUOTATION or not is_personal or original.says("company_figure"):
            return None
        try:
            restated = await restate(models, model, tab, message)
        except ModelError as error:
            log.warning("Answering without the model", error=str(error))
            return None
        if not restated or not is_faithful(read_sentence(restated, self.directory), original):
            return None
        # Either wording can bar remembering; neither can allow it alone.
        mood = mood_of(restated) if mood is Mood.STATEMENT else mood
        return await self._answer(restated, message, mood)

    async def _answer(self, wording: str, typed: str, mood: Mood) -> Answer | None:
        in_chinese = has_chinese(typed)
        try:
            heard = await self.store.read(self._hear, wording, mood)
            if isinstance(heard, Result):
                return _as_answer(heard, in_chinese)
            if not heard or mood is not Mood.STATEMENT:
                return None
            if wording != typed:
                heard = [
                    c.model_copy(update={"text": typed}) if isinstance(c, View) else c
                    for c in heard
                ]
            said = await self.store.write(self._remember, heard)
        except NoAnswerError as refusal:
            answer = refusal.answer(in_chinese)
            note = "" if mood is Mood.QUESTION else f" {_NOT_KEPT.said(in_chinese)}"
            return answer.model_copy(update={"answer": answer.answer + note})
        except ValidationError as error:
            raise memory.refusal_of(error) from None
        return Answer(answer=said.said(in_chinese), kind=AnswerKind.REMEMBERED)

    def _hear(self, connection: Connection, wording: str, mood: Mood) -> Result | list[Change]:
        investor, sentence = (
            Investor.load(connection, self.now),
            read_sentence(wording, self.directory),
        )
        reader = StatementReader(self.directory, investor.portfolio, investor.today.year)
        if mood is Mood.STATEMENT and (changes := reader.read(wording)):
            return changes
        is_command = mood is Mood.STATEMENT and sentence.finds("^(sell|buy|卖|买)")
        if mood in (Mood.WHAT_IF, Mood.QUESTION, Mood.OTHER) or is_command:
            if result := self._calculated(connection, sentence, investor, mood):
                return result
        elif mood is Mood.STATEMENT and sentence.finds("^(my|我的).{0,25}$"):  # "my exposure"
            return answer_question(sentence, investor, self.chain) or []
        if (
            mood in (Mood.WHAT_IF, Mood.QUOTATION)
            and sentence.finds("i, my, 我")
            and reader.read(wording)
        ):
            return Result(formatting.joined([_NOT_KEPT, _HOW_TO_STATE]))
        return []

    def _calculated(
        self, connection: Connection, sentence: Sentence, investor: Investor, mood: Mood
    ) -> Result | None:
        steps = [] if sentence.says("company_figure") else steps_in(sentence)
        # "Why did NVDA fall 5%?" and "Did Apple buy Intel?" suppose nothing.
        is_supposed = mood is Mood.WHAT_IF or sentence.says("mine") or sentence.finds("effect of a")
        is_news = sentence.says("not_a_position") or sentence.finds("why, 为什么")
        is_own = sentence.says("mine") or not sentence.finds("@.*(buy|bought|sell|sold|买|卖).*@")
        if not (steps and is_supposed and is_own) or is_news:
            return answer_question(sentence, investor, self.chain)
        if mood is Mood.QUESTION and sentence.says("asks_advice"):
            return Result(_NO_ADVICE)
        quoted = (
            position_of(connection, View(kind=ViewKind.HOLDING, ticker=step.subject), self.now)
            for step in steps
            if not (
                isinstance(step, Move)
                or is_sector(step.subject)
                or investor.portfolio.held(step.subject)
            )
        )
        investor = replace(investor, portfolio=investor.portfolio.with_positions(list(quoted)))
        result = work_through(investor, steps, self.chain)
        return result._replace(text=formatting.joined([result.text, _NOT_KEPT]))

    def _remember(self, connection: Connection, changes: Sequence[Change]) -> Text:
        noted = memory.remember(connection, changes, self.now)
        investor, lines = Investor.load(connection, self.now), []
        for view in noted.dropped:
            kind, said = formatting.kind_of(view), formatting.describe(view)
            lines.append(Text(f"Forgot the {kind.en}: {said.en}", f"已删除{kind.zh}：{said.zh}"))
        for view in {view.id: view for view in noted.saved}.values():
            kind, said = formatting.kind_of(view), formatting.describe(view)
            line = Text(
                f"Remembered your {kind.en} (id {view.id}): {said.en.rstrip('.')}.",
                f"已记住{kind.zh}（编号 {view.id}）：{said.zh}。",
            )
            progress = formatting.progress(investor, view) if view.kind is ViewKind.GOAL else None
            lines.append(formatting.joined([line, progress]))
        if not lines:
            raise NoAnswerError(Text("No such view was kept.", "没有这样的记录。"), AnswerKind.TEXT)
        return formatting.joined(lines, "\n")


def _as_answer(result: Result, in_chinese: bool) -> Answer:
    kind = AnswerKind.TEXT if result.value is None else AnswerKind.FIGURE
    return Answer(
        answer=result.text.said(in_chinese), value=result.value, unit=result.unit, kind=kind
    )
