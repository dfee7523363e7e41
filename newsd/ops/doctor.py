"""Trying each outside thing that newsd depends on, and saying how to mend what fails."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from newsd.agents.corroboration import Corroborator
from newsd.agents.trial import trial_item
from newsd.alerts.channels.catalogue import send_test
from newsd.config.destinations import DestinationSettings
from newsd.config.llm import TavilySettings
from newsd.core.errors import (
    BlockedError,
    EndedError,
    FetchError,
    FormatError,
    TlsError,
    UnreachableError,
)
from newsd.core.quota import MemoryQuota
from newsd.core.text import count_of
from newsd.market.earnings_services import EarningsServices
from newsd.market.listings import US_BENCHMARK
from newsd.market.quote_services import QuoteService, services_of
from newsd.net.client import HttpClient
from newsd.net.hosts import NOT_ALLOWED
from newsd.net.limiter import RateLimiter
from newsd.ops.checks import TLS_REMEDY, Check
from newsd.ops.daily_cost import Traffic
from newsd.ops.model_checks import try_models
from newsd.pipeline.context import AppContext
from newsd.sources.health import staleness
from newsd.sources.kind import Source
from newsd.sources.poll import Limiters, Poll
from newsd.store.earnings import BY_DAY
from newsd.watchlist.watchlist import Watched, Watchlist

# A source that is read ticker by ticker is tried on a few, not on all 500.
_TICKERS_TO_TRY = 2

_NO_MODEL = Check(name="model", ok=True, detail="none; the local analyst scores the news")


async def try_everything(
    context: AppContext, sources: Sequence[Source], companies: Sequence[Watched], traffic: Traffic
) -> list[Check]:
    """Reads, but stores nothing. Each configured model is asked one question."""
    llm, tavily = context.settings.llm, context.settings.tavily
    trials = [try_sources(context, sources, companies)]
    trials += [_try_prices(context)] if context.settings.prices.enabled else []
    trials.append(_try_earnings(context, companies))
    trials += [try_models(context, llm, traffic)] if llm else []
    trials += [_try_tavily(context, tavily)] if tavily else []
    checks = [check for checks in await asyncio.gather(*trials) for check in checks]
    return checks if llm else [*checks, _NO_MODEL]


async def try_sources(
    context: AppContext, sources: Sequence[Source], companies: Sequence[Watched]
) -> list[Check]:

    def sample_for(source: Source) -> Watchlist:
        asked = [each for each in companies if source.asks_about(each.ticker)]
        return Watchlist((asked or companies)[:_TICKERS_TO_TRY])

    limiters: Limiters = defaultdict(RateLimiter)
    async with HttpClient(context.hosts) as http:
        polls = [
            Poll(source=s, watchlist=sample_for(s), http=http, now=context.now, limiters=limiters)
            for s in sources
        ]
        return await asyncio.gather(*(_try_source(poll, context) for poll in polls))


async def try_destinations(
    context: AppContext, destinations: Sequence[DestinationSettings]
) -> list[Check]:
    """Send each destination a test message."""

    async def check(destination: DestinationSettings) -> Check:
        try:
            advice = await send_test(destination, context.settings.network.allow_hosts)
        except FetchError as error:
            return Check(name=destination.name, ok=False, detail=context.redact(str(error)))
        detail = f"delivered by {destination.kind}" + (f", but {advice}" if advice else "")
        return Check(name=destination.name, ok=True, detail=detail)

    return await asyncio.gather(*map(check, destinations))


async def _try_source(poll: Poll, context: AppContext) -> Check:
    name, found, problem = f"source {poll.source.name}", 0, None
    times: list[datetime | None] = []
    if poll.source.off:
        return Check(name=name, ok=False, detail=poll.source.off)
    try:
        async for batch in poll.source.kind.poll(poll):
            found += len(batch.entries) + len(batch.events or ()) + len(batch.measurements)
            problem = batch.problem or problem
            times += (batch.newest_at, *(entry.published_at for entry in batch.entries))
    except FetchError as error:
        return Check(name=name, ok=False, detail=context.redact(str(error)), remedy=_remedy(error))
    except Exception as error:
        detail = f"newsd could not read it ({type(error).__name__})"
        return Check(name=name, ok=False, detail=detail)
    problem = problem or staleness(poll.source, max(filter(None, times), default=None), poll.now())
    but = f", but {context.redact(problem)}" if problem else ""
    return Check(name=name, ok=True, detail=f"answered with {count_of(found, 'item')}{but}")


async def _try_earnings(context: AppContext, companies: Sequence[Watched]) -> list[Check]:
    """One question to each calendar that the watchlist needs."""
    checks = []
    async with HttpClient(context.hosts) as http:
        services = EarningsServices(context.settings.earnings, http, context.hosts, context.now)
        needed = {name: each.ticker for each in companies for name in services.serving(each.ticker)}
        for service, ticker in needed.items():
            name = f"earnings calendar {service}"
            try:
                dates = await services.ask(
                    service, context.now().date() if service in BY_DAY else ticker
                )
            except FetchError as error:
                detail = context.redact(str(error))
                remedy = "Check the network, and the addresses and key under [earnings]"
                checks.append(Check(name=name, ok=False, detail=detail, remedy=remedy))
            else:
                detail = f"answered with {count_of(len(dates), 'date')}"
                checks.append(Check(name=name, ok=True, detail=detail))
    return checks


def _remedy(error: FetchError) -> str:
    if isinstance(error, TlsError):
        return TLS_REMEDY
    if isinstance(error, UnreachableError):
        return "Check the network, the source's url, and network.allow_hosts"
    if isinstance(error, BlockedError):
        return "The service is refusing this machine: wait, raise every_s, or set user_agent"
    if isinstance(error, EndedError):
        return "Pause the source with: newsd sources pause NAME"
    if isinstance(error, FormatError):
        return "Open the url in a browser: it must be the data itself, not a page about it"
    return "Check the source's url; if the service is only slow, raise its timeout_s"


async def _try_prices(context: AppContext) -> list[Check]:
    """One working service is enough. Those left out of `allow_hosts` are not held against it."""

    async def problem_of(service: QuoteService) -> str | None:
        tickers = [US_BENCHMARK]
        try:
            body = await service.download(http, service.address(service.url, tickers))
            found = service.read(body, tickers, context.now()) if body is not None else {}
        except FetchError as error:
            return context.redact(str(error))
        return None if found else f"no price for {US_BENCHMARK}"

    services = [each for each in services_of(context.settings.prices) if each.url]
    async with HttpClient(context.hosts) as http:
        problems = await asyncio.gather(*map(problem_of, services))
    said = zip(services, problems, strict=True)
    detail = "; ".join(f"{each.name}: {problem or 'answered'}" for each, problem in said)
    if None in problems or all(NOT_ALLOWED in (each or "") for each in problems):
        return [Check(name="prices", ok=True, detail=detail)]
    remedy = "Moves go unseen. Check the network and the [prices] addresses, or wait out a block"
    return [Check(name="prices", ok=False, detail=detail, remedy=remedy)]


async def _try_tavily(context: AppContext, settings: TavilySettings) -> list[Check]:
    corroborator = Corroborator(settings, context.hosts, MemoryQuota(), context.now)
    try:
        await corroborator.search(trial_item(context.now()))
    except FetchError as error:
        remedy = "Check tavily.api_key, the account's credit, and the network"
        remedy = TLS_REMEDY if isinstance(error, TlsError) else remedy
        return [Check(name="Tavily", ok=False, detail=str(error), remedy=remedy)]
    finally:
        await corroborator.close()
    return [Check(name="Tavily", ok=True, detail="answered")]
