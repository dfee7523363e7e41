"""Any RSS or Atom feed."""

from collections.abc import AsyncIterator

from newsd.core.entry import Entry
from newsd.core.lanes import MACROMIND
from newsd.net.response import Response
from newsd.sources.central_banks import marked_if_statement
from newsd.sources.coverage import feed_covers
from newsd.sources.feed import parse_feed
from newsd.sources.kind import Batch, Kind
from newsd.sources.poll import Poll


def read_news(response: Response) -> list[Entry]:
    found = parse_feed(response.body, response.charset)
    return [marked_if_statement(each.entry) for each in found]


def _poll(poll: Poll) -> AsyncIterator[Batch]:
    return poll.read_all(read_news)


RSS = Kind(
    name="rss",
    pins=(MACROMIND,),
    poll=_poll,
    requests_per_s=10,
    stale_after_h=7 * 24,
    covers=feed_covers,
)
