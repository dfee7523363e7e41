"""The background job that downloads prices and records outcomes."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from newsd.config.settings import PriceSettings
from newsd.core.clock import Clock
from newsd.core.errors import BlockedError, FetchError
from newsd.core.lanes import SignalType
from newsd.core.market import MarketSession
from newsd.core.signal import Signal
from newsd.learning.moves import Closes, measure, window_after
from newsd.market.chart import NO_SUCH_CHART, chart_address, daily_bars, intraday_closes
from newsd.market.listings import US_BENCHMARK, listing_of
from newsd.market.sessions import load_calendars_for, session_of
from newsd.net.client import HttpClient
from newsd.net.limiter import RateLimiter
from newsd.portfolio.valuation import symbols_to_quote
from newsd.store import outcomes, prices
from newsd.store.engine.writer import Store
from newsd.store.outcomes import Horizon, PriceOutcome, Unmeasured
from newsd.store.prices import PriceRequest

T = TypeVar("T")

DAILY, INTRADAY = "1d", "5m"
CHARTS_PER_ROUND = 25
"""Of each interval. What is left over goes first in the next round."""

_ASK_AGAIN_AFTER = timedelta(hours=1)
_ASK_AGAIN_AFTER_ERROR = timedelta(hours=6)
# The service needs a few minutes to finish a bar.
_SETTLING = timedelta(minutes=10)
_NEVER = datetime.min.replace(tzinfo=UTC)
# Yahoo serves five-minute bars for 60 days, and refuses a range that reaches further.
_INTRADAY_REACH = timedelta(days=59)
_MEASURABLE_FOR = timedelta(days=50)
_USUAL_DAYS_SPAN = timedelta(days=35)
_QUIET_WHEN_FAILING = timedelta(minutes=30)


class PricePlan:
    """Chooses the charts to download next, from when each was last requested."""

    def __init__(self, requests: Sequence[PriceRequest], now: datetime) -> None:
        self._now = now
        self._last = {(each.ticker, each.interval): each for each in requests}
        self.must_stay_quiet = any(each.quiet_until and now < each.quiet_until for each in requests)

    def stale_histories(self, watched: Iterable[str]) -> list[str]:
        return self._next_in_line([each for each in watched if self._is_stale(each)], DAILY)

    def due_outcomes(self, unmeasured: Iterable[Unmeasured]) -> dict[str, list[Unmeasured]]:
        """By ticker."""
        due: defaultdict[str, list[Unmeasured]] = defaultdict(list)
        for each in unmeasured:
            if (
                each.ticker != US_BENCHMARK
                and each.published_at < self._now
                and self._now - self._asked_at(each.ticker, INTRADAY) >= _ASK_AGAIN_AFTER
                and self._has_ended(each.ticker, each.published_at, each.horizon)
            ):
                due[each.ticker].append(each)
        return {ticker: due[ticker] for ticker in self._next_in_line(due, INTRADAY)}

    def _is_stale(self, ticker: str) -> bool:
        last = self._last.get((ticker, DAILY))
        if last is None or last.quiet_until:
            return True
        age = self._now - last.asked_at
        if last.error:
            return age >= _ASK_AGAIN_AFTER_ERROR
        if session_of(ticker, self._now - _SETTLING) is MarketSession.REGULAR:
            return age >= _ASK_AGAIN_AFTER
        return self._has_ended(ticker, last.asked_at - _SETTLING, Horizon.CLOSE)

    def _has_ended(self, ticker: str, start: datetime, horizon: Horizon) -> bool:
        return window_after(ticker, start, horizon).ends_at + _SETTLING <= self._now

    def _next_in_line(self, tickers: Collection[str], interval: str) -> list[str]:
        longest_waiting = sorted(tickers, key=lambda ticker: self._asked_at(ticker, interval))
        return longest_waiting[:CHARTS_PER_ROUND]

    def _asked_at(self, ticker: str, interval: str) -> datetime:
        last = self._last.get((ticker, interval))
        return last.asked_at if last else _NEVER


class PriceJob:
    def __init__(
        self,
        settings: PriceSettings,
        store: Store,
        http: HttpClient,
        now: Clock,
        watched: Callable[[], Collection[str]],
    ) -> None:
        self._settings, self._store, self._http = settings, store, http
        self._now, self._watched = now, watched
        self.limiter = RateLimiter()

    async def run_round(self) -> None:
        """A failure of the service is in `price_requests`, where the health monitor reads it."""
        with suppress(FetchError):
            await self._catch_up()

    async def _catch_up(self) -> None:
        now = self._now()
        watched = {US_BENCHMARK, *self._watched(), *await self._store.read(symbols_to_quote, now)}
        plan = PricePlan(await self._store.read(prices.requests), now)
        if not self._settings.enabled or plan.must_stay_quiet:
            return
        unmeasured = await self._store.read(outcomes.unmeasured, now - _MEASURABLE_FOR)
        wanted = watched | {each.ticker for each in unmeasured}
        await self._store.write(prices.keep_only, wanted)
        await load_calendars_for(wanted, now)
        for ticker in await asyncio.to_thread(plan.stale_histories, sorted(watched)):
            if history := await self._download(ticker, DAILY, {"range": "1y"}, daily_bars):
                await self._store.write(prices.replace_bars, ticker, history)
        if due := await asyncio.to_thread(plan.due_outcomes, unmeasured):
            await self._record_outcomes(due, now)

    async def _record_outcomes(self, due: Mapping[str, list[Unmeasured]], now: datetime) -> None:
        oldest = min(each.published_at for waiting in due.values() for each in waiting)
        start = max(oldest - _USUAL_DAYS_SPAN, now - _INTRADAY_REACH)
        period = {"period1": f"{start.timestamp():.0f}", "period2": f"{now.timestamp():.0f}"}

        async def closes_of(ticker: str) -> Closes:
            return await self._download(ticker, INTRADAY, period, intraday_closes) or {}

        benchmarks = {ticker: listing_of(ticker).benchmark for ticker in due}
        for benchmark in dict.fromkeys(benchmarks.values()):
            market = await closes_of(benchmark) if benchmark else None
            for ticker in (each for each in due if benchmarks[each] == benchmark):
                stock = await closes_of(ticker)
                measured = await asyncio.to_thread(_measure_all, due[ticker], stock, market, now)
                await self._store.write(outcomes.add, measured)

    async def _download(
        self,
        ticker: str,
        interval: str,
        span: Mapping[str, str],
        read: Callable[[bytes, datetime], T],
    ) -> T | None:
        """None when the service is well but has nothing for this ticker."""
        await self.limiter.wait(1 / self._settings.requests_per_s)
        query = {"interval": interval, "includePrePost": "false", **span}
        address = chart_address(self._settings.url, ticker, **query)
        now, found, problem, quiet_until = self._now(), None, None, None
        try:
            response = await self._http.request(
                "GET",
                address,
                timeout_s=self._settings.timeout_s,
                headers={"User-Agent": self._settings.user_agent},
            )
            if response.status not in NO_SUCH_CHART:
                response.raise_for_status()
                found = await asyncio.to_thread(read, response.body, now)
            if not found and ticker == US_BENCHMARK:
                raise FetchError(f"{response.host} has no prices for {US_BENCHMARK}; check the url")
        except FetchError as error:
            problem, quiet_until = error, now + _quiet_after(error)
        request = PriceRequest(
            ticker=ticker,
            interval=interval,
            asked_at=now,
            error=None if found else str(problem or "no prices"),
            quiet_until=quiet_until,
        )
        await self._store.write(prices.note_request, request)
        if problem:
            raise problem
        return found


def why_unmeasured(
    signal: Signal, found: Sequence[PriceOutcome], settings: PriceSettings, now: datetime
) -> str:
    """For a signal with no measured move: whether one is still to come, and if not, why."""
    tickers = set(signal.item.touches) - {US_BENCHMARK}
    if signal.signal_type is SignalType.PRICE_MOVE:
        return "Not measured, as this signal is itself a move in the price."
    if not tickers:
        return "Not measured, as it has no company to compare with the market."
    if len(found) >= len(tickers) * len(Horizon):
        return "It could not be measured: there were no trades, or the service had no prices."
    if not settings.enabled:
        return "Not measured, as prices are switched off."
    if now - signal.item.published_at > _MEASURABLE_FOR:
        return f"Not measured, as the news is over {_MEASURABLE_FOR.days} days old."
    return "Not measured yet. That takes an hour of trading."


def _quiet_after(error: FetchError) -> timedelta:
    usual = prices.QUIET_WHEN_BLOCKED if isinstance(error, BlockedError) else _QUIET_WHEN_FAILING
    return max(usual, timedelta(seconds=error.retry_after_s or 0))


def _measure_all(
    waiting: Sequence[Unmeasured], stock: Closes, market: Closes | None, now: datetime
) -> list[PriceOutcome]:
    return [outcome for each in waiting if (outcome := measure(each, stock, market, now))]
