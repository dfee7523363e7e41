"""Handles the messages to `newsd ask` that are about the investor rather than a company."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

import structlog
from pydantic import ValidationError
from sqlalchemy import Connection

from newsd.core.reply import Reply
from newsd.core.text import one_line, shorten
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, as_data, closed_object
from newsd.research.ask.answer import Answer, AnswerKind, Text, UnanswerableError, joined
from newsd.research.ask.companies import Directory
from newsd.research.ask.reasoning import AskModel
from newsd.research.views import formatting, memory
from newsd.research.views.intent import Intent, intent_of
from newsd.research.views.investor import Investor
from newsd.research.views.memory import Change
from newsd.research.views.portfolio import with_quotes
from newsd.research.views.questions import CalculatedAnswer, answer_question, simulate
from newsd.research.views.sentence import Sentence, read_sentence
from newsd.research.views.statements import read_statement
from newsd.research.views.trades import Trade, steps_in
from newsd.research.views.wording import NUMBER
from newsd.store.engine.writer import Store
from newsd.store.views import MAX_TEXT_CHARS, View
from newsd.text.normalize import has_chinese
from newsd.watchlist.supply_chain import SupplyChain

log = structlog.get_logger()

_NOT_KEPT = Text("Nothing was remembered.", "未记住任何内容。")
_NO_SUCH_VIEW = Text("No such view was kept.", "没有这样的记录。")
_NO_ADVICE = Text(
    'newsd gives no trading advice, but it can calculate: "What if I sold half my NVDA?"',
    "newsd 不提供买卖建议，但可以计算，例如“如果我卖掉一半英伟达会怎样？”",
)
_HOW_TO_STATE = Text(
    'To have a view kept, state it alone and as your own: "I want to cut my chip exposure".',
    "如需记住，请单独以自己的口吻陈述，例如“我想降低芯片仓位”。",
)
_SCHEMA = closed_object(text={"type": "string"})
_INSTRUCTIONS = f"""\
You are the interpreter of an investor's message about their own portfolio. Restate it in plain \
English in one of the forms below. Keep its figures, add none, and use tickers for companies.

What they state as their own: "I own 100 shares of NVDA", "I bought 10 shares of AAPL", "I sold \
half of my AMD", "I want to reduce my exposure to semiconductors to 20%", "I want to increase my \
exposure to MSFT", "I want to save $500000 for retirement by 2045", "My risk tolerance is low", \
"I am bullish on TSM", "I am bearish on banks", "I expect inflation of 3%".
What they suppose: "What if I sold half of my NVDA?", "What if semiconductors fell 20%?"
What they ask: "What is my exposure to TSM?", "How much must I save for $100000 in 10 years?"

A supposition or a question must stay one. If it is someone else's view, a passing remark, or \
about anything else, `text` is empty.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"text": "<text>"}}"""


@dataclass(frozen=True)
class InvestorHandler:
    store: Store
    directory: Directory
    chain: SupplyChain
    now: datetime

    async def answer(self, message: str) -> Answer | None:
        """Answer by the rules alone, or return None if the message is not about the investor."""
        return await self._answer(message, message, await asyncio.to_thread(intent_of, message))

    async def answer_with_model(self, message: str, model: AskModel) -> Answer | None:
        """Answer from a model's paraphrase. The intent still comes from the user's own words."""
        intent, original = intent_of(message), read_sentence(message, self.directory)
        is_own = intent in (Intent.STATEMENT, Intent.WHAT_IF) or original.finds("my, our, 我的")
        if intent is Intent.QUOTATION or not is_own or original.says("company_figure"):
            return None
        try:
            reworded = await _paraphrase(model, message)
        except ModelError as error:
            log.warning("Answering without the model", error=str(error))
            return None
        if not reworded or _figures(read_sentence(reworded, self.directory)) - _figures(original):
            return None  # it may have no figure that the original lacks
        # Either wording can bar remembering; neither can allow it alone.
        intent = intent_of(reworded) if intent is Intent.STATEMENT else intent
        return await self._answer(reworded, message, intent)

    async def _answer(self, wording: str, typed: str, intent: Intent) -> Answer | None:
        in_chinese = has_chinese(typed)
        try:
            parsed = await self.store.read(self._parse, wording, intent)
            if isinstance(parsed, CalculatedAnswer):
                return parsed.answer(in_chinese)
            if not parsed or intent is not Intent.STATEMENT:
                return None
            if wording != typed:
                own = {"text": typed}
                parsed = [c.model_copy(update=own) if isinstance(c, View) else c for c in parsed]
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
        investor = Investor.load(connection, self.now)
        sentence = read_sentence(wording, self.directory)
        read_changes = partial(read_statement, wording, self.directory, investor)
        if intent is Intent.STATEMENT and (changes := read_changes()):
            return changes
        is_command = intent is Intent.STATEMENT and sentence.finds("^(sell|buy|卖|买)")
        if intent in (Intent.WHAT_IF, Intent.QUESTION, Intent.OTHER) or is_command:
            if result := self._calculated(connection, sentence, investor, intent):
                return result
        elif intent is Intent.STATEMENT and sentence.finds("^(my|我的).{0,25}$"):  # "my exposure"
            return answer_question(sentence, investor, self.chain) or []
        is_indirect = intent in (Intent.WHAT_IF, Intent.QUOTATION) and sentence.finds("i, my, 我")
        if is_indirect and read_changes():
            return CalculatedAnswer(joined([_NOT_KEPT, _HOW_TO_STATE]))
        return []

    def _calculated(
        self, connection: Connection, sentence: Sentence, investor: Investor, intent: Intent
    ) -> CalculatedAnswer | None:
        steps = [] if sentence.says("company_figure") else steps_in(sentence)
        # "Why did NVDA fall 5%?" and "Did Apple buy Intel?" suppose nothing.
        is_mine = sentence.says("mine")
        is_supposed = intent is Intent.WHAT_IF or is_mine or sentence.finds("effect of a")
        is_news = sentence.says("not_a_position") or sentence.finds("why, 为什么")
        is_own = is_mine or not sentence.finds("@.*(buy|bought|sell|sold|买|卖).*@")
        if not (steps and is_supposed and is_own) or is_news:
            return answer_question(sentence, investor, self.chain)
        if intent is Intent.QUESTION and sentence.says("asks_advice"):
            return CalculatedAnswer(_NO_ADVICE)
        traded = (step.subject for step in steps if isinstance(step, Trade))
        unheld = [subject for subject in traded if not investor.portfolio.held(subject)]
        portfolio = with_quotes(connection, investor.portfolio, unheld, self.now)
        result = simulate(replace(investor, portfolio=portfolio), steps, self.chain)
        return result._replace(text=joined([result.text, _NOT_KEPT]))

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
            lines.append(joined([line, formatting.progress(investor, view)]))
        if not lines:
            raise UnanswerableError(_NO_SUCH_VIEW, AnswerKind.TEXT)
        return joined(lines, "\n")


async def _paraphrase(model: AskModel, message: str) -> str:
    """Have the model put an unusual wording into one that the rules can parse."""
    material = f"<item>\n{as_data({'message': message})}\n</item>"
    return await model.ask(_INSTRUCTIONS, material, _SCHEMA, _read_text)


def _figures(sentence: Sentence) -> set[float]:
    return set(map(float, re.findall(NUMBER, sentence.text)))


def _read_text(reply: Reply) -> str:
    text = answer_in(reply, "text")["text"]
    if not isinstance(text, str | None):
        raise ModelError(Cause.BAD_ANSWER, "the restatement is not text")
    return shorten(one_line(text or ""), MAX_TEXT_CHARS)
