"""What each lane is told, and how its answer is read.

The text is the same for every item, so servers can cache it. A score is recovered from a reply only
if that takes no guess.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from newsd.core.errors import InputError
from newsd.core.lanes import (
    LANE_TYPES,
    MAX_REASONING_CHARS,
    LaneAnswer,
    SignalType,
    TickerLink,
    lane_of,
)
from newsd.core.reply import Reply
from newsd.core.text import one_line
from newsd.core.urgency import Urgency, tier_of
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, closed_object
from newsd.watchlist.symbols import normalise_symbol

_COMMON = f"""\
Score the item for an investor who holds the watched companies and wants to be interrupted only \
when it matters. Bad news and good news count alike.

impact_score, from 0 to 1, is how much the event matters to that investor:
- 0.85 and up: the company's survival or ownership is at stake, or a shock to the whole market \
that comes once in years
- about 0.80: a major event at the company itself: a forecast withdrawn or cut sharply, fraud, \
a ban, a disaster, a key trial failed
- about 0.70: its own quarterly results, even in line; a forecast changed; a CEO or CFO leaving or \
named; a deal, order or spin-off of 2% of its market value or more, or serious talks on one, or \
its collapse; an activist's stake; a major ruling, probe, approval, rejection, trial result, \
recall, outage, strike or breach; a government's act that plainly changes its profits; a dividend \
cut; a large share sale; a move of 7% or more in a day
- about 0.70 too, a shock to the market: a Fed decision, a US index moving 3% or oil 7%, data far \
from the forecast, broad tariffs, a war beginning or ending. The daily news of a known war or \
dispute is 0.40 at most
- about 0.65: a major event at a key supplier, customer or rival that plainly changes a watched \
company's prospects. Their ordinary results and deals do not
- about 0.60: a deal, lay-off, buyback, ruling or drug result that is not large for the company \
but that the wires would flash
- about 0.45: a lesser deal, contract or suit; another executive's change; a step in a known \
process; a move of 4% to 7%
- under 0.35: routine, as most news is; and any preview, opinion, rating, list, fund's holding or \
recap

Score the event that the item reports as new, however short or plain the report is. A company's \
own "update" on a drug, a deal or its leadership usually hides such an event. An item that only \
recalls an event, draws a lesson from it or transcribes a call is a recap. "story_so_far" lists \
earlier reports that may be of the same event. Score a denial or a reversal of them as high as \
the event itself, and a rewrite as you would have scored them: repeats are removed later.

"already_told" lists other headlines on these companies that the investor was alerted to in the \
last week. If the item retells one of those events, comments on it, or adds a detail or the share \
move that followed, score it 0.45 at most and say so. Score in full a denial or a reversal of one, \
a graver turn, and any different event, even of the same type.

In the evidence, "companies_in_item" are named in it and need not be its subject, \
"only_quoted_as_broker" are not its subject, "reaches_indirectly" are watched companies that it \
may bear on without naming them, and "percent_of_market_value" sizes the amount that it states.

signal_type: an approval, a trial, a recall or a contract is product; lay-offs and activists are \
management; an outage, a strike or a disaster is supply_chain; a suit, probe or fine is legal; any \
step in a deal is merger; a buyback, dividend, share sale or debt is capital; news of the whole \
market is macro_event; a government's act is policy_change. Type a share move by its cause.
urgency: FLASH from 0.85, ALERT from 0.60, DIGEST from 0.35, FYI below.
confidence_score, from 0 to 1, is how much your answer should count in the analysts' weighted \
mean: high when your question applies and the item settles it. If your question does not apply, \
give impact 0.05 and confidence 0.1 however sure you are, so that you do not outvote those whose \
question does. An item with no event in it is not such a case: give low impact and high confidence \
if your question is about its subject.
Do no arithmetic, and state no figure that is not in the item or the evidence.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else:
{{"reasoning": "<why, in at most {MAX_REASONING_CHARS} characters>", \
"signal_type": "<one of: {", ".join(LANE_TYPES.values())}>", \
"impact_score": <number>, "confidence_score": <number>, \
"urgency": "<FLASH, ALERT, DIGEST or FYI>", \
"tickers_linked": [{{"ticker": "<symbol>", "impact_score": <number>, \
"link_type": "<direct or sector>"}}]}}"""


SECOND_PASS = """

