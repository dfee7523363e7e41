"""Picks the lanes whose topic an item bears on, by rules, for when there is no model."""

import re
from collections.abc import Sequence

from newsd.core.item import Item
from newsd.core.lanes import LANES, LaneTopic
from newsd.core.market import MarketSession
from newsd.core.signal import PastSignal

_LEAD_CHARS = 500
_MACRO = re.compile(
    r"\b(?:fed|fomc|ecb|central bank|rates?|yields?|inflation|cpi|gdp|payrolls?|jobs|recession"
    r"|tariffs?|sanctions?|export|trade war|dollar|currency|oil|opec|war|china|taiwan)\b"
    r"|央行|利率|通胀|关税|制裁",
    re.IGNORECASE,
)
_CROWD = re.compile(
    r"\b(?:reddit|retail (?:traders|investors)|meme|squeeze|short.sellers?|viral|boycott)\b",
    re.IGNORECASE,
)


def route(item: Item, session: MarketSession, recent: Sequence[PastSignal]) -> list[str]:
    text = f"{item.title} {item.summary[:_LEAD_CHARS]}"
    # After an alert the crowd reacts, and only while it can trade does that move the price.
    crowd_is_stirred = session is not MarketSession.CLOSED and any(
        past.urgency.is_alert for past in recent
    )
    bears_on: dict[LaneTopic | None, bool] = {
        LaneTopic.EVENT: True,
        LaneTopic.SUPPLY_CHAIN: bool(item.touches),
        LaneTopic.ECONOMY: item.facts.market_wide or bool(_MACRO.search(text)),
        LaneTopic.CROWD: crowd_is_stirred or bool(_CROWD.search(text)),
    }
    return [lane_id for lane_id, lane in LANES.items() if bears_on.get(lane.topic)]
