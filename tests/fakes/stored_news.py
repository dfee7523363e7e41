"""Reports with readings of the test's own making, stored as the pipeline stores them."""

from datetime import timedelta
from itertools import count

from newsd.core.reading import Reading
from newsd.pipeline.repeats import store_items
from newsd.store import signals, stories
from newsd.store.items import StoredItem
from newsd.store.tables import ItemState
from tests.fakes.records import NOON, a_signal, an_item


class StoredNews:
    """Each report comes a minute after the one before."""

    def __init__(self, database):
        self.database, self._numbers = database, count(1)

    def item(self, title, story="story_a", tickers="NVDA", state=ItemState.DONE, at=None, **read):
        """With no part of a reading given, it has none, like an item stored by a release."""
        number, named = next(self._numbers), tuple(tickers.split())
        seen_at = NOON + timedelta(minutes=number)
        item = an_item(
            title,
            id=f"item{number}",
            story_id=story,
            tickers=named,
            published_at=at or seen_at,
            first_seen_at=seen_at,
            reading=Reading(**{"ticker": named[0], **read}) if read else None,
        )
        self.database.write(store_items, [StoredItem(item=item, timing="live", state=state)])
        return item

    def score(self, item, impact=0.7, **fields):
        signal = a_signal(item, impact, **fields)
        self.database.write(signals.add, signal)
        return signal

    def story(self, story_id="story_a"):
        return self.database.read(stories.by_ids, [story_id]).get(story_id)
