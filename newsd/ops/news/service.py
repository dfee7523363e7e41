"""The news of this installation, as `ask` reaches it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError
from sqlalchemy import Connection

from newsd.config.destinations import Language
from newsd.config.explain import explain
from newsd.llm.question import as_data
from newsd.ops.lookups import OPERATIONS, Calendar, Prices, Reasons, Stories
from newsd.ops.news.answers import write_answer
from newsd.ops.news.rule_offers import accept, command_for, offer_rule
from newsd.ops.news.selection import Selector
from newsd.ops.news.wording import Reply
from newsd.pipeline.context import AppContext
from newsd.research.ask.answer import Answer, AnswerKind
from newsd.research.news.question import WISHES, NewsQuestion, Offer
from newsd.research.news.service import NewsResult


@dataclass(frozen=True)
class StoredNews:
    context: AppContext

    def now(self) -> datetime:
        return self.context.now().astimezone(self.context.settings.alerts.zone)

    def answer(self, connection: Connection, asked: NewsQuestion, in_chinese: bool) -> NewsResult:
        language: Language = "zh" if in_chinese else "en"
        selector = Selector(connection, self.context, language)
        reply = Reply(self.now(), in_chinese)
        offers: Sequence[Offer] = ()
        if asked.candidates:
            en, zh = " or ".join(asked.candidates), "还是".join(asked.candidates)
            reply.say(f"Which company do you mean: {en}?", f"请问是哪家公司：{zh}？")
            reply.kind = AnswerKind.QUESTION
        elif asked.want in WISHES:
            offers = offer_rule(selector.resolved(asked), selector, reply)
        else:
            write_answer(asked, selector, reply)
        shown, priced = tuple(reply.shown), tuple(reply.priced)
        return NewsResult(
            reply.answer(), reply.is_exact, reply.found_none, shown, priced, tuple(offers)
        )

    def accept(self, connection: Connection, offers: Sequence[Offer], in_chinese: bool) -> Answer:
        accept(connection, self.context, offers)
        commands = "; ".join(map(command_for, offers))
        said = f"已完成：{commands}" if in_chinese else f"Done: {commands}"
        return Answer(answer=said, kind=AnswerKind.REMEMBERED)

    def operations(self) -> dict[str, str]:
        return {
            name: f"{inspect.getdoc(each.run)} {as_data(each.request.model_json_schema())}"
            for name, each in OPERATIONS.items()
        }

    def call(self, connection: Connection, name: str, arguments: str) -> Answer:
        operation, reply = OPERATIONS[name], Reply(self.now(), in_chinese=False)
        try:
            request = operation.request.model_validate_json(arguments or "{}")
        except ValidationError as error:
            problem = explain(error, operation.request)
            return Answer(answer=f"{name} was refused: {problem}", kind=AnswerKind.NOT_KNOWN)
        match operation.run(connection, self.context, request):
            case Stories(stories=stories):
                for story in stories:
                    reply.story(story)
            case Prices(prices=prices):
                for price in prices:
                    reply.price(price)
            case Calendar(reports=reports):
                for report in reports:
                    reply.report(report)
            case Reasons(reasons=reasons):
                for reason in reasons:
                    reply.reason(reason)
        reply.lines = reply.lines or [f"{name} found nothing for {arguments}"]
        return reply.answer()
