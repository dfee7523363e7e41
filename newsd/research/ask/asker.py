"""The entry point of `newsd ask`: decides what kind of question it has, and hands it on."""

import asyncio
import re
import secrets
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

import structlog
from sqlalchemy import Connection

from newsd.config.settings import AskSettings
from newsd.core.clock import Clock
from newsd.core.errors import InputError, ReadOnlyError
from newsd.core.text import one_line
from newsd.llm.client import ModelClient
from newsd.llm.errors import ModelError
from newsd.market.listings import dashed_symbol
from newsd.research.ask.answer import Answer, AnswerKind, Text
from newsd.research.ask.attempt import Attempt, Subject
from newsd.research.ask.companies import Directory
from newsd.research.ask.embeddings import Embeddings, Encoder
from newsd.research.ask.filed import RuleAnswerer
from newsd.research.ask.query import Query
from newsd.research.ask.reasoning import MAX_LOOK_UPS, AskModel, reason
from newsd.research.news.parts import as_if_the_market
from newsd.research.news.question import NewsQuestion, Want
from newsd.research.news.reader import Reader, Reading, following
from newsd.research.news.service import News
from newsd.research.views.handler import InvestorHandler
from newsd.research.views.statements import read_statement
from newsd.store import conversations, facts, watchlist
from newsd.store.engine.writer import Store
from newsd.text.normalize import has_chinese
from newsd.watchlist.supply_chain import SupplyChain

log = structlog.get_logger()

MAX_QUESTION_CHARS = 500
RESUMES_WITHIN = timedelta(minutes=30)
_HEADLINE_FIGURES = {"revenue", "eps_diluted", "net_income"}
_MAY_BE_FILED = (Want.STORIES, Want.OVERVIEW, Want.TALLY, Want.PRICE, Want.CHANGE, Want.MOVE)
_NO_OFFER = Text("Nothing is waiting to be confirmed.", "没有待确认的内容。")
_AS_THE_INDEX = Text(
    "This supposes that every holding moves just as the index does.",
    "假设每项持仓都与指数同幅变动。",
)


def directory_of(connection: Connection, configured: Sequence[str]) -> Directory:
    names: dict[str, list[str]] = {t: [filer.name] for t, filer in facts.filers(connection).items()}
    watches = watchlist.watches(connection)
    tickers = dict.fromkeys((*configured, *watches))
    listings = watchlist.listings_of(connection, [dashed_symbol(t) for t in tickers])
    for ticker in tickers:
        watch, listing = watches.get(ticker), listings.get(dashed_symbol(ticker))
        given = [watch.name or "", *watch.aliases] if watch else []
        names[ticker] = [*names.get(ticker, [listing.name] if listing else []), *given]
    return _directory(tuple((ticker, tuple(known)) for ticker, known in names.items()))


@lru_cache(maxsize=1)
def _directory(names: tuple[tuple[str, tuple[str, ...]], ...]) -> Directory:
    return Directory(dict(names))


async def _about_the_investor(handler: InvestorHandler, question: str) -> Answer | None:
    reworded = as_if_the_market(question) if re.search("%|percent|成", question) else None
    answer = await handler.answer(reworded or question)
    if not (answer and reworded):
        return answer
    caveat = _AS_THE_INDEX.said(has_chinese(question))
    return answer.model_copy(update={"answer": f"{caveat} {answer.answer}"})


def _may_follow(rules: RuleAnswerer, question: str, reading: Reading | None) -> bool:
    """Whether it may need the last question to make sense."""
    if reading and (reading.is_fragment or reading.is_yes or reading.is_only_names):
        return True
    return not (reading and reading.is_news and not reading.is_fiscal) and rules.is_fragment(
        question
    )


def _is_news(reading: Reading, before: Subject | None) -> bool:
    """A fragment that wants nothing of its own goes where the last question went."""
    asked = reading.question
    if before and before.news:
        return reading.is_news
    if before and (before.query.tickers or before.query.metrics):
        wants_nothing = asked.want in (Want.SAME, Want.DETAIL, Want.MORE) or reading.is_only_names
        is_bare_why = asked.want is Want.MOVE and not (asked.names_whom or asked.tone)
        is_doubtful = reading.is_fragment and (is_bare_why or asked.is_unsure or asked.words)
        if (
            wants_nothing
            or is_doubtful
            or (reading.is_fiscal and not asked.names_whom and not asked.subjects)
        ):
            return False
    elif asked.want is Want.SAME and reading.is_fiscal:
        return False
    return reading.is_news


