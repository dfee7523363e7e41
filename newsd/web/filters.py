"""The filters on signals and stories, which lists, feeds, events and the export share."""

from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter
from sqlalchemy import Connection

from newsd.core.lanes import SignalType
from newsd.core.signal import Signal
from newsd.core.story import Story
from newsd.core.urgency import Urgency
from newsd.ops.stories import list_stories
from newsd.store import signal_queries, watchlist
from newsd.store.stories import StoryFilter
from newsd.web.inputs import GroupName, HttpError, Input, Moment, Page, Paged, Text, Ticker, quoted

Tier = Annotated[Urgency, BeforeValidator(lambda v: v.upper() if isinstance(v, str) else v)]
TIME_AND_ID = TypeAdapter[tuple[Moment, Text]](tuple[Moment, Text])
POSITION = TypeAdapter[int](Annotated[int, Field(ge=0, lt=2**63)])


class NewsFilter(Input):
    """What signals and stories share. A story's time is that of its first report."""

    ticker: list[Ticker] = Field([], max_length=50, description="On any of these.")
    group: GroupName | None = Field(None, description="On any ticker of this watchlist group.")
    min_urgency: Tier | None = Field(None, description="Of this tier or a higher one.")
    since: Moment | None = Field(None, description="Published at or after this time.")
    until: Moment | None = Field(None, description="Published before this time.")

    def tickers(self, connection: Connection) -> list[str] | None:
        """With the group expanded. Empty for any ticker, and None if nothing could match."""
        if not self.group:
            return sorted(set(self.ticker))
        if not (members := watchlist.groups(connection).get(self.group)):
            raise HttpError(400, f"group: the watchlist has none named {quoted(self.group)}")
        return sorted(set(self.ticker or members) & members) or None


class SignalFilter(NewsFilter):
    q: Text | None = Field(
        None,
        description="Words all in its text or summaries. The last may be unfinished.",
    )
    urgency: list[Tier] = Field([], max_length=4, description="Of any of these tiers.")
    type: list[SignalType] = Field([], max_length=20, description="Of any of these types.")
    source: Text | None = Field(None, description="From the source of this name.")
    source_kind: Text | None = Field(None, description="From sources of this kind, such as `sec`.")

    def resolved(self, connection: Connection) -> signal_queries.Filter | None:
        """The store's filter, with groups expanded. None if nothing could match."""
        tickers = self.tickers(connection)
        lowest = (self.min_urgency or Urgency.FYI).rank
        tiers = {tier for tier in self.urgency or Urgency if tier.rank >= lowest}
        if not tiers or tickers is None:
            return None
        return signal_queries.Filter(
            words=self.q,
            is_being_typed=True,
            tickers=tickers,
            urgencies=sorted(tiers) if len(tiers) < len(Urgency) else (),
            types=self.type,
            source=self.source,
            source_kind=self.source_kind,
            since=self.since,
            until=self.until,
        )


class SignalQuery(Paged, SignalFilter):
    def page(self, connection: Connection) -> Page[Signal]:
        if (wanted := self.resolved(connection)) is None:
            return Page([], None)
        found = signal_queries.newest(connection, wanted, self.to_fetch, self.key(TIME_AND_ID))
        page = self.page_of(found, lambda last: (last.key, last.signal.id))
        return Page([each.signal for each in page.entries], page.next_cursor)


class StoryQuery(Paged, NewsFilter):
    def page(self, connection: Connection) -> Page[Story]:
        if (tickers := self.tickers(connection)) is None:
            return Page([], None)
        wanted = StoryFilter(
            tickers=tickers,
            min_urgency=self.min_urgency or Urgency.FYI,
            since=self.since,
            until=self.until,
        )
        found = list_stories(connection, wanted, self.to_fetch, self.key(TIME_AND_ID))
        return self.page_of(found, lambda last: (last.first_at, last.id))
