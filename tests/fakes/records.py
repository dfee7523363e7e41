"""Items and signals, with every field that a test does not care about filled in."""

from datetime import UTC, datetime

from newsd.aggregation.hard_rules import official_rule_for
from newsd.aggregation.merge import UrgencyBounds, merge_answers
from newsd.config.settings import Settings
from newsd.core.item import Item
from newsd.core.lanes import LaneAnswer
from newsd.core.signal import LaneResult, Signal, signal_id_for
from tests.fakes.model import lane

NOON = datetime(2026, 6, 9, 16, tzinfo=UTC)
"""In New York, on an ordinary Tuesday."""


def an_item(title="Nvidia withdraws its forecast", **fields):
    id_, at = fields.get("id", "item1"), fields.get("published_at", NOON)
    usual = {"id": id_, "source": "feed", "source_kind": "rss", "tickers": ("NVDA",)}
    times = {"published_at": at, "first_seen_at": at}
    return Item(**{**usual, **times, "title": title, "story_id": f"story_{id_}", **fields})


def an_answer(lane_id, impact, confidence=0.8, **fields):
    return LaneAnswer(agent_id=lane_id, **lane(impact, confidence, **fields))


def a_signal(item=None, impact=0.7, answers=None, by="llm", **fields):
    item = item or an_item()
    answers = answers or [an_answer(id_, impact) for id_ in ("signalscope", "sectorscan")]
    usual = {
        "id": signal_id_for(item.id),
        "item": item,
        "created_at": item.first_seen_at,
        "market_session": "regular",
        "degraded": False,
        "timing": "live",
        "agents_breakdown": [LaneResult.of(a, backend=by, latency_ms=900) for a in answers],
    }
    bounds = UrgencyBounds(official_rule_for(item.facts), item.facts.reminder)
    return Signal(**{**usual, **vars(merge_answers(answers, Settings(), bounds)), **fields})
