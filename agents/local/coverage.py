"""What the news flow looked like just before an item."""

from bisect import bisect_right, insort

from newsd.core.item import Item, Record

_DAY_S = 86_400.0
_MAX_ITEMS_PER_TICKER = 2_000


class Coverage(Record):
    """Past-only numbers about an item's busiest ticker. The defaults mean no history is known."""

    last_day: int = 0
    """Earlier items in the past 24 hours."""
    usual_per_day: float = 0.0
    """The daily rate over the six days before that."""


class CoverageTracker:
    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {}

    def observe(self, item: Item) -> Coverage:
        """Remember the item, and describe the coverage that came before it."""
        now = item.published_at.timestamp()
        busiest = Coverage()
        for ticker in item.tickers:
            times = self._times.setdefault(ticker, [])
            week, day, end = (bisect_right(times, now - days * _DAY_S) for days in (7, 1, 0))
            if end - day >= busiest.last_day:
                busiest = Coverage(last_day=end - day, usual_per_day=(day - week) / 6)
            insort(times, now)
            del times[:-_MAX_ITEMS_PER_TICKER]
        return busiest