This is a second pass. The evidence holds your draft and the other analysts' drafts. Look for what \
yours missed or overstated. Change a score only for a fact or an argument, never to agree: they \
were asked other questions."""

MAX_LINKS = 20

# Reasoning comes first so that the model has thought before it commits to a number.
ANSWER_SCHEMA = closed_object(
    reasoning={"type": "string", "maxLength": MAX_REASONING_CHARS},
    signal_type={"type": "string", "enum": list(LANE_TYPES.values())},
    impact_score={"type": "number", "minimum": 0, "maximum": 1},
    confidence_score={"type": "number", "minimum": 0, "maximum": 1},
    urgency={"type": "string", "enum": list(Urgency)},
    tickers_linked={
        "type": "array",
        "maxItems": 8,  # a small model can repeat itself until it is cut off
        "items": closed_object(
            ticker={"type": "string"},
            impact_score={"type": "number", "minimum": 0, "maximum": 1},
            link_type={"type": "string", "enum": ["direct", "sector"]},
        ),
    },
)


def instructions_for(lane_id: str, question: str | None = None) -> str:
    """A lane's system prompt. `question` is the user's own wording, if they gave one."""
    lane = lane_of(lane_id)
    role = f"You are {lane.name}, one of several analysts who read the same news apart."
    return f"{role}\n\n{question or lane.question}\n\n{_COMMON}"


def version_of(instructions: str) -> str:
    """A short hash of a prompt, stored with each answer so that like is compared with like."""
    return hashlib.sha256(instructions.encode()).hexdigest()[:8]


def read_answer(reply: Reply, lane_id: str, is_known: Callable[[str], bool]) -> LaneAnswer:
    fields = answer_in(reply, "impact_score")
    impact = _required_score(fields, "impact_score")
    signal_type = _word(fields.get("signal_type")).replace(" ", "_").upper()
    return LaneAnswer(
        agent_id=lane_id,
        signal_type=LANE_TYPES.get(signal_type, SignalType.OTHER),
        urgency=Urgency.__members__.get(_word(fields.get("urgency")).upper(), tier_of(impact)),
        impact_score=impact,
        confidence_score=_required_score(fields, "confidence_score"),
        tickers_linked=_links(fields.get("tickers_linked"), is_known),
        reasoning=_word(fields.get("reasoning"))[:MAX_REASONING_CHARS],
    )


def _required_score(fields: dict[str, Any], name: str) -> float:
    score = _score(fields.get(name))
    if score is None:
        raise ModelError(Cause.BAD_SCORE, f"{name} is not a number from 0 to 1")
    return score


def _score(value: object) -> float | None:
    """A number from 0 to 1, or a percentage. A bare 7 is refused: it could be out of 10 or 100."""
    if isinstance(value, str):
        text = value.strip()
        try:
            value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= 1 else None


def _links(listed: object, is_known: Callable[[str], bool]) -> tuple[TickerLink, ...]:
    links: dict[str, TickerLink] = {}
    for fields in listed[:MAX_LINKS] if isinstance(listed, list) else ():
        if isinstance(fields, dict) and (link := _link(fields)) and is_known(link.ticker):
            links.setdefault(link.ticker, link)
    return tuple(links.values())


def _link(fields: dict[str, Any]) -> TickerLink | None:
    try:
        ticker = normalise_symbol(_word(fields.get("ticker")))
    except InputError:
        return None
    impact = _score(fields.get("impact_score"))
    if impact is None:
        return None
    direct = _word(fields.get("link_type")).lower() == "direct"
    return TickerLink(
        ticker=ticker, impact_score=impact, link_type="direct" if direct else "sector"
    )


def _word(value: object) -> str:
    return one_line(value) if isinstance(value, str) else ""
