"""Everything that a brief is written from, read at one moment."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from newsd.core.entry import CalendarEvent
from newsd.core.feedback import Verdict
from newsd.core.signal import Signal
from newsd.core.urgency import Urgency
from newsd.research.views.investor import Investor
from newsd.store import calendar, feedback, signal_queries
from newsd.watchlist.supply_chain import SupplyChain

LOOK_AHEAD = timedelta(days=14)
_MOST_SIGNALS = 2000


@dataclass(frozen=True)
class BriefData:
    investor: Investor
    chain: SupplyChain
    start: datetime
    end: datetime
    signals: list[Signal]
    """Each story's strongest, from DIGEST up, but for those that the user called noise."""
    events: list[CalendarEvent]
    proposals: int
    muted: int


def load_brief_data(
    connection: Connection, chain: SupplyChain, now: datetime, days: float
) -> BriefData:
    start = now - timedelta(days=days)
    found = [
        each.signal
        # Two queries, so that many DIGEST signals cannot push an alert past the limit.
        for tiers in ((Urgency.FLASH, Urgency.ALERT), (Urgency.DIGEST,))
        for each in signal_queries.newest(
            connection,
            signal_queries.Filter(urgencies=tiers, since=start, until=now),
            _MOST_SIGNALS,
        )
    ]
    votes = feedback.on_signals(connection, [signal.id for signal in found])
    wanted = (s for s in found if s.id not in votes or votes[s.id].verdict is not Verdict.NOISE)
    weakest_first = sorted(wanted, key=lambda s: (s.urgency.rank, s.impact_score, s.id))
    done = feedback.unanswered(connection, start, None, acted=True)
    return BriefData(
        investor=Investor.load(connection, now),
        chain=chain,
        start=start,
        end=now,
        signals=list({signal.item.story_id: signal for signal in weakest_first}.values())[::-1],
        events=[
            e for e in calendar.between(connection, now, now + LOOK_AHEAD) if e.impact == "high"
        ],
        proposals=len(feedback.unanswered(connection, start, None, acted=False)),
        muted=sum(bool(each.feedback and each.feedback.action == "muted") for each in done),
    )
