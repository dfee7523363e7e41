"""The table of built-in lanes, and the one schema in which they all answer."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Annotated, Literal

from pydantic import Field

from newsd.core.record import Record
from newsd.core.urgency import Urgency

SIGNALSCOPE = "signalscope"
MACROMIND = "macromind"
SECTORSCAN = "sectorscan"
SENTIMENTPULSE = "sentimentpulse"
POLICYRADAR = "policyradar"

MAX_REASONING_CHARS = 200

Score = Annotated[float, Field(ge=0, le=1)]


class LaneTopic(Enum):
    """Selects a lane's evidence, and the items for which it is picked when there is no model."""

    EVENT = auto()
    ECONOMY = auto()
    SUPPLY_CHAIN = auto()
    CROWD = auto()
    POLICY = auto()


@dataclass(frozen=True, kw_only=True)
class Lane:
    """What a lane is. The defaults describe one that the user added in the config."""

    name: str
    asks: str = "A question of your own, from the config"
    """Its question in plain words, for the dashboard."""
    question: str = ""
    """Its part of the prompt. Changing it changes `prompt_version` and ends a skip approval."""
    topic: LaneTopic | None = None
    offered_as: str | None = None
    """How the orchestrator's prompt describes it. A lane that is not offered is never skipped."""
    uses_web_search: bool = False
    links_neighbours: bool = False
    """Its answer always links the watched companies that the item reaches indirectly."""
    may_call_policy_shock: bool = False
    """Its confident FLASH on policy or the economy makes the signal a FLASH."""
    needs_social_source: bool = False
    """It is left out while no social source is active, as it would have nothing to read."""


LANES = {
    SIGNALSCOPE: Lane(
        name="SignalScope",
        asks="What happened, and how big is it?",
        topic=LaneTopic.EVENT,
        offered_as="what happened, to whom, and how large it is",
        uses_web_search=True,
        question="""\
Your question: what happened, to whom, and which facts hold for each ticker?
- Find the event. A preview, an opinion, a recap of old news, a list of stocks or an advert has \
none, however alarming its words.
- Find the subject. A company that is only mentioned, or is the broker rating another, is not it.
- Weigh the event against the company's size and against what was expected.
- Reported by the company or a regulator is firmer than "sources say". Search results in the \
evidence that tell of the same event raise your confidence; their absence means little.
- Score any large event, a market-wide one included.""",
    ),
    MACROMIND: Lane(
        name="MacroMind",
        asks="Does it touch rates or the economy?",
        topic=LaneTopic.ECONOMY,
        offered_as="rates, inflation, currencies and geopolitics",
        may_call_policy_shock=True,
        question="""\
Your question: does this bear on interest rates, inflation, growth, currencies or geopolitics?
- "Not at all" is a valid answer and the usual one for company news.
- For data, what counts is the surprise against the forecast, not the level.
- For a central bank, what counts is the change: an unscheduled move is a shock, and an \
expected hold by any bank but the Fed is moderate.
- An event that is only scheduled has not happened: about 0.40 at most.
- Name the channel by which it reaches the watched companies: discount rates, demand, the dollar, \
input costs.""",
    ),
    SECTORSCAN: Lane(
        name="SectorScan",
        asks="Who gains or loses in the industry?",
        topic=LaneTopic.SUPPLY_CHAIN,
        offered_as="the named company, its suppliers, customers and rivals",
        links_neighbours=True,
        question="""\
Your question: who gains or loses, along the supply chain and among competitors?
- Score the named company first, as a "direct" link.
- Then go one step upstream (suppliers), downstream (customers) and sideways (rivals), as "sector" \
links. A foundry that cuts spending hurts its toolmakers; one that stops hurts its customers.
- Link a company only if you can say how the effect reaches it. Prefer watched companies.
- Your impact is that of the watched company most affected, which is usually the named one. An \
unwatched company counts only for what it does to a watched one.
- Your question applies to any event at a company, even one that reaches no other.""",
    ),
    SENTIMENTPULSE: Lane(
        name="SentimentPulse",
        asks="What is the retail crowd doing?",
        topic=LaneTopic.CROWD,
        offered_as="retail mood and surges in talk",
        needs_social_source=True,
        question="""\
Your question: what is the retail crowd doing, and will this move it?
- Look for a surge in talk against its usual level, a lopsided bull or bear share, and talk that \
departs from the price.
- Squeezes, pumps and panics matter even when the claims behind them look false. Say so if they do.
- Use only the figures in the evidence and the item. With none, your confidence is low.""",
    ),
    POLICYRADAR: Lane(
        name="PolicyRadar",
        asks="Is a government or court acting?",
        topic=LaneTopic.POLICY,
        may_call_policy_shock=True,
        question="""\
Your question: is a government, regulator, court or central bank acting, and on whom?
- Cover export controls, sanctions, tariffs, antitrust, approvals and bans, enforcement, and \
central-bank statements.
- Score the size of the effect on the watched companies, on the scale below. Then lower it for an \
early stage: a little if it is only proposed, more if considered, most if merely called for.
- A rule that names an industry reaches its companies even when it names none of them.
- With no public authority involved, you have nothing to say.""",
    ),
}


def lane_of(lane_id: str) -> Lane:
    """A built-in lane's row, or the defaults for any other id."""
    return LANES.get(lane_id) or Lane(name=lane_id)


def lane_name(lane_id: str) -> str:
    return lane_of(lane_id).name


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
    PRICE_MOVE = "price_move"
    OTHER = "other"


LANE_TYPES = {each.name: each for each in SignalType if each is not SignalType.PRICE_MOVE}
"""Those that a lane may answer with, by name. Only the price watch reports a move."""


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
