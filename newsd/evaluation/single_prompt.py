"""Compares the lanes with a baseline: one model call that is asked all their questions."""

from collections.abc import Sequence
from functools import partial

from newsd.agents.case import Case
from newsd.agents.prompts import ANSWER_SCHEMA, read_answer
from newsd.aggregation.merge import merge_answers
from newsd.core.item import Record
from newsd.core.lanes import LANES, MAX_REASONING_CHARS, SignalType
from newsd.evaluation.bench import Bench, Prompt
from newsd.evaluation.breakdown import GradedExample
from newsd.evaluation.metrics import AlertMetrics, Prediction
from newsd.llm.errors import ModelError
from newsd.llm.question import UNTRUSTED_TEXT_RULE, present

_QUESTIONS = "\n\n".join(lane.question for lane in LANES.values())
PROMPT = Prompt(
    name="single_prompt",
    schema=ANSWER_SCHEMA,
    instructions=f"""\
You are the analyst for an investor who holds the item's companies and wants to be interrupted \
only when it matters. Bad news and good news count alike. Weigh each question below, ignore those \
that do not apply, and give one overall answer.

{_QUESTIONS}

impact_score, from 0 to 1: 0.80 and up for a major event at the company itself or a shock to the \
whole market; about 0.65 for a major event one step away; about 0.40 for moderate news; under 0.35 \
for routine news. urgency: FLASH from 0.85, ALERT from 0.60, DIGEST from 0.35, FYI below.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else:
{{"reasoning": "<at most {MAX_REASONING_CHARS} characters>", \
"signal_type": "<one of: {", ".join(SignalType)}>", "impact_score": <number>, \
"confidence_score": <number from 0 to 1>, "urgency": "<tier>", "tickers_linked": []}}""",
)


class SinglePromptReport(Record):
    """Both sides are measured on the items that both answered with no fallback."""

    figures: AlertMetrics
    lanes: AlertMetrics
    only_lanes_right: int
    only_single_right: int
    unanswered: int


async def compare_with_single_prompt(
    bench: Bench, graded: Sequence[GradedExample]
) -> SinglePromptReport:
    comparable = [
        (each, each.trial.case)
        for each in graded
        if each.trial.case and each.trial.signal and not each.trial.signal.degraded
    ]
    read = partial(read_answer, lane_id=PROMPT.name, is_known=lambda _: True)
    answers = await bench.ask_all(PROMPT, [_material(case) for _, case in comparable], read)
    pairs = []
    for (each, case), answer in zip(comparable, answers, strict=True):
        if not isinstance(answer, ModelError):
            # Through the same aggregation, so that the hard rules apply to both sides.
            merged = merge_answers([answer], bench.settings, case.item.facts)
            single = Prediction(
                each.example.should_alert, merged.urgency.is_alert, merged.impact_score
            )
            pairs.append((each.prediction, single))
    disagreements = [lanes for lanes, single in pairs if lanes.alerted != single.alerted]
    won = sum(lanes.alerted == lanes.should_alert for lanes in disagreements)
    return SinglePromptReport(
        figures=AlertMetrics.of(single for _, single in pairs),
        lanes=AlertMetrics.of(lanes for lanes, _ in pairs),
        only_lanes_right=won,
        only_single_right=len(disagreements) - won,
        unanswered=len(comparable) - len(pairs),
    )


def _material(case: Case) -> str:
    return present(case.item, {"market_session": case.session, "companies_in_item": case.names})
