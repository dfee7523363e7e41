"""The filters that the feed, the event stream and the export share."""

from typing import Annotated

from pydantic import BeforeValidator, Field, TypeAdapter
from sqlalchemy import Connection

from newsd.core.lanes import SignalType
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.store import signal_queries, watchlist
from newsd.web.inputs import GroupName, HttpError, Input, Moment, Page, Paged, Text, Ticker, quoted

Tier = Annotated[Urgency, BeforeValidator(lambda v: v.upper() if isinstance(v, str) else v)]
TIME_AND_ID = TypeAdapter[tuple[Moment, Text]](tuple[Moment, Text])
POSITION = TypeAdapter[int](Annotated[int, Field(ge=0, lt=2**63)])


class SignalFilter(Input):
    q: Text | None = Field(None, description="Words that must all be in its text or summaries.")
    ticker: list[Ticker] = Field([], max_length=50, description="On any of these.")
    group: GroupName | None = Field(None, description="On any ticker of this watchlist group.")
    urgency: list[Tier] = Field([], max_length=4, description="Of any of these tiers.")
    min_urgency: Tier | None = Field(None, description="Of this tier or a higher one.")
    type: list[SignalType] = Field([], max_length=20, description="Of any of these types.")
    source: Text | None = Field(None, description="From the source of this name.")
    source_kind: Text | None = Field(None, description="From sources of this kind, such as `sec`.")
    since: Moment | None = Field(None, description="Published at or after this time.")
    until: Moment | None = Field(None, description="Published before this time.")

    def resolved(self, connection: Connection) -> signal_queries.Filter | None:
        """The store's filter, with groups expanded. None if nothing could match."""
        tickers = set(self.ticker)
        if self.group:
            if not (members := watchlist.groups(connection).get(self.group)):
                raise HttpError(400, f"group: the watchlist has none named {quoted(self.group)}")
            tickers = tickers & members if tickers else members
        lowest = (self.min_urgency or Urgency.FYI).rank
        tiers = {tier for tier in self.urgency or Urgency if tier.rank >= lowest}
        if not tiers or (self.group and not tickers):
            return None
        return signal_queries.Filter(
            words=self.q,
            tickers=sorted(tickers),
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
        if self.q:
            found = signal_queries.search(connection, wanted, self.to_fetch, self.key(POSITION))
        else:
            found = signal_queries.newest(connection, wanted, self.to_fetch, self.key(TIME_AND_ID))
        page = self.page_of(found, lambda last: last.key if self.q else (last.key, last.signal.id))
        return Page([each.signal for each in page.entries], page.next_cursor)
