"""Listing and changing topics and ticker rules, for the commands and the API."""

from dataclasses import replace
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from newsd.config.explain import explain, suggest
from newsd.config.rules import TickerSettings, TopicSettings
from newsd.core.errors import InputError
from newsd.core.text import one_line, shorten
from newsd.ops.watchlist import current_watchlist
from newsd.pipeline.context import AppContext
from newsd.store import rules as stored
from newsd.store.rules import Keys
from newsd.store.undo import undoable
from newsd.watchlist.rules import Rules, current_rules, with_normal_tickers

Model = TypeVar("Model", bound=BaseModel)


class NotFoundError(InputError):
    """There is no such topic, rule or watched ticker."""


class InConfigError(InputError):
    """It can be changed only in the config file."""


class TopicEntry(TopicSettings):
    in_config: bool


class TickerEntry(TickerSettings):
    ticker: str


class RuleSources(NamedTuple):
    """A ticker's rule, and where it comes from."""

    ticker: str
    in_force: TickerSettings
    configured: TickerSettings | None
    is_saved: bool
    """Some key was set by a command or a request, and so overrides the config's."""


def rule_sources(connection: Connection, context: AppContext, ticker: str) -> RuleSources:
    in_force = current_rules(connection, context.rules).of(ticker)
    is_saved = ticker in stored.load(connection)["ticker"]
    return RuleSources(ticker, in_force, context.rules.tickers.get(ticker), is_saved)


def topic_entries(connection: Connection, context: AppContext) -> list[TopicEntry]:
    topics = current_rules(connection, context.rules).topics
    return [TopicEntry(**dict(t), in_config=t in context.rules.topics) for t in topics]


def ticker_entries(connection: Connection, context: AppContext) -> list[TickerEntry]:
    rules = current_rules(connection, context.rules).tickers
    return [TickerEntry(**dict(rules[ticker]), ticker=ticker) for ticker in sorted(rules)]


def with_topic(connection: Connection, context: AppContext, keys: Keys) -> Rules:
    """The rules with this topic last. One that exists keeps the keys that are not given."""
    rules, name = current_rules(connection, context.rules), one_line(keys["name"])
    _refuse_if_configured(context, name)
    old = rules.topic(name)
    keys = dict(old) | keys | {"name": old.name} if old else {"terms": [name]} | keys
    topic = with_normal_tickers(_checked(TopicSettings, keys))
    watched = current_watchlist(connection, context)
    for ticker in topic.tickers:
        if ticker not in watched and not watched.name_of(ticker):
            raise InputError(f"tickers: {ticker} is not known; check it, or watch it first")
    return replace(rules, topics=(*(each for each in rules.topics if each is not old), topic))


def save_topic(connection: Connection, context: AppContext, keys: Keys) -> TopicEntry:
    topic = with_topic(connection, context, keys).topics[-1]
    verb = "change" if topic.name in stored.load(connection)["topic"] else "follow"
    with undoable(connection, f"{verb} the topic {topic.name}", context.now()):
        stored.save(connection, "topic", topic.name, topic.model_dump(mode="json"))
    return TopicEntry(**dict(topic), in_config=False)


def change_topic(connection: Connection, context: AppContext, name: str, keys: Keys) -> TopicEntry:
    topic = _saved_topic(connection, context, name)
    return save_topic(connection, context, keys | {"name": topic.name})


def remove_topic(connection: Connection, context: AppContext, name: str) -> str:
    """Returns its name as it was saved."""
    topic = _saved_topic(connection, context, name)
    with undoable(connection, f"remove the topic {topic.name}", context.now()):
        stored.remove(connection, "topic", topic.name)
    return topic.name


def with_ticker_rule(connection: Connection, context: AppContext, ticker: str, keys: Keys) -> Rules:
    """The rules with these keys of the ticker's changed."""
    rules = current_rules(connection, context.rules)
    if not keys:
        raise InputError("give at least one of min_urgency, move_percent and mute_types")
    rule = _checked(TickerSettings, dict(rules.of(ticker)) | keys)
    by_topic = any(ticker in topic.tickers for topic in rules.topics)
    if not by_topic and ticker not in current_watchlist(connection, context):
        raise NotFoundError(f"{ticker} is not on the watchlist")
    return replace(rules, tickers={**rules.tickers, ticker: rule})


def save_ticker_rule(
    connection: Connection, context: AppContext, ticker: str, keys: Keys
) -> TickerEntry:
    """Only what differs from the config is stored, so a later edit of its other keys holds."""
    rule = with_ticker_rule(connection, context, ticker, keys).of(ticker)
    configured = context.rules.of(ticker)
    differing = {key for key, value in rule if value != getattr(configured, key)}
    if set(rule.mute_types) == set(configured.mute_types):
        differing.discard("mute_types")
    with undoable(connection, f"change the rule for {ticker}", context.now()):
        stored.remove(connection, "ticker", ticker)
        if own := rule.model_dump(mode="json", include=differing):
            stored.save(connection, "ticker", ticker, own)
    return TickerEntry(**dict(rule), ticker=ticker)


def remove_ticker_rule(connection: Connection, context: AppContext, ticker: str) -> None:
    """What the config says of the ticker then holds again."""
    if ticker in stored.load(connection)["ticker"]:
        with undoable(connection, f"remove the rule for {ticker}", context.now()):
            stored.remove(connection, "ticker", ticker)
    elif ticker in context.rules.tickers:
        raise InConfigError(f"the rule for {ticker} is in {context.config_path}; remove it there")
    else:
        raise NotFoundError(f"{ticker} has no rule")


def _saved_topic(connection: Connection, context: AppContext, name: str) -> TopicSettings:
    rules = current_rules(connection, context.rules)
    _refuse_if_configured(context, name)
    if not (topic := rules.topic(one_line(name))):
        hint = suggest(name, (each.name for each in rules.topics))
        raise NotFoundError(f"no topic is called {shorten(one_line(name), 60)!r}{hint}")
    return topic


def _refuse_if_configured(context: AppContext, name: str) -> None:
    if topic := context.rules.topic(one_line(name)):
        raise InConfigError(f"the topic {topic.name} is in {context.config_path}; change it there")


def _checked(model: type[Model], keys: Keys) -> Model:
    try:
        return model.model_validate(keys)
    except ValidationError as error:
        raise InputError(explain(error, model)) from None
