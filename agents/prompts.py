"""What each lane is told. The text is the same for every item, so servers can cache it."""

import hashlib

from newsd.core.lanes import MAX_REASONING_CHARS, SignalType, lane_of
from newsd.llm.question import UNTRUSTED_TEXT_RULE

_COMMON = f"""\
Score the item for an investor who holds the watched companies and wants to be interrupted only \
when it matters. Bad news and good news count alike.

impact_score, from 0 to 1:
- 0.80 and up: a major event at the company itself, or a shock to the whole market
- about 0.65: a major event one step away, at a key supplier, customer or rival
- about 0.40: moderate; worth reading today, not worth an interruption
- under 0.35: routine, as most news is

urgency: FLASH from 0.85, ALERT from 0.60, DIGEST from 0.35, FYI below.
confidence_score, from 0 to 1: how sure you are of that impact, on this evidence.
If your question does not apply, still answer, with low impact and low confidence.
Do no arithmetic, and state no figure that is not in the item or the evidence.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else:
{{"reasoning": "<why, in at most {MAX_REASONING_CHARS} characters>", \
"signal_type": "<one of: {", ".join(SignalType)}>", \
"impact_score": <number>, "confidence_score": <number>, \
"urgency": "<FLASH, ALERT, DIGEST or FYI>", \
"tickers_linked": [{{"ticker": "<symbol>", "impact_score": <number>, \
"link_type": "<direct or sector>"}}]}}"""


SECOND_PASS = """

This is a second pass. The evidence holds your draft and the other analysts' drafts. Look for what \
yours missed or overstated. Change a score only for a fact or an argument, never to agree: they \
were asked other questions."""


def instructions_for(lane_id: str, question: str | None = None) -> str:
    """A lane's system prompt. `question` is the user's own wording, if they gave one."""
    lane = lane_of(lane_id)
    role = f"You are {lane.name}, one of several analysts who read the same news apart."
    return f"{role}\n\n{question or lane.question}\n\n{_COMMON}"


def version_of(instructions: str) -> str:
    """A short hash of a prompt, stored with each answer so that like is compared with like."""
    return hashlib.sha256(instructions.encode()).hexdigest()[:8]
