"""Running the lanes that a plan and its pick call for, with the least wait."""

import asyncio
from typing import Any

from newsd.agents.lane_runner import LaneRequest, LaneRunner
from newsd.core.signal import LaneResult, Pick
from newsd.orchestrator.plan import Plan

# How long a pick may keep an alert waiting once the required lanes have answered.
PICK_GRACE_S = 3.0


async def consult_picked(
    runner: LaneRunner, request: LaneRequest, plan: Plan, picking: asyncio.Future[Pick]
) -> list[LaneResult]:
    """Required lanes start beside the pick and the picked rest follow it: all, if it is late."""
    first = runner.consult(request, plan.at_once)
    try:
        either: list[asyncio.Future[Any]] = [first, picking]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([picking], timeout=PICK_GRACE_S)
        skipped = plan.skipped_by(picking.result() if picking.done() else None)
        # An answer bought before a crash costs nothing now, so there is no reason to go without.
        rest = [
            lane for lane in plan.skippable if lane not in skipped or request.ledger.saved(lane)
        ]
        results = [*await runner.consult(request, rest), *await first]
    finally:
        first.cancel()
    # The picks were tested with every picked lane answering. One may have been the second witness.
    if any(result.impact_score is None for result in results):
        results += await runner.consult(request, [lane for lane in skipped if lane not in rest])
    return sorted(results, key=lambda result: plan.enabled.index(result.agent_id))
