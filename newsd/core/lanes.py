"""The lanes, and the one schema in which they all answer."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from newsd.core.item import Record
from newsd.core.urgency import Urgency

SIGNALSCOPE = "signalscope"
MACROMIND = "macromind"
SECTORSCAN = "sectorscan"
SENTIMENTPULSE = "sentimentpulse"
POLICYRADAR = "policyradar"

LANE_NAMES = {
    SIGNALSCOPE: "SignalScope",
    MACROMIND: "MacroMind",
    SECTORSCAN: "SectorScan",
    SENTIMENTPULSE: "SentimentPulse",
    POLICYRADAR: "PolicyRadar",
}

MAX_REASONING_CHARS = 200

Score = Annotated[float, Field(ge=0, le=1)]


def lane_name(lane_id: str) -> str:
    return LANE_NAMES.get(lane_id, lane_id)


class SignalType(StrEnum):
    ROUTINE_NEWS = "routine_news"
    EARNINGS = "earnings"
    GUIDANCE = "guidance"
    POLICY_CHANGE = "policy_change"
    SUPPLY_CHAIN = "supply_chain"
    MACRO_EVENT = "macro_event"
    MERGER = "merger"
    MANAGEMENT = "management"
    LEGAL = "legal"
    PRODUCT = "product"
    ANALYST_RATING = "analyst_rating"
    CAPITAL = "capital"
    INSIDER = "insider"
    SENTIMENT = "sentiment"
    OTHER = "other"


class TickerLink(Record):
    ticker: str
    impact_score: Score
    link_type: Literal["direct", "sector"]


class LaneAnswer(Record):
    agent_id: str
    signal_type: SignalType
    urgency: Urgency
    impact_score: Score
    confidence_score: Score
    tickers_linked: tuple[TickerLink, ...]
    reasoning: Annotated[str, Field(max_length=MAX_REASONING_CHARS)]
