"""Signals that have an orchestrator's pick, read as recordings with each caller's cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from newsd.core.recording import Recording, silent_tier
from newsd.store.ledger import IS_FOR_A_COMPARISON, LEDGER
from newsd.store.tables import ITEMS, SIGNALS

_BATCH = 500
_Costs = dict[str, dict[str, Any]]

_SIGNALS = (
    select(SIGNALS.c.item_id, SIGNALS.c.body, SIGNALS.c.orchestrator, SIGNALS.c.held_to)
    .add_columns(ITEMS.c.title, ITEMS.c.source_kind, ITEMS.c.facts)
    .join_from(SIGNALS, ITEMS, SIGNALS.c.item_id == ITEMS.c.id)
    .order_by(SIGNALS.c.created_at, SIGNALS.c.id)
    .execution_options(yield_per=_BATCH)
)
_PAID = select(
    LEDGER.c.item_id,
    LEDGER.c.caller,
    func.coalesce(LEDGER.c.input_tokens, 0) + func.coalesce(LEDGER.c.output_tokens, 0),
    LEDGER.c.cost_usd,
).where(
    LEDGER.c.item_id.in_(bindparam("item_ids")), LEDGER.c.caller != "summary", ~IS_FOR_A_COMPARISON
)


def count(connection: Connection, since: datetime | None, until: datetime | None) -> int:
    return connection.scalar(select(func.count()).where(*_picked_between(since, until))) or 0


def between(
    connection: Connection, since: datetime | None, until: datetime | None
) -> Iterator[Recording]:
    """Oldest first, and never more than one batch in memory."""
    for rows in connection.execute(_SIGNALS.where(*_picked_between(since, until))).partitions():
        costs = _costs_by_item(connection, [row.item_id for row in rows])
        for row in rows:
            yield _recording(row, costs[row.item_id])


def _picked_between(
    since: datetime | None, until: datetime | None
) -> Iterator[ColumnElement[bool]]:
    yield SIGNALS.c.orchestrator.is_not(None)
    if since:
        yield SIGNALS.c.created_at >= since
    if until:
        yield SIGNALS.c.created_at < until


def _costs_by_item(connection: Connection, item_ids: Sequence[str]) -> defaultdict[str, _Costs]:
    costs: defaultdict[str, _Costs] = defaultdict(dict)
    for item_id, caller, tokens, usd in connection.execute(_PAID, {"item_ids": item_ids}).all():
        # A second pass is in the ledger as `lane:second`.
        cost = costs[item_id].setdefault(caller.partition(":")[0], {"tokens": 0})
        cost["tokens"] += tokens
        if usd is not None:
            cost["usd"] = cost.get("usd", 0) + usd
    return costs


def _recording(row: Sequence[Any], costs: _Costs) -> Recording:
    """Build it from the stored JSON, which is quicker than validating a whole signal."""
    _, body, pick, held_to, title, source_kind, facts = row
    signal = from_json(body)
    results, is_repeat = signal["agents_breakdown"], signal.get("repeat_of_told", False)
    signal |= {
        "title": title,
        "source_kind": source_kind,
        "facts": facts,
        "orchestrator": from_json(pick),
        "lanes": [result["agent_id"] for result in results],
        "answers": [result for result in results if result["impact_score"] is not None],
        "silent_at": silent_tier(signal["urgency"], held_to, is_repeat=is_repeat),
        "bills": costs,
    }
    return Recording.model_validate(signal)
