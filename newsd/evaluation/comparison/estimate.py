"""What the questions that have no saved answer should cost. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from newsd.config.llm import LlmSettings
from newsd.evaluation.comparison.scoring import ComparedItem
from newsd.llm.budget import cost_usd, price_of
from newsd.llm.question import USUAL_OUTPUT_TOKENS


@dataclass(frozen=True)
class Estimate:
    items: int
    calls: int
    tokens: int
    cost_usd: float
    unpriced_models: Sequence[str]
    """Those whose calls `cost_usd` leaves out."""

    @property
    def is_free(self) -> bool:
        return not (self.cost_usd or self.unpriced_models)


def estimate(items: Sequence[ComparedItem], llm: LlmSettings) -> Estimate:
    """Input is counted from the prompts, and errs high. An answer is as long as the saved ones."""
    counts = (r.output_tokens for each in items for r in each.replies or each.recorded_replies)
    answer = round(fmean(list(filter(None, counts)) or [USUAL_OUTPUT_TOKENS]))
    questions = [question for each in items for question in each.unanswered]
    tokens, dollars, unpriced = 0, 0.0, set()
    for question in questions:
        model = question.model or llm.model
        prompt = question.input_tokens
        tokens += prompt + answer
        if price := price_of(model, llm.prices):
            dollars += cost_usd(price, prompt, answer)
        else:
            unpriced.add(model)
    to_ask = sum(bool(each.unanswered) for each in items)
    return Estimate(to_ask, len(questions), tokens, dollars, sorted(unpriced))
