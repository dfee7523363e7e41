"""Items as members of stories."""

from typing import NamedTuple

from sqlalchemy import Connection, bindparam, or_, select, update

from newsd.core.signal import Timing
from newsd.core.urgency import Urgency
from newsd.store.tables import ITEMS, SIGNALS, ItemState

_FOLLOWERS = (
    select(ITEMS.c.id, ITEMS.c.timing, ITEMS.c.local_impact, ITEMS.c.state, ITEMS.c.rank)
    # By `repeats` alone, lest the planner choose the index on state.
    .where(ITEMS.c.repeats == bindparam("lead_id"))
)
_TIERS = (
    select(SIGNALS.c.urgency, ITEMS.c.timing)
    .join_from(ITEMS, SIGNALS, SIGNALS.c.item_id == ITEMS.c.id)
    .where(ITEMS.c.story_id == bindparam("story_id"))
)


class Follower(NamedTuple):
    id: str
    timing: Timing
    local_impact: float


def followers_of(connection: Connection, lead_id: str) -> list[Follower]:
    """The repeats that still wait on this item, the most pressing first."""
    rows = connection.execute(_FOLLOWERS, {"lead_id": lead_id})
    waiting = sorted((r for r in rows if r.state == ItemState.FOLLOWING), key=lambda r: r.rank)
    return [Follower(row.id, Timing(row.timing), row.local_impact) for row in waiting]


def analysed_for(connection: Connection, lead_id: str) -> dict[str, ItemState]:
    """The lead, and those of its repeats that it could not spare an analysis."""
    query = select(ITEMS.c.id, ITEMS.c.state).where(
        or_(ITEMS.c.id == lead_id, ITEMS.c.repeats == lead_id)
    )
    states = {id_: ItemState(state) for id_, state in connection.execute(query)}
    spared = (ItemState.FOLLOWING, ItemState.REPEAT)
    return {id_: state for id_, state in states.items() if state not in spared}


def attach(connection: Connection, item_id: str, signal_item_id: str) -> None:
    values = {"state": ItemState.REPEAT, "shares_signal_of": signal_item_id}
    connection.execute(update(ITEMS).where(ITEMS.c.id == item_id).values(values))


def tiers_told(connection: Connection, story_id: str) -> list[Urgency]:
    """The urgency of each of the story's signals that was fit to send."""
    rows = connection.execute(_TIERS, {"story_id": story_id})
    return [Urgency(urgency) for urgency, timing in rows if Timing(timing).may_alert]
