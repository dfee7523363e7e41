"""What a card shows of a story, or of one signal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection

from newsd.aggregation.summary import written_summary
from newsd.config.destinations import Language
from newsd.core.feedback import VoteRecord
from newsd.core.item import Item
from newsd.core.signal import Signal
from newsd.core.story_header import subjects_of
from newsd.reading.labels import type_in_words
from newsd.store import feedback, items
from newsd.stories.account import Account, is_fact
from newsd.stories.outline import change_of_stage


class Cost(NamedTuple):
    usd: float
    """Of the lanes whose price is known."""
    is_partial: bool


@dataclass(frozen=True)
class Card:
    account: Account
    story: Sequence[Item]
    """Every item of its story, the earliest first."""
    vote: VoteRecord | None

    @property
    def signal(self) -> Signal:
        return self.account.signal

    @property
    def tickers(self) -> tuple[str, ...]:
        return subjects_of(self.signal.item)

    def label(self, language: Language) -> str:
        """What happened, or else its type. Empty if newsd cannot say."""
        return self.account.label(language) or type_in_words(self.signal).capitalize()

    def summary(self, language: Language) -> str:
        """A model's, or else the source's own text, in whatever language that is."""
        (english, chinese), item = written_summary(self.signal), self.signal.item
        if item.facts.move:
            return ""
        return (chinese if language == "zh" else None) or english or item.summary

    @property
    def overtaken_by(self) -> Item | None:
        news = [each for each in self.story if not each.facts.move]
        return change_of_stage(news, self.signal.item.id)

    @property
    def outlets(self) -> list[Item]:
        """The first report from each other outlet that says the same, and never the opposite."""
        own = self.signal.item
        agreeing = replace(self.account, members=self.story).reports
        firsts: dict[str, Item] = {own.publisher or own.source: own}
        for each in agreeing if is_fact(own) else (e for e in self.story if not is_fact(e)):
            firsts.setdefault(each.publisher or each.source, each)
        return list(firsts.values())[1:]

    @property
    def cost(self) -> Cost | None:
        """None if no model was asked."""
        lanes = self.signal.agents_breakdown
        costs = [e.cost_usd for e in lanes if e.backend == "llm" or e.cost_usd is not None]
        return Cost(sum(filter(None, costs)), None in costs) if costs else None


def signal_cards(connection: Connection, signals: Sequence[Signal]) -> list[Card]:
    """Each tells only what its own signal says."""
    story_ids = [signal.item.story_id for signal in signals]
    members = items.story_members(connection, story_ids)
    votes = feedback.on_stories(connection, story_ids)
    return [
        Card(Account(signal), members[id_], votes.get(id_))
        for signal, id_ in zip(signals, story_ids, strict=True)
    ]


def story_cards(connection: Connection, stories: Sequence[Account]) -> list[Card]:
    """Each tells what all its story's reports say."""
    votes = feedback.on_stories(connection, [story.signal.item.story_id for story in stories])
    return [Card(each, each.members, votes.get(each.signal.item.story_id)) for each in stories]
