"""Topics, and the rules of single tickers."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import Field

from newsd.config.rules import TickerSettings, TopicSettings
from newsd.ops import rules
from newsd.ops.rules import InConfigError, NotFoundError, TickerEntry, TopicEntry
from newsd.web.filters import Tier
from newsd.web.inputs import HttpError, Input, Text, Ticker
from newsd.web.routing import Routes
from newsd.web.site import Site

routes = Routes()


class NewTopic(TopicSettings):
    terms: tuple[str, ...] = Field((), description="If left out, the name is its one term.")


class TopicChanges(Input):
    terms: list[str] = Field([])
    not_terms: list[str] = Field([])
    tickers: list[str] = Field([])
    urgency: Tier | None = None
    search: bool | str = False
    query: str | None = Field(None, description="What a search asks for, if not the terms.")


@routes.api("GET", "/topics")
async def list_topics(site: Site) -> list[TopicEntry]:
    """The topics, the config's first."""
    return await site.read(rules.topic_entries, site.context)


@routes.api("POST", "/topics", status=201)
async def follow_topic(site: Site, body: NewTopic) -> TopicEntry:
    """Follow a topic, or change the given keys of one."""
    async with _changing(site):
        keys = body.model_dump(exclude_unset=True)
        return await site.write(rules.save_topic, site.context, keys)


@routes.api("PATCH", "/topics/{name}")
async def change_topic(site: Site, name: Text, body: TopicChanges) -> TopicEntry:
    """Change the given keys of a topic."""
    keys = body.model_dump(exclude_unset=True, exclude={"query"})
    if body.query and keys.get("search", True):
        keys["search"] = body.query
    async with _changing(site):
        return await site.write(rules.change_topic, site.context, name, keys)


@routes.api("DELETE", "/topics/{name}", status=204)
async def unfollow_topic(site: Site, name: Text) -> None:
    """Stop following a topic. Its stories are kept."""
    async with _changing(site):
        await site.write(rules.remove_topic, site.context, name)


@routes.api("GET", "/ticker-rules")
async def list_ticker_rules(site: Site) -> list[TickerEntry]:
    """Each ticker's rule as it now stands."""
    return await site.read(rules.ticker_entries, site.context)


@routes.api("PATCH", "/ticker-rules/{ticker}")
async def set_ticker_rule(site: Site, ticker: Ticker, body: TickerSettings) -> TickerEntry:
    """Change the given keys of a ticker's rule. They override the config's."""
    async with _changing(site):
        keys = body.model_dump(exclude_unset=True)
        return await site.write(rules.save_ticker_rule, site.context, ticker, keys)


@routes.api("DELETE", "/ticker-rules/{ticker}", status=204)
async def unset_ticker_rule(site: Site, ticker: Ticker) -> None:
    """Forget what was set for a ticker. What the config says holds again."""
    async with _changing(site):
        await site.write(rules.remove_ticker_rule, site.context, ticker)


@asynccontextmanager
async def _changing(site: Site) -> AsyncIterator[None]:
    try:
        yield
    except NotFoundError as error:
        raise HttpError(404, str(error)) from None
    except InConfigError as error:
        raise HttpError(409, str(error)) from None
    await site.daemon.watchlist_cache.refresh()
