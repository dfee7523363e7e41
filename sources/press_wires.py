"""Press-release wires."""

from collections.abc import AsyncIterator

from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll
from newsd.sources.rss import read_news

GLOBENEWSWIRE = (
    "https://www.globenewswire.com/RssFeed/orgclass/1/feedTitle/"
    "GlobeNewswire%20-%20News%20about%20Public%20Companies"
)


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    return poll.read_all(read_news)


PRESS_RELEASE = Kind(name="press_release", poll=_poll, url=GLOBENEWSWIRE)
