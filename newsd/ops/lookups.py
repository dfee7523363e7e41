"""The read-only operations on the news, which `ask`, its model and MCP all call.

Each takes a typed request and gives a bounded, typed result that names its sources. Titles and
summaries in a result are outside text, and untrusted.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, ConfigDict, Field
from sqlalchemy import Connection

from newsd.config.destinations import Language
from newsd.core.clock import usable_time
from newsd.core.errors import InputError
from newsd.core.item import Item
from newsd.core.move import WHOLE_MARKET
from newsd.core.reading import EventKind, Stage
from newsd.core.record import Record
from newsd.core.story import Story
from newsd.core.text import one_line, shorten
from newsd.core.urgency import Urgency
from newsd.market.earnings import DAYS_AHEAD
from newsd.market.listings import Asset, listing_of
from newsd.ops.earnings import NextReport, next_reports
from newsd.ops.watchlist import watchlist_entries
from newsd.ops.why import MAX_FOUND, Fate, explain, why_nothing_fits
from newsd.pipeline.context import AppContext
from newsd.portfolio.prices import LatestPrice, latest_quoted
from newsd.store import earnings, portfolio, prices, signal_queries, signals, stories
from newsd.store.stories import StoryFilter
from newsd.stories.account import accounts_of, is_fact, list_tickers
from newsd.stories.tone import Tone, tone_of
from newsd.watchlist.symbols import normalise_symbol

MAX_RESULTS = 50
MAX_WORDS = 24
MOST_CONSIDERED = 200
"""For each tier, or each search."""
_OF_NOTE = (Urgency.DIGEST, Urgency.ALERT, Urgency.FLASH)
_MAX_TEXT_CHARS = 600
# A long weekend. An older close is not the one from which a period began.
_LONGEST_GAP = timedelta(days=5)


def _symbol(text: str) -> str:
    try:
        return normalise_symbol(text)
    except InputError as error:
        raise ValueError(str(error)) from None


Ticker = Annotated[str, AfterValidator(_symbol)]
Moment = Annotated[datetime, AfterValidator(usable_time)]


class Request(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class CompaniesRequest(Request):
    tickers: tuple[Ticker, ...] = Field((), max_length=100, description="None means all watched.")
    only_held: bool = Field(False, description="Only what the user holds.")
    limit: int = Field(10, ge=1, le=MAX_RESULTS)


class StoriesRequest(CompaniesRequest):
    since: Moment | None = Field(None, description="ISO 8601. With no offset, UTC.")
    until: Moment | None = None
    min_urgency: Urgency = Field(Urgency.FYI, description="ALERT gives what interrupted the user.")
    kinds: tuple[EventKind, ...] = ()
    tone: Tone | None = Field(None, description="Only those that read as good, or as bad.")
    only_market: bool = Field(False, description="Only news of the whole market or the economy.")
    order: Literal["weight", "newest"] = "weight"


class SearchRequest(StoriesRequest):
    words: tuple[Annotated[str, Field(max_length=200)], ...] = Field(
        min_length=1,
        max_length=MAX_WORDS,
        description="A story must have all the words of any one.",
    )


class PriceRequest(CompaniesRequest):
    first_day: date | None = Field(None, description="Also give the change over these days.")
    last_day: date | None = None


class EarningsRequest(CompaniesRequest):
    first_day: date | None = None
    last_day: date | None = None


class WhyRequest(Request):
    text: str = Field(
        min_length=1, max_length=500, description="An id, a link, a ticker, or words of a headline."
    )
    limit: int = Field(MAX_FOUND, ge=1, le=MAX_RESULTS)
    skip: int = Field(0, ge=0, le=10**9, description="How many were given before, to see `more`.")


class Source(Record):
    item_id: str
    title: str
    outlet: str
    url: str | None
    published_at: datetime


class FoundStory(Record):
    id: str
    subject: str
    """Whom it is about. Another company's news is never given as a watched company's own."""
    tickers: tuple[str, ...]
    kind: EventKind
    urgency: Urgency
    tone: Tone | None
    """From its wording and figures. None if they point both ways, or neither."""
    is_commentary: bool
    is_unconfirmed: bool
    title: str
    summary: str
    """In one line, as a digest tells it."""
    at: datetime
    """When its first report, or its latest turn, was published."""
    told_at: datetime | None
    reports: int
    signal_id: str | None
    source: Source


class Stories(Record):
    stories: tuple[FoundStory, ...]
    more: int
    """At least this many others fit."""


class PeriodChange(Record):
    from_day: date
    from_close: float
    to_day: date
    to_price: float
    change_pct: float


class Price(LatestPrice):
    previous_close: float
    change_pct: float
    """Since `previous_close`. After hours it includes the regular session."""
    period: PeriodChange | None = None
    """None unless it was asked for, and the closes are stored."""


class Prices(Record):
    prices: tuple[Price, ...]
    """The largest move first."""
    more: int
    unpriced: tuple[str, ...]


class Calendar(Record):
    reports: tuple[NextReport, ...]
    more: int
    is_loaded: bool
    """False if no calendar has been read, so that an empty list means nothing."""
    days_ahead: int = DAYS_AHEAD


class Reason(Record):
    source: Source
    story_id: str
    outcome: Fate
    steps: tuple[str, ...]


class Reasons(Record):
    reasons: tuple[Reason, ...]
    more: int
    why_none: str | None = None


def find_stories(
    connection: Connection,
    context: AppContext,
    request: StoriesRequest,
    *,
    language: Language = "en",
) -> Stories:
    """The stories that began or went on in a period, the weightiest first."""
    return _best(connection, fitting_stories(connection, context, request), request, language)


def search_stories(
    connection: Connection,
    context: AppContext,
    request: SearchRequest,
    *,
    language: Language = "en",
) -> Stories:
    """The stories with a scored report that has these words, in English or Chinese."""
    return _best(connection, fitting_stories(connection, context, request), request, language)


def fitting_stories(
    connection: Connection, context: AppContext, request: StoriesRequest
) -> list[Story]:
    """In no order, and whatever the request's limit."""
    if (tickers := _tickers_of(connection, context, request)) is None:
        return []
    of_signals = signal_queries.Filter(tickers=tickers, since=request.since, until=request.until)
    found: list[Story] = []
    if isinstance(request, SearchRequest):
        filters = (replace(of_signals, words=words) for words in request.words)
        ids = [
            signal.item.story_id
            for each in filters
            for _, signal in signal_queries.newest(connection, each, MOST_CONSIDERED)
        ]
    else:
        wanted = StoryFilter(tickers=tickers, since=request.since, until=request.until)
        for tier in replace(wanted, min_urgency=request.min_urgency).tiers:
            of_tier = replace(wanted, min_urgency=tier, max_urgency=tier)
            found += stories.newest(connection, of_tier, MOST_CONSIDERED)
        # An older story counts for a turn in the period; and, except as an alert, for a new fact.
        notable = replace(of_signals, urgencies=_OF_NOTE)
        ids = [
            signal.item.story_id
            for _, signal in signal_queries.newest(connection, notable, MOST_CONSIDERED)
            if signal.story_update or (is_fact(signal.item) and not request.min_urgency.is_alert)
        ]
    found += stories.by_ids(connection, sorted({*ids} - {each.id for each in found})).values()
    return [story for story in found if story.items and _fits(story, request)]


