"""Asking a model which lanes an item needs, and running them."""

import asyncio
from collections.abc import Collection
from typing import Any

from newsd.agents.evidence import ItemContext
from newsd.agents.lane_runner import LaneRunner
from newsd.core.lanes import LANES
from newsd.core.reply import Reply
from newsd.core.signal import LaneResult, Pick
from newsd.llm.client import ModelClient
from newsd.llm.errors import Cause, ModelError
from newsd.llm.extract import answer_in
from newsd.llm.question import UNTRUSTED_TEXT_RULE, Question, closed_object, present
from newsd.llm.semaphore import Priority
from newsd.orchestrator.plan import LanePlan

CALLER = "orchestrator"

_INSTRUCTIONS = f"""\
You are the orchestrator of a news desk. Choose which analysts must read an item:
{{lanes}}

Leaving out an analyst saves a little money. Leaving out the one who would have seen the danger \
loses an alert, and an alert needs two analysts to agree. When in doubt, include. The evidence \
gives the US market session, earlier signals on the same tickers, and who reads the item anyway.

{UNTRUSTED_TEXT_RULE}

Reply with one JSON object and nothing else: {{"agents": ["<analyst>", "<analyst>"]}}"""

# How long a pick may keep an alert waiting once the required lanes have answered.
PICK_GRACE_S = 3.0


def instructions_for(lanes: Collection[str]) -> str:
    listed = "\n".join(f"- {lane}: {subject}" for lane, subject in _offered(lanes).items())
    return _INSTRUCTIONS.replace("{lanes}", listed)


def _offered(enabled: Collection[str]) -> dict[str, str]:
    return {
        id_: lane.offered_as for id_, lane in LANES.items() if lane.offered_as and id_ in enabled
    }


def _schema_for(lanes: Collection[str]) -> dict[str, Any]:
    names = [*_offered(lanes)]
    choice = {"type": "string", "enum": names}
    return closed_object(agents={"type": "array", "maxItems": len(names), "items": choice})


class Picker:
    def __init__(self, models: ModelClient, model: str | None) -> None:
        self._models, self._model = models, model

    async def pick(self, work: ItemContext, plan: LanePlan) -> Pick:
        if not _offered(plan.enabled):
            return plan.pick(())
        evidence = {
            **work.case.session_evidence,
            "earlier_signals": [past.model_dump(mode="json") for past in work.recent],
            "reading_it_anyway": plan.required,
        }
        lanes_wait = bool(plan.skippable)
        question = Question(
            caller=CALLER,
            model=self._model,
            instructions=instructions_for(plan.enabled),
            material=present(work.case.item, evidence),
            schema=_schema_for(plan.enabled),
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


async def run_picked(
    runner: LaneRunner, work: ItemContext, plan: LanePlan, picking: asyncio.Future[Pick]
) -> list[LaneResult]:
    """Required lanes start beside the pick and the picked rest follow it: all, if it is late."""
    first = runner.run(work, plan.at_once)
    try:
        either: list[asyncio.Future[Any]] = [first, picking]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([picking], timeout=PICK_GRACE_S)
        skipped = plan.skipped_by(picking.result() if picking.done() else None)
        # An answer bought before a crash costs nothing now, so there is no reason to go without.
        rest = [lane for lane in plan.skippable if lane not in skipped or work.ledger.saved(lane)]
        results = [*await runner.run(work, rest), *await first]
    finally:
        first.cancel()
    return await _run_rest_on_failure(runner, work, plan, results)


async def run_all_but(
    runner: LaneRunner, work: ItemContext, plan: LanePlan, skipped: Collection[str]
) -> list[LaneResult]:
    """For a pick that is known from the start, or for none."""
    results = await runner.run(work, [lane for lane in plan.enabled if lane not in skipped])
    return await _run_rest_on_failure(runner, work, plan, results)


async def _run_rest_on_failure(
    runner: LaneRunner, work: ItemContext, plan: LanePlan, results: list[LaneResult]
) -> list[LaneResult]:
    """If a picked lane gave no answer, run the skipped ones: an alert needs two lanes to agree."""
    if any(result.impact_score is None for result in results):
        ran = {result.agent_id for result in results}
        results = results + await runner.run(work, [id_ for id_ in plan.enabled if id_ not in ran])
    return sorted(results, key=lambda result: plan.enabled.index(result.agent_id))
