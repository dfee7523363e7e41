"""Invented prices for the demo: a seeded random walk, in the shape of Yahoo's chart."""

import random
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from newsd.core.market import trading_day

_BAR = timedelta(minutes=5)
_DAYS = 366
_STEP_PCT = {"SPY": 0.05}
_STOCK_STEP_PCT = 0.13

Jumps = Sequence[tuple[datetime, float]]
"""When the price jumps, and by what percentage."""


def chart(ticker: str, jumps: Jumps, now: datetime, *, daily: bool) -> dict[str, Any]:
    rng, ahead = random.Random(ticker), sorted(jumps)
    price, closes = rng.uniform(40, 240), {}
    days = (trading_day(now.date() - timedelta(days=back)) for back in range(_DAYS, -1, -1))
    for day in filter(None, days):
        for bar in range((min(day.closes, now) - day.opens) // _BAR):
            start = day.opens + bar * _BAR
            price *= 1 + rng.gauss(0, _STEP_PCT.get(ticker, _STOCK_STEP_PCT)) / 100
            while ahead and ahead[0][0] < start:
                price *= 1 + ahead.pop(0)[1] / 100
            closes[int((day.opens if daily else start).timestamp())] = round(price, 2)
    result = {
        "meta": {"currency": "USD", "exchangeTimezoneName": "America/New_York"},
        "timestamp": list(closes),
        "indicators": {"quote": [{"close": list(closes.values())}]},
    }
    return {"chart": {"result": [result], "error": None}}
