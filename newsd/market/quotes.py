"""Fetches quotes for many tickers, from one service after another, and stores the latest."""

import asyncio
import time
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import structlog

from newsd.config.settings import PriceSettings
from newsd.core.clock import Clock
from newsd.core.errors import BlockedError, FetchError, UnreachableError
from newsd.core.market import MarketSession
from newsd.core.quote import SHOWN_FOR, Quote
from newsd.market import cnbc
from newsd.market.chart import History, chart_address, daily_history
from newsd.market.listings import is_stock
from newsd.market.quote_checks import confirmed
from newsd.market.quote_services import QuoteService, services_of
from newsd.market.sessions import load_calendars_for, session_of
from newsd.net.client import HttpClient
from newsd.net.limiter import RateLimiter
from newsd.store import prices, quotes
from newsd.store.engine.writer import Store
from newsd.store.quotes import CHART, SPARK, ServiceState

log = structlog.get_logger()

_A_YEAR = {"range": "1y", "interval": "1d", "includePrePost": "false", "events": "div,splits"}
_NO_HISTORY = History([], {}, {})
# Seconds of a round that may go on one chart after another. The rest go first in the next round.
_CHARTS_FOR_S = 40
_CONFIRMING_FOR_S = 10
_CONFIRM_FROM_PCT = 2
_CONFIRM_AGAIN_AT_PCT = 10
_FAILURES_IN_A_ROW = 3
# The first wait and the longest. Each failure in a row doubles it.
_WHEN_FAILING = timedelta(seconds=10), timedelta(minutes=10)
_WHEN_BLOCKED = timedelta(minutes=10), prices.QUIET_WHEN_BLOCKED
_WHEN_UNKNOWN = timedelta(seconds=10), timedelta(hours=1)


class _Check(NamedTuple):
    quote: Quote
    history: History


