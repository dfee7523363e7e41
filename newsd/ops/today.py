"""The day so far: the stories that matter, what prices did, and who reports next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.core.signal import Signal
from newsd.core.story_header import subjects_of
from newsd.core.urgency import ALERT_TIERS, Urgency
from newsd.market.listings import US_BENCHMARK
from newsd.market.sessions import trading_day_of, trading_days
from newsd.ops.earnings import NextReport, next_reports
from newsd.ops.lookups import Price, prices_by_ticker
from newsd.ops.portfolio import valued_portfolio
from newsd.pipeline.context import AppContext
from newsd.portfolio.valuation import LAST_TRADING_DAY, Portfolio, Position
from newsd.research.brief.relevance import most_relevant_first, story_behind
from newsd.store import items, quotes, signal_queries, signals, watchlist
from newsd.stories import price_line
from newsd.stories.account import Account, accounts_of, is_of_note

_DAY = timedelta(days=1)
_EARLIER = timedelta(days=7)
_MOST_SIGNALS_READ, _MOST_EARLIER_READ = 1000, 25
_ALERTS_IN_FULL = 30
_LEADING, _LEADING_ON_A_TICKER = 8, 2
_LATEST = 5


class Stake(NamedTuple):
    """A ticker's move on the day, and what the user holds of it."""

    price: Price
    position: Position


@dataclass(frozen=True)
class Today:
    since: datetime
    alerts: list[Account]
    """FLASH first, and then the latest to be found. Only these and `leading` have their members."""
    more_alerts: list[Account]
    leading: list[Account]
    """The few stories below ALERT that matter most to this user."""
    others: list[Account]
    earlier: list[Account]
    """The last few alerts before these. The latest found first."""
    scored: int
    """How many signals the day has had, of any tier."""
    latest_minor: list[Account]
    portfolio: Portfolio
    stakes: Mapping[str, Stake]
    """By ticker, those watched or held that have a recent price."""
    market: Price | None
    reports: list[NextReport]

    @property
    def movers(self) -> list[Stake]:
        """The holdings by the money that they gained or lost, and then the rest by their moves."""
        return _largest_first(self.stakes.values())

    def stakes_in(self, story: Account) -> list[Stake]:
        tickers = subjects_of(story.signal.item)
        return _largest_first(self.stakes[each] for each in tickers if each in self.stakes)

    def story_on(self, ticker: str) -> Account | None:
        return story_behind(ticker, self._by_ticker[ticker])

    @cached_property
    def _by_ticker(self) -> defaultdict[str, list[Account]]:
        """The weightiest first."""
        found: defaultdict[str, list[Account]] = defaultdict(list)
        stories = (*self.alerts, *self.more_alerts, *self.leading, *self.others)
        for story in sorted(stories, key=lambda story: story.weight, reverse=True):
            for ticker in subjects_of(story.signal.item):
                found[ticker].append(story)
        return found


def load_today(connection: Connection, context: AppContext) -> Today:
    now, portfolio = context.now(), valued_portfolio(connection, context)
    since = start_of_day(now)
    told = signals.told_as(connection, ALERT_TIERS, since, _MOST_SIGNALS_READ)
    before = signals.told_as(
        connection, ALERT_TIERS, now - _EARLIER, _MOST_EARLIER_READ, until=since
    )
    found = [
        *([*told, *before] or _latest(connection, ALERT_TIERS)),
        *signals.told_as(connection, [Urgency.DIGEST], since, _MOST_SIGNALS_READ),
    ]
    stories = accounts_of(filter(is_of_note, found), {})
    alerts = sorted((s for s in stories if s.signal.told_as.is_alert), key=_found_at, reverse=True)
    current = [story for story in alerts if _is_since(story.signal, since)]
    current.sort(key=lambda story: -story.signal.urgency.rank)
    lesser = [
        s for s in stories if s.signal.told_as is Urgency.DIGEST and _is_since(s.signal, since)
    ]
    leading, others = _leading(most_relevant_first(lesser, portfolio))
    own = dict.fromkeys(
        (*watchlist.watched_tickers(connection, context.tickers), *portfolio.values)
    )
    known = prices_by_ticker(connection, [*own, US_BENCHMARK], now)
    prices = {t: price for t, price in known.items() if now - price.at < LAST_TRADING_DAY}
    return Today(
        since=since,
        alerts=_in_full(connection, current[:_ALERTS_IN_FULL]),
        more_alerts=current[_ALERTS_IN_FULL:],
        leading=_in_full(connection, leading),
        others=others,
        earlier=[s for s in alerts if not _is_since(s.signal, since)][:_LATEST],
        scored=signals.count_since(connection, since),
        latest_minor=[Account(each) for each in _latest(connection, [Urgency.FYI])],
        portfolio=portfolio,
        stakes={t: Stake(prices[t], portfolio.position(t)) for t in own if t in prices},
        market=prices.get(US_BENCHMARK),
        reports=next_reports(connection, context),
    )


def start_of_day(now: datetime) -> datetime:
    """The US close from which the day's prices count, or 24 hours ago if that is earlier."""
    latest = trading_day_of(US_BENCHMARK, now)
    return min(next(trading_days(US_BENCHMARK, latest.day - _DAY, -1)).closes, now - _DAY)


def _latest(connection: Connection, tiers: Sequence[Urgency]) -> list[Signal]:
    found = signal_queries.newest(connection, signal_queries.Filter(urgencies=tiers), _LATEST)
    return [each.signal for each in found]


def _is_since(signal: Signal, start: datetime) -> bool:
    """News that could be sent counts from when it was found, however long ago it was published."""
    return (signal.created_at if signal.timing.may_alert else signal.item.published_at) >= start


def _found_at(story: Account) -> tuple[datetime, datetime]:
    """To the minute, so that what one poll brought is in the order of publication."""
    item = story.signal.item
    return item.first_seen_at.replace(second=0, microsecond=0), item.published_at


def _leading(ranked: Sequence[Account]) -> tuple[list[Account], list[Account]]:
    """The first few, in which no one company crowds out the others; and the rest."""
    leading: list[Account] = []
    others: list[Account] = []
    on_ticker: Counter[tuple[str, ...]] = Counter()
    for story in ranked:
        subject = subjects_of(story.signal.item)[:1]
        on_ticker[subject] += 1
        has_room = len(leading) < _LEADING and on_ticker[subject] <= _LEADING_ON_A_TICKER
        (leading if has_room else others).append(story)
    return leading, others


def _in_full(connection: Connection, stories: Sequence[Account]) -> list[Account]:
    """With their members, and with their quotes, so that no line repeats the price beside it."""
    own = [story.signal.item for story in stories]
    members = items.story_members(connection, [item.story_id for item in own])
    latest = quotes.latest(connection, list({each for item in own for each in subjects_of(item)}))
    return [
        Account(
            story.signal,
            members[item.story_id],
            [price_line.Position(latest[t]) for t in subjects_of(item) if t in latest],
        )
        for story, item in zip(stories, own, strict=True)
    ]


def _largest_first(stakes: Iterable[Stake]) -> list[Stake]:
    return sorted(
        stakes, key=lambda each: (-abs(each.position.day_change or 0), -abs(each.price.change_pct))
    )
