"""Keeping the earnings calendar fresh, and telling the user of results that did not come."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta

import structlog
from sqlalchemy import Connection

from newsd.alerts import notices, phrases
from newsd.alerts.routing import follows_any
from newsd.core.clock import NEW_YORK
from newsd.core.earnings import EarningsDate, ReportState
from newsd.core.errors import BlockedError, FetchError
from newsd.market.earnings import DAYS_AHEAD, describe_time, is_overdue, window_of
from newsd.market.earnings_services import EarningsServices
from newsd.market.listings import listing_of
from newsd.net.client import HttpClient
from newsd.pipeline.context import AppContext
from newsd.pipeline.watchlist_cache import sources_and_states
from newsd.sources.poll import last_read_at
from newsd.store import earnings, outbox, sources, watchlist
from newsd.store.earnings import BY_DAY, YAHOO, CalendarRequest
from newsd.store.engine.writer import Store
from newsd.store.incidents import Incident

log = structlog.get_logger()

_NEAR_DAYS = 2
_ASK_NEAR_AFTER = timedelta(hours=3)
_ASK_FAR_AFTER = timedelta(days=1)
_REST_WHEN_FAILING = timedelta(minutes=15)
_REST_WHEN_BLOCKED = timedelta(hours=2)
# How long a report is waited for. It spans a long weekend with the daemon off.
_FOLLOWED_FOR = timedelta(days=5)
# A company may report before the calendar's date.
_EARLY_BY = timedelta(days=14)
_SLOWEST_SOURCE_S = 3600


def questions_due(
    tickers: Sequence[str],
    awaited: Sequence[EarningsDate],
    requests: Mapping[str, CalendarRequest],
    now: datetime,
) -> Iterator[tuple[date | str, str]]:
    """The days and the foreign tickers to ask about now, each with a ticker that it serves."""
    today = now.astimezone(NEW_YORK).date()
    american = [ticker for ticker in tickers if listing_of(ticker).is_us_stock]
    days = {today + timedelta(days=ahead) for ahead in range(DAYS_AHEAD + 1)}
    days |= {each.day for each in awaited if each.ticker in american}
    questions: list[tuple[date | str, str]] = [(d, t) for t in american[:1] for d in sorted(days)]
    questions += [(ticker, ticker) for ticker in tickers if ticker not in american]
    for asked, ticker in questions:
        reports = [r for r in awaited if asked == (r.day if r.ticker in american else r.ticker)]
        day = asked if isinstance(asked, date) else reports[0].day if reports else date.max
        wait = _ASK_NEAR_AFTER if (day - today).days <= _NEAR_DAYS else _ASK_FAR_AFTER
        last = requests.get(str(asked))
        if (
            last is None
            or abs(now - last.asked_at) >= wait
            or any(last.asked_at < window_of(each).overdue_at <= now for each in reports)
        ):
            yield asked, ticker


class EarningsJob:
    def __init__(self, context: AppContext, store: Store, http: HttpClient) -> None:
        self._context, self._store = context, store
        self._services = EarningsServices(
            context.settings.earnings, http, context.hosts, context.now
        )
        # `follow` waits for a refresh, as a moved date shows only once every day is read.
        self._refreshing = asyncio.Lock()

    async def refresh(self) -> None:
        """Ask what is due. A service that fails rests, and the health monitor reads why."""
        async with self._refreshing:
            await self._ask_all()
            await self._awaited()

    async def follow(self) -> None:
        """Note which reports have come, and tell of those that are overdue."""
        async with self._refreshing:
            for report in await self._awaited():
                if state := await self._store.read(self._state_of, report):
                    await self._store.write(self._settle, report, state)

    async def _ask_all(self) -> None:
        store, now = self._store, self._context.now()
        tickers = await store.read(self._tickers)
        requests = await store.read(earnings.requests)
        in_use = {name for ticker in tickers for name in self._services.serving(ticker)}
        for name in (requests.keys() & {*BY_DAY, YAHOO}) - in_use:
            await store.write(earnings.forget_request, name)
        resting = {key for key, each in requests.items() if each.retry_at and now < each.retry_at}
        for asked, ticker in questions_due(tickers, await self._awaited(), requests, now):
            for name in self._services.serving(ticker):
                if name not in resting:
                    if await self._ask(name, asked):
                        break
                    resting.add(name)

    async def _ask(self, name: str, asked: date | str) -> bool:
        now = self._context.now()
        try:
            dates = await self._services.ask(name, asked)
        except FetchError as error:
            why = self._context.redact(str(error))
            log.warning("Cannot read the earnings calendar", service=name, error=why)
            rest = _REST_WHEN_BLOCKED if isinstance(error, BlockedError) else _REST_WHEN_FAILING
            retry_at = now + max(rest, timedelta(seconds=error.retry_after_s or 0))
            failure = CalendarRequest(key=name, asked_at=now, error=why, retry_at=retry_at)
            await self._store.write(earnings.note_request, failure)
            return False
        alike = BY_DAY if name in BY_DAY else (name,)
        await self._store.write(earnings.replace, asked, alike, dates, now)
        await self._store.write(earnings.forget_request, name)
        return True

    async def _awaited(self) -> list[EarningsDate]:
        """Await the coming reports of watched companies, and no others."""
        store, now = self._store, self._context.now()
        first, tickers = (now - _FOLLOWED_FOR).date(), await store.read(self._tickers)
        listed = await store.read(earnings.since, first, tickers)
        if new := [
            r for r in listed if r.state is ReportState.LISTED and now < window_of(r).ends_at
        ]:
            await store.write(earnings.set_state, new, ReportState.AWAITED)
        awaited = [
            r for r in await store.read(earnings.since, first) if r.state is ReportState.AWAITED
        ]
        if dropped := [each for each in awaited if each.ticker not in tickers]:
            await store.write(earnings.set_state, dropped, ReportState.LISTED)
        return [each for each in awaited if each.ticker in tickers]

    def _tickers(self, connection: Connection) -> list[str]:
        watched = watchlist.watched_tickers(connection, self._context.tickers)
        return sorted(filter(self._services.serving, watched))

    def _state_of(self, connection: Connection, report: EarningsDate) -> ReportState | None:
        """What has become of an awaited report, or None while that is still open."""
        midnight = datetime.combine(report.day, time(), listing_of(report.ticker).zone)
        now, overdue_at = self._context.now(), window_of(report).overdue_at
        if now < midnight:
            return None
        start = midnight - _EARLY_BY if now >= overdue_at else midnight
        if earnings.has_results(connection, report.ticker, start):
            return ReportState.REPORTED
        listed = earnings.since(connection, report.day, [report.ticker])
        if is_overdue(report, listed) and self._has_caught_up(connection, report):
            return ReportState.MISSING
        return None

    def _has_caught_up(self, connection: Connection, report: EarningsDate) -> bool:
        """Whether every working source has been polled since the report became overdue."""
        overdue_at = window_of(report).overdue_at
        for source, state in sources_and_states(connection, self._context):
            if not source.is_active(state) or source.every_s > _SLOWEST_SOURCE_S:
                continue
            if state is None or not state.last_polled_at or state.last_polled_at < overdue_at:
                return False
            read_at = last_read_at(report.ticker, sources.cursors(connection, source.name))
            if source.is_per_ticker and not state.failures and read_at and read_at < overdue_at:
                return False
        return True

    def _settle(self, connection: Connection, report: EarningsDate, state: ReportState) -> None:
        earnings.set_state(connection, [report], state)
        if state is not ReportState.MISSING:
            return
        groups, now = watchlist.groups(connection), self._context.now()
        about = Incident(key=f"results:{report.ticker}", since=window_of(report).overdue_at)
        for destination in notices.recipients(self._context.settings):
            if follows_any(destination, [report.ticker], groups):
                when = describe_time(report, destination.zone)
                text = phrases.NO_RESULTS.filled(
                    ticker=report.ticker, service=report.service, when=when
                )
                outbox.queue(
                    connection, [notices.notice_of(destination, about, "trouble", text, now)]
                )
