"""A stock's move after a signal, against the market's."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from newsd.learning.chart import INTRADAY_BAR
from newsd.learning.windows import Window, usual_windows, window_after
from newsd.store.outcomes import PriceOutcome, Unmeasured

BENCHMARK = "SPY"
# A stock is often halted for hours before its news, so its last price may be old.
_OLDEST_START = timedelta(hours=6, minutes=30)
_OLDEST_END = timedelta(minutes=15)
_WAIT_FOR_MISSING_BARS = timedelta(days=1)

Closes = Mapping[datetime, float]


class Move(NamedTuple):
    pct: float
    excess_pct: float


def measure(
    signal: Unmeasured, stock: Closes, market: Closes, now: datetime
) -> PriceOutcome | None:
    """None while the bars may yet arrive. Each series is one download, so no split divides it."""
    window = window_after(signal.published_at, signal.horizon)
    move = move_in(window, stock, market)
    if move is None and now < window.ends_at + _WAIT_FOR_MISSING_BARS:
        return None
    earlier = usual_windows(signal.published_at, signal.horizon) if move else []
    usual = (move_in(each, stock, market) for each in earlier)
    return PriceOutcome(
        signal_id=signal.signal_id,
        ticker=signal.ticker,
        horizon=signal.horizon,
        starts_at=window.starts_at,
        ends_at=window.ends_at,
        move_pct=move.pct if move else None,
        excess_pct=move.excess_pct if move else None,
        usual_excess_pct=tuple(each.excess_pct for each in usual if each),
    )


def move_in(window: Window, stock: Closes, market: Closes) -> Move | None:
    start = _last_shared_bar(window.starts_at, _OLDEST_START, stock, market)
    end = _last_shared_bar(window.ends_at, _OLDEST_END, stock, market)
    if start is None or end is None or end <= window.starts_at:
        return None
    own, markets = ((closes[end] / closes[start] - 1) * 100 for closes in (stock, market))
    return Move(round(own, 3), round(own - markets, 3))


def _last_shared_bar(
    moment: datetime, oldest: timedelta, stock: Closes, market: Closes
) -> datetime | None:
    """Bars go missing, so the two series are matched by time and never by position."""
    times = (moment - back * INTRADAY_BAR for back in range(oldest // INTRADAY_BAR + 1))
    return next((at for at in times if at in stock and at in market), None)
