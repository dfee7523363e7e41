"""Reddit, Stocktwits and YouTube: known kinds that start paused."""

from collections.abc import AsyncIterator

from newsd.core.errors import FetchError
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    raise FetchError(f"this version cannot read {poll.source.kind.name}")


REDDIT = Kind(name="reddit", poll=_poll, url="https://www.reddit.com/", starts_paused=True)
STOCKTWITS = Kind(
    name="stocktwits", poll=_poll, url="https://api.stocktwits.com/", starts_paused=True
)
YOUTUBE = Kind(name="youtube", poll=_poll, url="https://www.youtube.com/", starts_paused=True)