class QuoteFetcher:
    """Keep one for as long as the process runs, as it remembers which tickers to ask next."""

    def __init__(
        self,
        settings: PriceSettings,
        store: Store,
        http: HttpClient,
        now: Clock,
        chart_limiter: RateLimiter | None = None,
    ) -> None:
        """`chart_limiter` is shared with whatever else asks `[prices] url`."""
        self._settings, self._store, self._http, self._now = settings, store, http, now
        self._cnbc, self._spark, self._chart = services_of(settings)
        self._chart.limiter = chart_limiter or self._chart.limiter
        self._states: dict[str, ServiceState] | None = None
        self._charted_at: dict[str, float] = {}
        self._unknown: dict[str, tuple[int, datetime]] = {}
        self._unquoted: set[str] = set()
        self._checks: dict[str, _Check] = {}

    async def fetch(self, tickers: Collection[str]) -> dict[str, Quote]:
        """The quotes that are fresh and can be trusted. Older ones are only stored.

        A stock that has moved is checked against its splits and dividends, which also brings its
        daily closes in `store.prices` up to date. A failing service raises nothing: its state
        is stored, where the health monitor reads it.
        """
        if not self._settings.enabled or not tickers:
            return {}
        if self._states is None:
            stored = await self._store.read(quotes.service_states)
            # A restart ends the wait after a failure, as its cause may have been mended.
            self._states = {
                name: state if state.blocked else state.model_copy(update={"retry_at": None})
                for name, state in stored.items()
            }
        await load_calendars_for(tickers, self._now())
        found = await self._confirm(await self._gather(sorted(tickers)))
        await self._store.write(quotes.save, found)
        await self._store.write(quotes.save_service_states, list(self._states.values()))
        return {quote.ticker: quote for quote in found if quote.is_fresh(self._now())}

    async def _gather(self, tickers: Sequence[str]) -> list[Quote]:
        found: dict[str, Quote | None] = {}
        if self._cnbc.url:
            found |= await self._ask(self._cnbc, [t for t in tickers if cnbc.symbol_of(t)])
        if self._spark.url:
            newer = await self._ask(
                self._spark, [t for t in tickers if self._is_missing_or_stale(found.get(t))]
            )
            found |= {t: quote and quote.filled_from(found.get(t)) for t, quote in newer.items()}
        now = self._now()
        left = [t for t in tickers if not found.get(t) and self._unknown.get(t, (0, now))[1] <= now]
        left.sort(key=lambda ticker: self._charted_at.get(ticker, 0))
        found |= await self._ask(self._chart, left, time.monotonic() + _CHARTS_FOR_S)
        self._note_unquoted(tickers, found)
        return [quote for quote in found.values() if quote]

    def _note_unquoted(self, tickers: Sequence[str], found: Collection[str]) -> None:
        """Count the tickers that no service quotes. The count outlasts a round, to stay steady."""
        assert self._states is not None
        # While spark works, what is left is mostly symbols that no service knows.
        is_served = not self._error_of(CHART) or (self._spark.url and not self._error_of(SPARK))
        self._unquoted = set() if is_served else self._unquoted.union(tickers).difference(found)
        if state := self._states.get(CHART):
            self._states[CHART] = state.model_copy(update={"unquoted": len(self._unquoted)})

    def _is_missing_or_stale(self, quote: Quote | None) -> bool:
        now = self._now()
        return quote is None or (
            not quote.is_fresh(now) and session_of(quote.ticker, now) is MarketSession.REGULAR
        )

    async def _ask(
        self, service: QuoteService, tickers: Sequence[str], until: float = float("inf")
    ) -> dict[str, Quote | None]:
        """What the service gives before it fails. One bad answer among good ones is no failure."""
        found: dict[str, Quote | None] = {}
        errors: list[FetchError] = []
        has_answered = False
        if self._is_backing_off(service):
            return found
        for start in range(0, len(tickers), service.tickers_per_request):
            batch = tickers[start : start + service.tickers_per_request]
            try:
                body = await service.download(self._http, service.address(service.url, batch))
                if body is not None:
                    found |= await asyncio.to_thread(service.read, body, batch, self._now())
                has_answered, errors = True, []
            except FetchError as error:
                body = None
                errors.append(error)
            if service is self._chart:
                self._note_chart(batch[0], is_known=body is not None or bool(errors))
            if _is_outage(errors) or time.monotonic() >= until:
                break
        if errors and (_is_outage(errors) or not has_answered):
            self._note_state(service, errors[-1])
        elif has_answered:
            self._note_state(service, None)
        return found

    async def _confirm(self, found: list[Quote]) -> list[Quote]:
        """The largest moves go first, as a day when everything moves leaves no time for all."""
        now, until, kept = self._now(), time.monotonic() + _CONFIRMING_FOR_S, []
        self._checks = {
            ticker: check
            for ticker, check in self._checks.items()
            if now - check.quote.traded_at < timedelta(days=1)
        }
        for quote in sorted(found, key=_size_of_move, reverse=True):
            is_shown = now - quote.traded_at <= SHOWN_FOR
            if is_shown and self._needs_check(quote) and time.monotonic() < until:
                await self._check(quote)
            check = self._checks.get(quote.ticker)
            if sound := confirmed(quote, check.history if check else _NO_HISTORY):
                kept.append(sound)
        return kept

    def _needs_check(self, quote: Quote) -> bool:
        if _size_of_move(quote) < _CONFIRM_FROM_PCT or self._is_backing_off(self._chart):
            return False
        if (check := self._checks.get(quote.ticker)) is None:
            return True
        # The day's split or dividend may be listed only from the open.
        before = check.quote
        has_jumped = abs(quote.price / before.price - 1) * 100 >= _CONFIRM_AGAIN_AT_PCT
        is_new_session = (quote.last_close, quote.extended) != (before.last_close, before.extended)
        return is_new_session or (is_stock(quote.ticker) and has_jumped)

    async def _check(self, quote: Quote) -> None:
        address, history = chart_address(self._settings.url, quote.ticker, **_A_YEAR), _NO_HISTORY
        try:
            if body := await self._chart.download(self._http, address):
                history = await asyncio.to_thread(daily_history, body, self._now())
            self._note_state(self._chart, None)
        except FetchError as error:
            if _is_outage([error]):
                self._note_state(self._chart, error)
                return
        if len(history.bars) > 1:
            await self._store.write(prices.replace_bars, quote.ticker, history.bars)
        self._checks[quote.ticker] = _Check(quote, history._replace(bars=history.bars[-12:]))

    def _is_backing_off(self, service: QuoteService) -> bool:
        state = (self._states or {}).get(service.name)
        return bool(state and state.retry_at and state.asked_at <= self._now() < state.retry_at)

    def _error_of(self, name: str) -> str | None:
        state = (self._states or {}).get(name)
        return state.error if state else None

    def _note_state(self, service: QuoteService, error: FetchError | None) -> None:
        assert self._states is not None
        before = self._states.get(service.name)
        if error and not (before and before.error):
            log.info("A quote service is failing", service=service.name, error=str(error))
        self._states[service.name] = _state_after(service.name, before, error, self._now())

    def _note_chart(self, ticker: str, *, is_known: bool) -> None:
        self._charted_at[ticker] = time.monotonic()
        misses, _ = self._unknown.pop(ticker, (0, None))
        if not is_known:
            self._unknown[ticker] = misses + 1, self._now() + _backoff(misses, *_WHEN_UNKNOWN)


def _state_after(
    name: str, before: ServiceState | None, error: FetchError | None, now: datetime
) -> ServiceState:
    if error is None:
        return ServiceState(name=name, asked_at=now)
    blocked, failures = isinstance(error, BlockedError), before.failures if before else 0
    first, longest = _WHEN_BLOCKED if blocked else _WHEN_FAILING
    asked_for = timedelta(seconds=error.retry_after_s or 0)
    return ServiceState(
        name=name,
        asked_at=now,
        error=str(error),
        blocked=blocked,
        failures=failures + 1,
        retry_at=now + max(asked_for, _backoff(failures, asked_for or first, longest)),
        unquoted=before.unquoted if before else 0,
    )


def _backoff(failures: int, first: timedelta, longest: timedelta) -> timedelta:
    return min(first * (1 << min(failures, 20)), longest)


def _is_outage(errors: Sequence[FetchError]) -> bool:
    is_refusal = any(isinstance(each, BlockedError | UnreachableError) for each in errors)
    return is_refusal or len(errors) >= _FAILURES_IN_A_ROW


def _size_of_move(quote: Quote) -> float:
    return max(abs(quote.change_pct), abs(quote.day_change_pct))
