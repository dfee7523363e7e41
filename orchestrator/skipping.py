"""Running the lanes that a plan and its pick call for, with the least wait."""

import asyncio
from typing import Any

from newsd.agents.item_context import ItemContext
from newsd.agents.lane_runner import LaneRunner
from newsd.core.signal import LaneResult, Pick
from newsd.orchestrator.plan import LanePlan

# How long a pick may keep an alert waiting once the required lanes have answered.
PICK_GRACE_S = 3.0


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
    # If a picked lane gave no answer, run the skipped ones: an alert needs two lanes to agree.
    if any(result.impact_score is None for result in results):
        results += await runner.run(work, [lane for lane in skipped if lane not in rest])
    return sorted(results, key=lambda result: plan.enabled.index(result.agent_id))