def find_prices(connection: Connection, context: AppContext, request: PriceRequest) -> Prices:
    """The latest stored prices, each with its time and its change. Nothing is fetched."""
    tickers, now = _tickers_or_watched(connection, context, request), context.now()
    known = prices_by_ticker(connection, tickers, now)
    found = list(known.values())
    if first := request.first_day:
        changes = (_change(connection, price, first, request.last_day) for price in found)
        found = [p.model_copy(update={"period": c}) for p, c in zip(found, changes, strict=True)]
    found.sort(key=lambda price: -abs((price.period or price).change_pct))
    return Prices(
        prices=tuple(found[: request.limit]),
        more=len(found[request.limit :]),
        unpriced=tuple(ticker for ticker in tickers if ticker not in known)[:MAX_RESULTS],
    )


def prices_by_ticker(
    connection: Connection, tickers: Sequence[str], now: datetime
) -> dict[str, Price]:
    """However old, for those that have a close to compare with."""
    found = map(_price, latest_quoted(connection, tickers, now).values())
    return {each.ticker: each for each in found if each}


def find_earnings(
    connection: Connection, context: AppContext, request: EarningsRequest
) -> Calendar:
    """Each company's next report of results, the soonest first."""
    tickers = _tickers_or_watched(connection, context, request)
    first, last = request.first_day or date.min, request.last_day or date.max
    coming = next_reports(connection, context, tickers) if tickers else []
    found = [each for each in coming if first <= each.day <= last]
    is_loaded = any(each.error is None for each in earnings.requests(connection).values())
    return Calendar(
        reports=tuple(found[: request.limit]), more=len(found[request.limit :]), is_loaded=is_loaded
    )


def find_reasons(connection: Connection, context: AppContext, request: WhyRequest) -> Reasons:
    """What became of a report, and why it did or did not alert."""
    found = explain(connection, context, request.text, request.limit, request.skip)
    reasons = (
        Reason(
            source=source_of(each.item),
            story_id=each.item.story_id,
            outcome=each.outcome,
            steps=tuple(map(bounded, each.steps)),
        )
        for each in found
    )
    why_none = None if found.total else why_nothing_fits(connection, context, request.text)
    return Reasons(reasons=tuple(reasons), more=found.more, why_none=why_none)


class Operation(NamedTuple):
    request: type[Request]
    result: type[Record]
    run: Callable[[Connection, AppContext, Any], Record]
    """Its docstring describes it to a model."""