def _or_from_filings(
    connection: Connection, rules: RuleAnswerer, news: Attempt, reading: Reading, in_chinese: bool
) -> Attempt:
    """The filings too, if no story fitted a question such as "Is Apple being sued?"."""
    asked = reading.question
    is_timeless = asked.tickers and not asked.period and (asked.subjects or asked.words)
    found_none = is_timeless and asked.want is Want.STORIES and not news.is_exact
    if not (asked.is_unsure or found_none or (reading.is_fiscal and asked.want in _MAY_BE_FILED)):
        return news
    filed = rules.attempt(connection, reading.text, None, in_chinese)
    if not filed.answer.citations:
        is_no_better = news.answer.citations or not filed.subject.query.metrics
        return news if is_no_better else filed
    if filed.answer.kind is AnswerKind.FIGURE or not news.answer.citations:
        return filed
    return replace(news, answer=_in_turn(filed.answer, news.answer))


def _in_turn(first: Answer, second: Answer, joint: str = "\n\n") -> Answer:
    """Both as one, with the citations of the second numbered on from those of the first."""
    before = len(first.citations)
    text = re.sub(r"\[(\d+)\]$", lambda m: f"[{int(m[1]) + before}]", second.answer, flags=re.M)
    citations = (*first.citations, *second.citations)
    kind = AnswerKind.TEXT if citations and second.kind is not AnswerKind.QUESTION else second.kind
    return Answer(answer=first.answer + joint + text, citations=citations, kind=kind)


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
        news: News | None = None,
    ) -> None:
        self._store, self._now, self._watched, self._models = store, now, watched, models
        self._settings, self._chain = settings or AskSettings(), chain or SupplyChain()
        self._embeddings = Embeddings(encoder) if encoder else None
        self._news = news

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
        rules = RuleAnswerer(directory, self._embeddings)
        groups = await self._store.read(watchlist.groups)
        reading, *later = await asyncio.to_thread(self._read, question, directory, groups)
        may_resume = resume and not conversation
        if may_resume and await asyncio.to_thread(_may_follow, rules, question, reading):
            since = self._now() - RESUMES_WITHIN
            conversation = await self._store.read(conversations.latest, since)
        model = AskModel(self._models, self._settings.model) if self._models else None

        before = await self._recall(conversation)
        text = reading.text if reading else question
        answer, subject = await self._answer(rules, model, text, reading, before)
        for each in filter(None, later):
            if each.is_yes:  # the user has not yet seen the offer
                continue
            offers = subject.offers
            more, subject = await self._answer(rules, model, each.text, each, subject)
            subject = subject.model_copy(update={"offers": (*offers, *subject.offers)})
            answer = answer if more.answer == answer.answer else _in_turn(answer, more)

        conversation = conversation or secrets.token_hex(8)
        remembered = subject.model_dump_json(exclude_defaults=True)
        with suppress(ReadOnlyError):  # the answer stands without these
            if self._embeddings:
                await self._embeddings.save(self._store)
            await self._store.write(conversations.save, conversation, remembered, self._now())
        tokens = model.ledger.tokens if model else 0
        return answer.model_copy(update={"conversation": conversation, "tokens": tokens})

    def _read(
        self, question: str, directory: Directory, groups: Collection[str]
    ) -> Sequence[Reading | None]:
        """One for each question that it asks. A statement is stored whole or not at all."""
        if not self._news:
            return [None]
        reader = Reader(directory, groups, self._news.now())
        readings = reader.read_all(question)
        is_stated = readings[1:] and any(read_statement(r.text, directory) for r in readings)
        return [reader.read(question)] if is_stated else readings

    async def _answer(
        self,
        rules: RuleAnswerer,
        model: AskModel | None,
        question: str,
        reading: Reading | None,
        before: Subject | None,
    ) -> tuple[Answer, Subject]:
        """Try each way of answering, cheapest first."""
        in_chinese, unchanged = has_chinese(question), before or Subject(query=Query())
        offers, unchanged = unchanged.offers, unchanged.model_copy(update={"offers": ()})
        before = before and unchanged
        if self._news and reading and reading.is_yes:
            if offers:
                return await self._store.write(self._news.accept, offers, in_chinese), unchanged
            return Answer(answer=_NO_OFFER.said(in_chinese), kind=AnswerKind.TEXT), unchanged
        handler = InvestorHandler(self._store, rules.directory, self._chain, self._now())
        is_news = bool(reading and _is_news(reading, before))
        may_be_personal = not is_news or (reading and reading.may_be_personal)
        may_be_personal = may_be_personal or bool(read_statement(question, rules.directory))
        if may_be_personal and (handled := await _about_the_investor(handler, question)):
            return handled, unchanged
        if reading and is_news:
            attempt = await self._store.read(self._from_news, reading, before, in_chinese)
            attempt = await self._store.read(_or_from_filings, rules, attempt, reading, in_chinese)
        else:
            attempt = await self._store.read(rules.attempt, question, before, in_chinese)
        needs_help = (
            attempt.needs_a_model if is_news else attempt.answer.kind is not AnswerKind.FIGURE
        )
        if model and needs_help and (handled := await handler.answer_with_model(question, model)):
            return handled, attempt.subject
        if reading and not is_news:
            attempt = await self._store.read(self._or_from_news, attempt, reading, in_chinese)
        is_prose = attempt.answer.kind is AnswerKind.TEXT and not attempt.subject.news
        if model and (attempt.needs_a_model or is_prose):
            return await self._with_model(rules, model, question, attempt)
        return attempt.answer, attempt.subject

    def _from_news(
        self, connection: Connection, reading: Reading, before: Subject | None, in_chinese: bool
    ) -> Attempt:
        assert self._news
        asked = reading.question
        if before and reading.is_fragment:
            earlier = before.news or NewsQuestion(tickers=before.query.tickers, want=Want.OVERVIEW)
            asked = following(reading, earlier, before.shown, before.priced, self._news.now())
        result = self._news.answer(connection, asked, in_chinese)
        subject = Subject(
            query=Query(tickers=asked.tickers),
            news=asked.but(found_none=result.found_none),
            shown=result.shown,
            priced=result.priced,
            offers=result.offers,
        )
        if before and asked.only:  # so that "And the second one?" still has its list
            subject = before
        is_doubtful = asked.is_unsure or bool(asked.words and not result.is_exact)
        needs_a_model = is_doubtful and not result.offers  # a yes must be to what the user saw
        return Attempt(result.answer, subject, needs_a_model, result.is_exact)

    def _or_from_news(
        self, connection: Connection, filed: Attempt, reading: Reading, in_chinese: bool
    ) -> Attempt:
        """The news too, if neither the filings nor the portfolio had an answer."""
        assert self._news
        answer, query = filed.answer, filed.subject.query
        if answer.citations or answer.value is not None or any(w.year for w in query.whens):
            return filed
        asked = reading.question.but(want=Want.OVERVIEW, period=None, words=())
        asked = asked.but(tickers=asked.tickers or query.tickers, is_unsure=False)
        if asked.tickers and _HEADLINE_FIGURES.intersection(query.metrics):
            asked = NewsQuestion(tickers=asked.tickers, subjects=("results",))
        elif query.metrics and not asked.subjects:
            return filed
        found = self._news.answer(connection, asked, in_chinese)
        if not (found.shown or found.priced):
            return filed
        subject = filed.subject.model_copy(update={"shown": found.shown})
        if not query.metrics:
            subject = subject.model_copy(update={"news": asked})
        both = _in_turn(answer, found.answer, "\n") if query.tickers else found.answer
        return replace(filed, answer=both, subject=subject)

    async def _with_model(
        self, rules: RuleAnswerer, model: AskModel, question: str, first: Attempt
    ) -> tuple[Answer, Subject]:
        attempts, in_chinese, news = [first], has_chinese(question), self._news
        operations = news.operations() if news and first.needs_a_model else {}

        async def look_up(action: str, text: str) -> Answer:
            if news and action in operations:
                return await self._store.read(news.call, action, text)
            text = text[:MAX_QUESTION_CHARS]
            attempts.append(await self._store.read(rules.attempt, text, None, in_chinese))
            return attempts[-1].answer

        now = (news.now() if news else self._now()).isoformat(timespec="minutes")
        known = {"tickers": first.subject.query.tickers, "now": now}
        limit = MAX_LOOK_UPS if first.needs_a_model else 0
        try:
            answer = await reason(model, question, known, first.answer, look_up, operations, limit)
        except ModelError as error:
            log.warning("Answering without the model", error=str(error))
            answer = first.answer
        return answer, next((each for each in attempts if each.answer is answer), first).subject

    async def _recall(self, conversation: str | None) -> Subject | None:
        if not conversation:
            return None
        remembered = await self._store.read(conversations.subject_of, one_line(conversation))
        if remembered is None:
            raise InputError("there is no such conversation; they are kept for a week")
        return Subject.model_validate_json(remembered)
