"""Answering without a model: deciding what kind of question it is, and handing it on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection

from newsd.core.item import Record
from newsd.research.ask.answer import Answer, UnanswerableError
from newsd.research.ask.companies import Directory
from newsd.research.ask.embeddings import Embeddings
from newsd.research.ask.figures import answer_with_figures, require_company
from newsd.research.ask.filings import answer_from_filings, with_nearest_text
from newsd.research.ask.follow_up import following, is_fragment
from newsd.research.ask.news import answer_from_signals
from newsd.research.ask.parser import parse_question
from newsd.research.ask.query import Query
from newsd.research.ask.topic import SearchTopic, names_a_day, read_topic
from newsd.research.ask.words import Words
from newsd.store import facts, watchlist
from newsd.watchlist.symbols import dashed_symbol


class Subject(Record):
    """What a question was taken to be about. The next one may build on it."""

    query: Query
    topic: SearchTopic | None = None
    """Set if prose answers it."""


@dataclass(frozen=True)
class Attempt:
    answer: Answer
    subject: Subject
    needs_a_model: bool
    """The wording was beyond the rules, or the question takes several steps."""


def directory_of(connection: Connection, configured: Sequence[str]) -> Directory:
    names: dict[str, list[str]] = {t: [filer.name] for t, filer in facts.filers(connection).items()}
    watches = watchlist.watches(connection)
    listings = watchlist.listings_of(
        connection, [dashed_symbol(t) for t in (*configured, *watches)]
    )
    for ticker in dict.fromkeys((*configured, *watches)):
        watch, listing = watches.get(ticker), listings.get(dashed_symbol(ticker))
        given = [watch.name or "", *watch.aliases] if watch else []
        names[ticker] = [*names.get(ticker, [listing.name] if listing else []), *given]
    return _directory(tuple((ticker, tuple(known)) for ticker, known in names.items()))


@lru_cache(maxsize=1)
def _directory(names: tuple[tuple[str, tuple[str, ...]], ...]) -> Directory:
    return Directory(dict(names))


@dataclass(frozen=True)
class RuleAnswerer:
    directory: Directory
    today: date
    embeddings: Embeddings | None = None

    def is_fragment(self, question: str) -> bool:
        query = parse_question(question, self.directory)
        topic = self._topic(question, query)
        if topic and (topic.terms or not query.is_follow_up):
            return query.is_follow_up and not query.tickers
        return is_fragment(query)

    def attempt(
        self, connection: Connection, question: str, before: Subject | None, in_chinese: bool
    ) -> Attempt:
        subject = self._subject(question, before)
        query, topic = subject.query, subject.topic
        try:
            answer = self._answer(connection, subject, in_chinese)
        except UnanswerableError as refusal:
            answer = refusal.answer(in_chinese)
            if refusal.is_wording and not (topic or query.metrics) and len(query.tickers) == 1:
                topic = read_topic(question, self.directory, self.today, is_news=False)
                answer = with_nearest_text(connection, answer, query.tickers[0], topic, in_chinese)
            return Attempt(answer, subject, refusal.is_wording)
        # "Why did margins fall?" takes both the figures and the company's words.
        takes_steps = bool(topic and not topic.is_news and (query.metrics or query.tickers[1:]))
        return Attempt(answer, subject, takes_steps)

    def _subject(self, question: str, before: Subject | None) -> Subject:
        query = parse_question(question, self.directory)
        topic = self._topic(question, query)
        if not before:
            return Subject(query=query, topic=topic)
        if before.topic and not query.metrics and (not topic or not topic.terms):
            fresh = read_topic(question, self.directory, self.today, is_news=before.topic.is_news)
            topic = before.topic.model_copy(update=fresh.model_dump(exclude_defaults=True))
        elif topic and not before.topic and not topic.is_news and not Words(question).says("prose"):
            topic = None if query.is_follow_up else topic  # "And iPhone?" after a figure
        elif topic and not before.topic and not topic.terms and not topic.is_news:  # "Why?"
            years = [when.year for when in before.query.whens if when.year]
            terms = before.query.metric_words
            topic = SearchTopic(terms=(*terms, "due"), year=max(years, default=None))
        if topic:
            tickers = query.tickers or before.query.tickers
            return Subject(query=query.model_copy(update={"tickers": tickers}), topic=topic)
        return Subject(query=following(query, before.query))

    def _topic(self, question: str, query: Query) -> SearchTopic | None:
        words = Words(question)
        is_a_figure = bool(query.metrics and query.whens and not query.unexplained)
        is_news = words.says("signals") or (not query.metrics and names_a_day(question, self.today))
        if is_news and (not is_a_figure or words.says("alerts")):
            return read_topic(question, self.directory, self.today, is_news=True)
        asks_for_a_number = query.metrics or words.says("quantity") or not query.unexplained
        if words.says("prose") or not asks_for_a_number:
            return read_topic(question, self.directory, self.today, is_news=False)
        return None

    def _answer(self, connection: Connection, subject: Subject, in_chinese: bool) -> Answer:
        query, topic = subject.query, subject.topic
        if not topic:
            return answer_with_figures(connection, query, self.directory, in_chinese)
        if topic.is_news:
            return answer_from_signals(
                connection, query.tickers, topic.terms, topic.days, topic.only_alerts, in_chinese
            )
        require_company(query)
        if not query.metrics and query.unexplained and query.whens:
            with suppress(UnanswerableError):  # it may be a filed concept, such as commercial paper
                return answer_with_figures(connection, query, self.directory, in_chinese)
        return answer_from_filings(
            connection, query.tickers[0], topic.terms, topic.year, self.embeddings, in_chinese
        )
