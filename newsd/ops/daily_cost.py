"""What the configured models would cost a day, on the news that this installation has had."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.config.llm import LlmSettings
from newsd.core.clock import describe_duration
from newsd.core.money import format_money
from newsd.core.reply import Reply
from newsd.core.signal import MAY_ALERT
from newsd.core.text import count_of
from newsd.llm.budget import cost_of, price_implied_by, price_of
from newsd.ops.checks import Check
from newsd.pipeline.context import AppContext
from newsd.store import ledger, signals, sources

LOOK_BACK = timedelta(days=7)
_DAY, _SHORTEST_SPAN = timedelta(days=1), timedelta(hours=1)


class _Scored(NamedTuple):
    item_id: str
    published_at: datetime
    at: datetime
    degraded: bool


@dataclass(frozen=True)
class Traffic:
    """The items from the sources that a model scored, or would have."""

    items: int = 0
    span: timedelta = _DAY
    lanes: Sequence[str] = ()
    calls: Sequence[tuple[str, Reply]] = ()
    """The paid calls for `sample` of the items, each with the lane or other caller that made it."""
    sample: int = 0


def recent_traffic(connection: Connection, context: AppContext) -> Traffic:
    start, lanes = context.now() - LOOK_BACK, context.enabled_lanes(sources.states(connection))
    scored = [
        _Scored(each.item.id, max(each.item.published_at, start), each.created_at, each.degraded)
        for each in signals.since(connection, start, MAY_ALERT)
        if not each.item.facts.move
    ]
    if not scored:
        return Traffic(lanes=lanes)
    calls = [c for c in ledger.calls_since(connection, start) if c.caller != ledger.COMPARE]
    # Items from before there was a model, or that an outage or the budget cut short, cost less.
    sample = {
        each.item_id for each in scored if calls and each.at >= calls[0].at and not each.degraded
    }
    return Traffic(
        items=len(scored),
        span=max(scored[-1].at - min(each.published_at for each in scored), _SHORTEST_SPAN),
        lanes=lanes,
        calls=[(c.caller.partition(":")[0], c.reply) for c in calls if c.item_id in sample],
        sample=len(sample),
    )


def cost_check(
    context: AppContext, llm: LlmSettings, traffic: Traffic, trials: Mapping[str, Reply]
) -> Check | None:
    """From the tokens of past calls, or else of each model's trial. None without a price."""
    per_item = _cost_per_item(context, llm, traffic, trials)
    if per_item is None:
        return None
    basis = "your own calls" if traffic.calls else "the trial question, with every lane asked"
    each = f"{format_money(per_item)} an item, going by {basis}"
    if not traffic.items:
        return Check(name="cost", ok=True, detail=f"{each}; run newsd for a day to see a day's")
    per_day, budget = per_item * traffic.items * (_DAY / traffic.span), llm.daily_budget_usd
    seen = f"{count_of(traffic.items, 'item')} in {describe_duration(traffic.span.total_seconds())}"
    about = "about" if traffic.span >= _DAY else "very roughly"
    over = (
        f"A day's news would cost {format_money(per_day)}, over llm.daily_budget_usd, so the local "
        "analyst will score some of it"
    )
    return Check(
        name="cost",
        ok=True,
        detail=f"{about} {format_money(per_day)} a day: {seen}, at {each}",
        warnings=(over,) if budget is not None and per_day > budget else (),
    )


def _cost_per_item(
    context: AppContext, llm: LlmSettings, traffic: Traffic, trials: Mapping[str, Reply]
) -> float | None:
    settings, total = context.settings, 0.0
    callers = list(traffic.lanes)
    picks = settings.orchestrator.mode != "off" and settings.orchestrator.picker == "model"
    callers += ["orchestrator"] if picks else []
    callers += ["summary"] if settings.summary.enabled else []
    calls: Sequence[tuple[str, Reply | None]] = traffic.calls or [(each, None) for each in callers]
    for caller, past in calls:
        if caller not in callers:
            continue
        model = settings.model_for(caller) or llm.model
        trial = trials.get(model)
        price = price_of(model, llm.prices) or (price_implied_by(trial) if trial else None)
        reply = past or trial
        if reply is None or (cost := cost_of(replace(reply, cost_usd=None), price)) is None:
            return None
        total += cost
    return total / traffic.sample if traffic.calls else total