OPERATIONS = {
    "stories": Operation(StoriesRequest, Stories, find_stories),
    "search": Operation(SearchRequest, Stories, search_stories),
    "price": Operation(PriceRequest, Prices, find_prices),
    "earnings": Operation(EarningsRequest, Calendar, find_earnings),
    "why": Operation(WhyRequest, Reasons, find_reasons),
}


def held_tickers(connection: Connection, context: AppContext) -> list[str]:
    held = {each.ticker for each in portfolio.holdings(connection) if each.shares or each.amount}
    return [each.ticker for each in watchlist_entries(connection, context) if each.ticker in held]


def _tickers_of(
    connection: Connection, context: AppContext, request: CompaniesRequest
) -> Sequence[str] | None:
    """Empty for any company, and None for none at all."""
    if not request.only_held:
        return request.tickers
    held = held_tickers(connection, context)
    return [ticker for ticker in held if not request.tickers or ticker in request.tickers] or None


def _tickers_or_watched(
    connection: Connection, context: AppContext, request: CompaniesRequest
) -> Sequence[str]:
    if (tickers := _tickers_of(connection, context, request)) is None:
        return ()
    return tickers or [entry.ticker for entry in watchlist_entries(connection, context)]


def _best(
    connection: Connection, found: Iterable[Story], request: StoriesRequest, language: Language
) -> Stories:
    fitting = sorted(found, key=lambda story: story.first_at, reverse=True)
    if request.order == "weight":
        fitting.sort(key=weight_of, reverse=True)
    shown = (described(connection, story, language) for story in fitting[: request.limit])
    return Stories(stories=tuple(shown), more=len(fitting[request.limit :]))


def _fits(story: Story, request: StoriesRequest) -> bool:
    facts = (item.reading for item in story.items if item.reading and item.reading.is_fact)
    kinds = {story.kind, *(reading.kind for reading in facts)}
    return (
        story.urgency.rank >= request.min_urgency.rank
        and (not request.kinds or not kinds.isdisjoint(request.kinds))
        and (not request.tone or tone_of(story) is request.tone)
        and (not request.only_market or _is_of_the_market(story.lead))
    )


def _is_of_the_market(item: Item) -> bool:
    if move := item.facts.move:
        return move.shared_by == WHOLE_MARKET or listing_of(move.lead.ticker).asset is Asset.INDEX
    reading = item.reading
    return item.facts.market_wide or bool(reading and reading.shock)


def weight_of(story: Story) -> tuple[int, bool, float]:
    """Sorts the lightest first. News that many outlets carry weighs more."""
    reading = story.lead.reading
    weight = (reading.weight if reading else 0) + math.log(len(story.items)) / 10
    return story.urgency.rank, is_fact(story.lead), weight


def described(connection: Connection, story: Story, language: Language) -> FoundStory:
    accounts = accounts_of(signals.of_story(connection, story.id), {story.id: story.items})
    account = next(iter(accounts), None)
    turn = account.signal.item if account and account.signal.story_update else None
    return FoundStory(
        id=story.id,
        subject=account.subject(language) if account else list_tickers(story.tickers, language),
        tickers=story.tickers[:MAX_RESULTS],
        kind=story.kind,
        urgency=story.urgency,
        tone=tone_of(story),
        is_commentary=not is_fact(story.lead),
        is_unconfirmed=all(i.reading and i.reading.stage is Stage.RUMOURED for i in story.items),
        title=bounded(story.title),
        summary=bounded(account.in_one_line(language) if account else story.title),
        at=turn.published_at if turn else story.first_at,
        told_at=story.told_at,
        reports=len(story.items),
        signal_id=account.signal.id if account else None,
        source=source_of(account.cited if account else story.lead),
    )


def source_of(item: Item) -> Source:
    return Source(
        item_id=item.id,
        title=bounded(item.title),
        outlet=bounded(item.publisher or item.source),
        url=item.url,
        published_at=item.published_at,
    )


def bounded(text: str) -> str:
    return shorten(one_line(text), _MAX_TEXT_CHARS)


def _price(latest: LatestPrice) -> Price | None:
    if not latest.previous_close:
        return None
    change_pct = round((latest.price / latest.previous_close - 1) * 100, 2)
    return Price(**dict(latest), change_pct=change_pct)


def _change(
    connection: Connection, latest: Price, first: date, last: date | None
) -> PeriodChange | None:
    """From the last close before `first`, to the last price on or before `last`."""
    closes = {bar.day: bar.close for bar in prices.bars(connection, latest.ticker)}
    closes[latest.at.astimezone(listing_of(latest.ticker).zone).date()] = latest.price
    start = max((day for day in closes if day < first), default=date.min)
    end = max((day for day in closes if first <= day <= (last or day)), default=None)
    if end is None or first - start > _LONGEST_GAP:
        return None
    return PeriodChange(
        from_day=start,
        from_close=closes[start],
        to_day=end,
        to_price=closes[end],
        change_pct=round((closes[end] / closes[start] - 1) * 100, 2),
    )
