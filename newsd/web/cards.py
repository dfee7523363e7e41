"""A signal's card on the dashboard: the signal, its other outlets and the user's vote."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from newsd.aggregation.summary import plain_summary
from newsd.core.feedback import VoteRecord
from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.store import feedback, item_queries


@dataclass(frozen=True)
class Card:
    signal: Signal
    outlets: list[Item]
    """The story's first item from each other outlet."""
    vote: VoteRecord | None

    @property
    def summaries(self) -> dict[str, str]:
        """By language, with the headline removed from a plain summary, as the card shows it."""
        signal, plain = self.signal, plain_summary(self.signal)
        english, chinese = signal.summary_en or plain.en, signal.summary_zh or plain.zh
        if english == plain.en:
            english = signal.item.summary or english.partition(": ")[0] + "."
        if chinese == plain.zh:
            chinese = chinese.partition("。")[0] + "。"
        return {"en": english, "zh": chinese}

    @property
    def cost_usd(self) -> float:
        return sum(lane.cost_usd or 0 for lane in self.signal.agents_breakdown)


def cards_of(connection: Connection, signals: Sequence[Signal]) -> list[Card]:
    stories = item_queries.story_members(connection, [signal.item.story_id for signal in signals])
    votes = feedback.on_signals(connection, [signal.id for signal in signals])
    return [
        Card(each, _other_outlets(each.item, stories[each.item.story_id]), votes.get(each.id))
        for each in signals
    ]


def _other_outlets(item: Item, story: Sequence[Item]) -> list[Item]:
    firsts: dict[str, Item] = {item.publisher or item.source: item}
    for member in story:
        firsts.setdefault(member.publisher or member.source, member)
    return list(firsts.values())[1:]
