"""Measures a model as a judge, on two checks whose right answers code can work out."""

from collections.abc import Sequence
from dataclasses import dataclass

from newsd.aggregation.figures import unsupported_figures
from newsd.core.item import Item, Record
from newsd.core.reply import Reply
from newsd.core.signal import Signal
from newsd.evaluation.bench import Bench, Prompt
from newsd.evaluation.breakdown import GradedExample
from newsd.evaluation.metrics import kappa
from newsd.learning.rates import Rate
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, closed_object, present

CHECKS = ("decision_right", "figures_supported")

_INSTRUCTIONS = f"""\
You are the judge of a news analyst's work. The evidence holds its decision on the item, and its \
explanation. Answer two questions.

decision_right: an investor who holds the item's companies wants to be interrupted for a major \
event at one of them or one step away, or a shock to the whole market, and for nothing else. Is \
the decision right?
figures_supported: is every number in the explanation found in the item's title or text? An \
explanation with no numbers passes.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else:
{{"reasoning": "<briefly>", "decision_right": <true or false>, \
"figures_supported": <true or false>}}"""
_SCHEMA = closed_object(
    reasoning={"type": "string"}, **{check: {"type": "boolean"} for check in CHECKS}
)


class Agreement(Record):
    agreed: Rate
    faults_caught: Rate
    false_accusations: Rate
    kappa: float | None


class JudgeReport(Record):
    model: str
    checks: dict[str, Agreement]
    unanswered: int
    first_error: str | None


@dataclass(frozen=True)
class _JudgeInput:
    item: Item
    interrupts: bool
    explanation: str
    truth: dict[str, bool]


async def measure_judge(bench: Bench, graded: Sequence[GradedExample], model: str) -> JudgeReport:
    inputs = [
        _judge_input(number, trial.signal, should_alert=example.should_alert)
        for number, (example, trial) in enumerate(graded)
        if trial.signal
    ]
    prompt = Prompt(name="judge", instructions=_INSTRUCTIONS, schema=_SCHEMA, model=model)
    answers = await bench.ask_all(prompt, [_material(each) for each in inputs], _read_answer)
    errors = [answer for answer in answers if isinstance(answer, ModelError)]
    answered = [
        (shown.truth, answer)
        for shown, answer in zip(inputs, answers, strict=True)
        if not isinstance(answer, ModelError)
    ]
    return JudgeReport(
        model=model,
        checks={
            check: _agreement([(truth[check], answer[check]) for truth, answer in answered])
            for check in CHECKS
        },
        unanswered=len(errors),
        first_error=str(errors[0]) if errors else None,
    )


def _judge_input(number: int, signal: Signal, *, should_alert: bool) -> _JudgeInput:
    """Corrupt some decisions and explanations, so that a judge that passes all scores badly."""
    item, interrupts = signal.item, signal.urgency.is_alert
    top = max(signal.agents_breakdown, key=lambda lane: lane.impact_score or 0)
    explanation = top.reasoning or ""
    if number % 4 == 1:
        interrupts = not interrupts
    if number % 3 == 2:
        explanation += f" About ${137 + number * 31 % 800} million is at stake."
    supported = not unsupported_figures(explanation, f"{item.title} {item.summary}")
    truth = {"decision_right": interrupts == should_alert, "figures_supported": supported}
    return _JudgeInput(item, interrupts, explanation, truth)


def _material(shown: _JudgeInput) -> str:
    decision = "interrupt" if shown.interrupts else "do not interrupt"
    return present(shown.item, {"decision": decision, "explanation": shown.explanation})


def _read_answer(reply: Reply) -> dict[str, bool]:
    fields = answer_in(reply, CHECKS[0])
    for check in CHECKS:
        if not isinstance(fields.get(check), bool):
            raise ModelError(Cause.BAD_ANSWER, f"{check} is neither true nor false")
    return {check: fields[check] for check in CHECKS}


def _agreement(pairs: Sequence[tuple[bool, bool]]) -> Agreement:
    return Agreement(
        agreed=Rate.among(truth == answer for truth, answer in pairs),
        faults_caught=Rate.among(not answer for truth, answer in pairs if not truth),
        false_accusations=Rate.among(not answer for truth, answer in pairs if truth),
        kappa=kappa(pairs),
    )
