"""Which charts are worth asking for now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime, timedelta

from newsd.core.market import MarketSession, market_session
from newsd.learning.moves import BENCHMARK, window_after
from newsd.store.outcomes import Horizon, Unmeasured
from newsd.store.prices import PriceRequest
from newsd.watchlist.symbols import market_suffix

DAILY, INTRADAY = "1d", "5m"
CHARTS_PER_ROUND = 25
"""Of each interval. What is left over goes first in the next round."""

_ASK_AGAIN_AFTER = timedelta(hours=1)
_ASK_AGAIN_OFF_CALENDAR = timedelta(hours=6)
# The service needs a few minutes to finish a bar.
_SETTLING = timedelta(minutes=10)
_NEVER = datetime.min.replace(tzinfo=UTC)


class PricePlan:
    """Chooses the charts to download next, from when each was last requested."""

    def __init__(self, requests: Sequence[PriceRequest], now: datetime) -> None:
        self._now = now
        self._last = {(each.ticker, each.interval): each for each in requests}
        self.must_stay_quiet = any(each.quiet_until and now < each.quiet_until for each in requests)

    def stale_histories(self, watched: Iterable[str]) -> list[str]:
        return self._next_in_line([each for each in watched if self._is_stale(each)], DAILY)

    def due_outcomes(self, unmeasured: Iterable[Unmeasured]) -> dict[str, list[Unmeasured]]:
        """By ticker. The calendar and the benchmark are American, so other listings have none."""
        due: defaultdict[str, list[Unmeasured]] = defaultdict(list)
        for each in unmeasured:
            if (
                each.ticker != BENCHMARK
                and not market_suffix(each.ticker)
                and each.published_at < self._now
                and self._now - self._asked_at(each.ticker, INTRADAY) >= _ASK_AGAIN_AFTER
                and window_after(each.published_at, each.horizon).ends_at + _SETTLING <= self._now
            ):
                due[each.ticker].append(each)
        return {ticker: due[ticker] for ticker in self._next_in_line(due, INTRADAY)}

    def _is_stale(self, ticker: str) -> bool:
        last = self._last.get((ticker, DAILY))
        if last is None or last.quiet_until:
            return True
        age = self._now - last.asked_at
        if market_suffix(ticker) or last.error:
            return age >= _ASK_AGAIN_OFF_CALENDAR
        if market_session(self._now - _SETTLING) is MarketSession.REGULAR:
            return age >= _ASK_AGAIN_AFTER
        first_close_unseen = window_after(last.asked_at - _SETTLING, Horizon.CLOSE).ends_at
        return first_close_unseen + _SETTLING <= self._now

    def _next_in_line(self, tickers: Collection[str], interval: str) -> list[str]:
        longest_waiting = sorted(tickers, key=lambda ticker: self._asked_at(ticker, interval))
        return longest_waiting[:CHARTS_PER_ROUND]

    def _asked_at(self, ticker: str, interval: str) -> datetime:
        last = self._last.get((ticker, interval))
        return last.asked_at if last else _NEVER
