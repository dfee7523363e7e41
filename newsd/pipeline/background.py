"""Reading the lanes' evidence from the database, as it stood when an item was published."""

from datetime import timedelta

from sqlalchemy import Connection

from newsd.agents.evidence import MAX_COMPANIES, Background
from newsd.core.clock import NEW_YORK
from newsd.core.entry import ECONOMY
from newsd.core.item import Item
from newsd.store import calendar, facts, items, measurements, prices

OFFICIAL_WINDOW = timedelta(days=45)
_MAX_OFFICIAL_ITEMS = 60


def background_of(connection: Connection, item: Item) -> Background:
    named, then = item.named[:MAX_COMPANIES], item.published_at
    official = items.official_between(connection, then - OFFICIAL_WINDOW, then, _MAX_OFFICIAL_ITEMS)
    return Background(
        calendar=calendar.around(connection, then),
        measurements=measurements.as_of(connection, [ECONOMY, *named], item.first_seen_at),
        official=[action for action in official if action.id != item.id],
        price_moves={
            ticker: move.model_dump(mode="json", include={"at", "change_pct"})
            for ticker in named
            if (move := prices.latest_move(connection, ticker, item.first_seen_at))
        },
        scales={
            ticker: scale.model_dump(mode="json", exclude={"filed"}, exclude_none=True)
            for ticker in named
            if (scale := facts.scale_on(connection, ticker, then.astimezone(NEW_YORK).date()))
        },
    )
