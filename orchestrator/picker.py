"""Choosing the lanes that an item needs."""

from collections.abc import Sequence

from newsd.agents.case import Case
from newsd.agents.item_context import ItemContext
from newsd.core.lanes import LANES
from newsd.core.reply import Reply
from newsd.core.signal import PastSignal, Pick
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, Question, closed_object, present
from newsd.llm.semaphore import Priority
from newsd.orchestrator.plan import LanePlan
from newsd.orchestrator.router import route

CALLER = "orchestrator"

_CHOICES = {lane_id: lane.offered_as for lane_id, lane in LANES.items() if lane.offered_as}
_LANE_LIST = "\n".join(f"- {lane}: {subject}" for lane, subject in _CHOICES.items())
INSTRUCTIONS = f"""\
You are the orchestrator of a news desk. Choose which analysts must read an item:
{_LANE_LIST}

Leaving out an analyst saves a little money. Leaving out the one who would have seen the danger \
loses an alert, and an alert needs two analysts to agree. When in doubt, include. The evidence \
gives the US market session, earlier signals on the same tickers, and who reads the item anyway.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"agents": ["<analyst>", "<analyst>"]}}"""
_SCHEMA = closed_object(
    agents={
        "type": "array",
        "maxItems": len(_CHOICES),
        "items": {"type": "string", "enum": [*_CHOICES]},
    }
)


def pick_locally(case: Case, recent: Sequence[PastSignal], plan: LanePlan) -> Pick:
    return plan.pick(route(case.item, case.session, recent))


class Picker:
    def __init__(self, models: ModelClient, model: str | None) -> None:
        self._models, self._model = models, model

    async def pick(self, work: ItemContext, plan: LanePlan) -> Pick:
        evidence = {
            "market_session": work.case.session,
            "earlier_signals": [past.model_dump(mode="json") for past in work.recent],
            "reading_it_anyway": plan.required,
        }
        lanes_wait = bool(plan.skippable)
        question = Question(
            caller=CALLER,
            model=self._model,
            instructions=INSTRUCTIONS,
            material=present(work.case.item, evidence),
            schema=_SCHEMA,
            priority=Priority(can_wait=not lanes_wait, rank=work.rank),
            important=lanes_wait and work.important,
        )
        try:
            chosen, _, _ = await self._models.ask(question, work.ledger, read_choice)
        except ModelError as error:
            return plan.pick(None, str(error))
        return plan.pick(chosen)


def read_choice(reply: Reply) -> list[str]:
    """Lane names, and nothing else that the model may have added."""
    names = answer_in(reply, "agents")["agents"]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ModelError(Cause.BAD_ANSWER, "agents is not a list of names")
    return ["".join(filter(str.isalnum, name)).lower() for name in names]
